"""Losing an edge takes evidence: a bug of ours, a namesake and a run elsewhere are none."""

from pathlib import Path

import pytest

from headwater.build.schedule import scheduler
from headwater.sql.statements import dispatch
from tests.support.stores import DB, edges, run, write

COPY = "CREATE TABLE out AS SELECT x FROM a"


@pytest.fixture
def bug(monkeypatch):
    """Makes the analyzer fail on every statement that names `out`, until it is called again."""
    works = dispatch.run

    def fails(cursor, context):
        if " out " in cursor.text:
            raise AttributeError("injected")
        works(cursor, context)

    return lambda: monkeypatch.setattr(dispatch, "run", works if dispatch.run is fails else fails)


def codes(store):
    return {problem.code for problem in store.view().problems()}


def rules_change(monkeypatch):
    monkeypatch.setattr("headwater.build.builder.rules_version", lambda: "next")


@pytest.mark.parametrize("is_edited", [True, False])
def test_a_file_keeps_its_edges_and_columns_through_a_bug(store, tmp_path, bug, monkeypatch, is_edited):
    folder = write(tmp_path / "sql", out=COPY, star="CREATE VIEW star AS SELECT * FROM out")
    store.build(folder)
    bug()
    write(folder, out=COPY.replace("FROM a", "FROM b")) if is_edited else rules_change(monkeypatch)
    for _ in range(2):
        assert store.build(folder).unparsed == 1
        assert edges(store, columns=True) == {"a.x>out.x", "out.x>star.x"}
        assert codes(store) == {"internal_error"}
    found = store.lineage("a", "x", "downstream", depth=1)
    [[evidence]] = store.view().graph.processes.evidence(found.walk, found.edges)
    assert (evidence.sql, evidence.expression) == (COPY, "x")

    bug()
    store.build(folder)
    assert edges(store) == {"b>out" if is_edited else "a>out", "out>star"}
    assert not codes(store)


@pytest.mark.parametrize("runs_again", [True, False])
def test_a_task_keeps_its_edges_through_a_bug(store, bug, monkeypatch, runs_again):
    store.add_events([run(1, sql=COPY)])
    store.build()
    bug()
    store.add_events([run(2, sql=f"{COPY} LIMIT 5")]) if runs_again else rules_change(monkeypatch)
    store.build()
    assert (edges(store, columns=True), codes(store)) == ({"a.x>out.x"}, {"internal_error"})


def test_a_run_that_does_not_parse_replaces_nothing(store):
    store.add_events([run(1, "", "out", sql=COPY), run(2, "", "out", sql="CREAT TABLE out AS SELECT 1")])
    assert (edges(store, columns=True), codes(store)) == ({"a.x>out.x"}, {"parse_error"})


def test_giving_up_on_a_circle_of_schemas_is_reported(store, tmp_path, monkeypatch):
    monkeypatch.setattr(scheduler, "_MOST_ATTEMPTS", 1)
    folder = write(
        tmp_path / "sql",
        a="CREATE TABLE a AS SELECT x FROM b",
        b="CREATE TABLE b AS SELECT x FROM a",
    )
    assert "unsettled_schema" in {problem.code for problem in store.build(folder).problems}


@pytest.mark.parametrize("event_first", [True, False])
def test_a_job_with_the_key_of_a_file_displaces_nothing(store, tmp_path, event_first):
    folder = write(tmp_path / "sql", f=COPY, g="SELECT 1")

    def send(minute, source):
        event = run(minute, source, "other", task=False)
        store.add_events([event | {"job": {"namespace": "sql", "name": "f.sql"}}])
        store.build(inbox_only=True)

    send(1, "b") if event_first else None
    store.build(folder)
    send(2, "c")
    assert edges(store) == {"a>out", "c>other"}
    store.build(write(folder, f=COPY.replace("FROM a", "FROM d")))
    assert edges(store) == {"d>out", "c>other"}
    (folder / "f.sql").unlink()
    store.build(folder)
    assert edges(store) == {"c>other"}


def ran_in(minute, sql, namespace=DB, database="prod"):
    script = {"sql": sql, "dialect": "postgres", "namespace": namespace, "database": database}
    return run(minute, scripts=[script])


@pytest.mark.parametrize("elsewhere", [{"namespace": "postgres://dev:5432"}, {"database": "dev"}])
@pytest.mark.parametrize("sql", [COPY, "SELECT x FROM a"])
def test_a_run_on_a_development_database_leaves_production_alone(store, sql, elsewhere):
    def standing():
        rows = store.view().graph.edges().to_pylist()
        return {e["source"] for e in rows if not e["expired"] and e["source"].startswith(f"{DB}/prod.")}

    store.add_events([ran_in(1, sql), ran_in(2, sql, **elsewhere)])
    assert standing() == {f"{DB}/prod.public.a"}
    store.build()
    store.add_events([ran_in(3, sql.replace("FROM a", "FROM b"))])
    assert standing() == {f"{DB}/prod.public.b"}


def test_a_copy_from_production_to_development_leaves_production_alone(store):
    store.add_events([ran_in(1, COPY), ran_in(2, COPY.replace("out", "dev.public.out"))])
    assert edges(store) == {"prod.public.a>prod.public.out", "prod.public.a>dev.public.out"}


def test_a_run_that_touches_nothing_retires_only_what_was_declared(store):
    store.add_events([run(1, "b", "declared"), run(1, sql=COPY, job="sql"), run(2), run(2, job="sql")])
    assert edges(store) == {"a>out"}


def test_a_dbt_model_keeps_its_edges_through_a_bug(store, monkeypatch):
    project = Path(__file__).parents[1] / "sources/dbt_shop"
    store.build(project)
    before = edges(store) | edges(store, columns=True)
    monkeypatch.setattr(dispatch, "run", lambda *_: 1 / 0)
    rules_change(monkeypatch)
    store.build(project)
    assert "internal_error" in codes(store)
    assert edges(store) | edges(store, columns=True) >= before
