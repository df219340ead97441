import json

import headwater
from headwater.store import spool
from tests.support.cli import cli
from tests.support.openlineage import event


def found():
    findings = headwater.open().doctor()
    assert all(each.remedy for each in findings)
    return [(each.code, each.subject) for each in findings]


def task(name, type="COMPLETE", minute=0, outputs=(), **ours):
    ours = {"dagId": "shop", "taskId": name, **ours}
    return event(type, minute, job=f"shop.{name}", run=f"{name}{minute}", outputs=outputs, headwater=ours)


def test_a_sound_store_has_no_findings(built):
    result = cli("doctor", "--check")
    assert (result.code, result.out.startswith("Nothing is wrong")) == (0, True)


def test_an_empty_store_is_named_and_fails_only_a_check(project):
    assert found() == [("empty_store", str(project / ".headwater"))]
    assert (cli("doctor").code, cli("doctor", "--check").code) == (0, 1)
    assert not (project / ".headwater").exists()


def test_a_moved_folder_is_found_until_it_is_forgotten(built):
    (built / "sql").rename(built / "models")
    assert found() == []  # as on a machine that has the store, but not the project
    cli("build", "models")
    assert found() == [("missing_source", "sql")]
    cli("build", "--forget", "sql")
    assert found() == []


def test_a_source_that_is_taken_out_of_the_settings_is_found(project):
    listed = [f'[[sources]]\npath = "{name}"\n' for name in ("one", "two")]
    for name in ("one", "two"):
        (project / name).mkdir()
        (project / name / "a.sql").write_text(f"CREATE TABLE {name} AS SELECT x FROM t")
    for settings, expected in (listed, []), (listed[:1], [("missing_source", "two")]):
        (project / "headwater.toml").write_text("".join(settings))
        cli("build")
        assert found() == expected


def test_tasks_that_give_no_lineage(project):
    events = [task("idle"), task("broken", "FAIL", outputs=["a"]), task("new", "START")]
    events += [task("flaky", outputs=["b"]), task("flaky", "FAIL", 1, outputs=["b"])]
    headwater.open().add_events(events)
    assert found() == [("never_succeeded", "shop.broken"), ("no_assets", "shop.idle")]


def test_gaps_in_sql_twins_and_rejected_events(built):
    (built / "sql/bad.sql").write_text("SELEC 1")
    (built / "sql/star.sql").write_text("CREATE TABLE star AS SELECT * FROM shop.orders")
    (built / "e.json").write_text("{}")
    cli("ingest", "e.json")
    cli("build", "sql")
    assert found() == [
        ("parse_error", "sql/bad.sql:1"),
        ("unknown_schema", "sql/star.sql:1"),
        ("rejected_event", "e.json:1"),
        ("suspected_twins", "default/orders"),
    ]


def test_undelivered_events_here_and_by_each_machines_latest_word(built):
    spool.add(spool.STORE, b"{}")
    said = [("a", "mended", 0, 4), ("b", "mended", 1, 0), ("c", "stuck", 1, 2)]
    headwater.open().add_events(
        task(n, "START", m, host=host, undelivered=count) for n, host, m, count in said
    )
    assert found() == [("undelivered_events", str(built / "spool/store")), ("undelivered_events", "stuck")]


def test_an_inbox_that_no_build_takes_in(project):
    (project / ".headwater/inbox").mkdir(parents=True)
    (project / ".headwater/inbox/1770000000000000-a.jsonl").write_text(json.dumps(event(outputs=["t"])))
    assert [code for code, _ in found()] == ["inbox_not_built"]


def test_a_long_list_is_cut_and_says_so(project):
    headwater.open().add_events(task(f"idle{n}") for n in range(12))
    assert "2 more" in cli("doctor").out
    assert cli("doctor", "--all").out.count("shop.idle") == 12
