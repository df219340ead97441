"""How runs make and retire edges. Each case is read from the inbox, built at once, and built backwards."""

import random
from pathlib import PurePath

import pytest

import headwater
from headwater.build.events import intake
from headwater.model import times
from tests.support.stores import DB, at, edges, everything, run, run_id

CTAS = "CREATE TABLE out AS SELECT x FROM {}"
INSERT = "INSERT INTO out (x) SELECT x FROM {}"


def mapped(minute, index, reads, dag_run="one", writes="out", **more):
    return run(minute, reads, writes, mapIndex=index, dagRunId=dag_run, **more)


CASES = {
    "start gives no edge": ([run(1, "a", "out", type="START")], set()),
    "complete applies": ([run(1, "a", type="START", id=1), run(2, "", "out", id=1)], {"a>out"}),
    "a new run replaces": ([run(1, "a", "out"), run(2, "b", "out")], {"b>out"}),
    "a failed run changes nothing": ([run(1, "a", "out"), run(2, "b", "out", type="FAIL")], {"a>out"}),
    "a skipped run changes nothing": ([run(1, "a", "out"), run(2, "b", "out", skipped=True)], {"a>out"}),
    "a tie goes to fail": ([run(1, "a", "out", id=1), run(1, "a", "out", id=1, type="FAIL")], set()),
    "a later fail brings back the run before": (
        [run(1, "a", "out"), run(2, "b", "out", id=2), run(3, id=2, type="FAIL")],
        {"a>out"},
    ),
    "a later complete wins": ([run(1, "a", "out", id=1, type="FAIL"), run(2, id=1)], {"a>out"}),
    "an overwrite retires": ([run(1, sql=CTAS.format("a")), run(2, sql=CTAS.format("b"))], {"b>out"}),
    "an insert expires": (
        [run(1, sql=INSERT.format("a")), run(2, sql=INSERT.format("b"))],
        {"a>out?", "b>out"},
    ),
    "an overwrite clears the expired": (
        [run(1, sql=INSERT.format("a")), run(2, sql=INSERT.format("b")), run(3, sql=CTAS.format("c"))],
        {"c>out"},
    ),
    "an edge that comes back is live": (
        [run(n, sql=INSERT.format(table)) for n, table in enumerate("aba")],
        {"a>out", "b>out?"},
    ),
    "a partial capture only adds": (
        [run(1, "a", "out"), run(2, "b", "out", partial=True)],
        {"a>out", "b>out"},
    ),
    "a backfill only adds": (
        [run(10, "a", "out", logical=9), run(11, "b", "out", logical=2)],
        {"a>out", "b>out"},
    ),
    "a whole run ends what was added": (
        [run(1, "a", "out"), run(2, "b", "out", partial=True), run(3, "a", "out")],
        {"a>out"},
    ),
    "a future logical date blocks nothing": (
        [run(1, "a", "out", logical=10**6), run(5, "b", "out", logical=4)],
        {"b>out"},
    ),
    "an undeclared output retires": ([run(1, "a", "out other"), run(2, "a", "out")], {"a>out"}),
    "another job keeps its other outputs": (
        [run(1, "a", "one", task=False), run(2, "a", "two", task=False)],
        {"a>one", "a>two"},
    ),
    "two jobs add up": ([run(1, "a", "out"), run(2, "b", "out", job="other")], {"a>out", "b>out"}),
    "mapped instances add up": ([mapped(1, 0, "a"), mapped(2, 1, "b")], {"a>out", "b>out"}),
    "a cleared instance replaces its share": (
        [mapped(1, 0, "a"), mapped(2, 1, "b"), mapped(3, 0, "c")],
        {"b>out", "c>out"},
    ),
    "the next dag run replaces all": (
        [mapped(1, 0, "a"), mapped(2, 1, "b"), mapped(3, 0, "c", "two")],
        {"c>out"},
    ),
    "a failed instance keeps its share": (
        [
            mapped(1, 0, "a"),
            mapped(2, 1, "b"),
            mapped(3, 1, "b", "two", type="FAIL"),
            mapped(4, 0, "c", "two"),
        ],
        {"b>out", "c>out"},
    ),
    "a partial instance outlives its sibling": (
        [mapped(1, 0, "a", partial=True), mapped(2, 1, "b")],
        {"a>out", "b>out"},
    ),
    "sql explains its own pairs": (
        [run(1, "a b", "x y", sql="INSERT INTO x SELECT n FROM a; INSERT INTO y SELECT n FROM b")],
        {"a>x", "b>y"},
    ),
    "the product covers the rest": (
        [run(1, "a file", "out report", sql=CTAS.format("a"))],
        {"a>out", "file>out", "a>report", "file>report"},
    ),
    "a statement that reads nothing has no source": (
        [run(1, sql=f"{CTAS.format('a')}; INSERT INTO audit VALUES (1)")],
        {"a>out"},
    ),
    "a select feeds the declared output": ([run(1, "", "report", sql="SELECT x FROM a")], {"a>report"}),
}


@pytest.mark.parametrize("name", CASES)
def test_edges_after_runs(name, store, tmp_path):
    events, expected = CASES[name]
    store.add_events(events)
    assert edges(store) == expected
    store.build()
    assert edges(store) == expected

    backwards = headwater.open(tmp_path / "backwards")
    for event in reversed(events):
        backwards.add_events([event])
        backwards.build()
    assert everything(backwards) == everything(store)


@pytest.mark.parametrize("seed", range(12))
def test_order_duplicates_and_build_times_change_nothing(seed, store, tmp_path):
    rng, events = random.Random(seed), []
    for number in range(14):
        job, minute = rng.choice(["one", "two"]), number * 3
        said = {"id": number, "job": job, "logical": minute - rng.choice([0, 0, 0, 20])}
        said |= rng.choice(
            [{}, {}, {"partial": True}, {"mapIndex": rng.randrange(2), "dagRunId": str(number // 5)}]
        )
        said["sql"] = rng.choice([None, CTAS.format(rng.choice("ab")), "INSERT INTO z SELECT * FROM out"])
        tables = rng.choice("abc"), rng.choice(["out", "z", "out z"])
        events.append(run(minute, *tables, type="START", **said))
        for ending in rng.choice(
            [["COMPLETE"]] * 4 + [[], ["FAIL"], ["COMPLETE", "FAIL"], ["FAIL", "COMPLETE"], ["FAIL", "FAIL"]]
        ):
            events.append(run(minute := minute + rng.randint(1, 9), *tables, type=ending, **said))
    store.add_events(events)
    store.build()

    shuffled = headwater.open(tmp_path / "shuffled")
    for event in rng.sample(events * 2, len(events) * 2):
        shuffled.add_events([event])
        if rng.random() < 0.2:
            shuffled.build() if rng.random() < 0.5 else shuffled.view()
    assert everything(shuffled, times=False) == everything(store, times=False)
    shuffled.build()
    assert everything(shuffled, times=False) == everything(store, times=False)
    assert shuffled.versions()[-1].events == len(events)


def last_write(store, name="out"):
    found = store.view().graph.dataset(name).last_write
    return found and found.time


@pytest.mark.parametrize(
    "later",
    [
        run(20, "a", "out", type="FAIL"),
        run(20, "a", "out", skipped=True),
        run(20, "a", "out", marked=True),
        run(20, "a", "out", logical=2),
        run(20, "", "out", sql="TRUNCATE out"),
        run(20, sql="DELETE FROM out WHERE x = 1"),
        run(20, sql="ALTER TABLE out ADD COLUMN y int"),
    ],
)
def test_what_does_not_refresh(later, store):
    store.add_events([run(10, "a", "out", logical=9), later])
    assert last_write(store) == at(10)


@pytest.mark.parametrize("sql", ["TRUNCATE t; CALL fill()", "DELETE FROM t WHERE d = 1; INSRT t"])
def test_a_declared_output_is_filled_by_sql_that_was_not_understood(sql, store):
    store.add_events([run(1, "s", "t", sql=sql)])
    assert edges(store) == {"s>t"}
    assert store.view().graph.dataset("t").last_write.time == at(1)


def test_a_time_in_the_future_counts_as_its_receipt(store):
    before = times.now()
    store.add_events([run(10**6, "a", "out")])
    store.build()
    assert before <= last_write(store) <= times.now()


def test_a_retired_output_keeps_its_last_write(store):
    store.add_events([run(1, "a", "out other"), *(run(n, f"a{n}", "out") for n in range(2, 30))])
    store.build()
    store.add_events([run(40, "a", "out")])
    assert (last_write(store, "other"), last_write(store)) == (at(1), at(40))


def test_a_run_like_the_last_rewrites_no_edges(store):
    store.add_events([run(1, sql=INSERT.format("a") + " WHERE day = '2026-01-01'")])
    store.build()
    before = store.view().state.base.tables
    store.add_events([run(2, sql=INSERT.format("a") + " WHERE day = '2026-01-02'")])
    assert store.build().analyzed == 0
    assert store.view().state.base.tables["edges"] == before["edges"]
    found = store.lineage("out")
    [[evidence]] = store.view().graph.processes.evidence(found.walk, found.edges)
    assert (evidence.first_seen, evidence.last_seen, evidence.run_id) == (at(1), at(2), run_id("load 2"))


def test_a_streaming_job_applies_on_any_event(store):
    events = [run(minute, "a", "out", type="RUNNING", id=1, task=False) for minute in (1, 2)]
    for event in events:
        event["job"]["facets"] = {"jobType": {"processingType": "STREAMING"}}
        store.add_events([event])
        store.build()
    assert (edges(store), last_write(store)) == ({"a>out"}, at(2))


def test_drop_marks_a_dataset_until_it_is_written_again(store):
    store.add_events([run(1, "a", "out"), run(2, sql="DROP TABLE out", job="clean")])
    assert store.view().graph.dataset("out").dropped
    store.add_events([run(3, "a", "out")])
    assert not store.view().graph.dataset("out").dropped


def test_a_build_redoes_a_run_with_schemas_that_came_later(store):
    store.add_events([run(1, sql="CREATE TABLE out AS SELECT * FROM a")])
    store.build()
    assert edges(store, columns=True) == {"a.*>out.*"}
    store.add_events([run(2, sql="CREATE TABLE a (x int)", job="ddl")])
    assert edges(store, columns=True) == {"a.x>out.x"}


def test_what_is_not_seen_expires_and_is_still_walked(store):
    store.add_events([run(-200 * 1440, "a", "old", job="old"), run(1, "a", "out")])
    store.build(inbox_only=True)
    assert edges(store) == {"a>old", "a>out"}
    store.build()
    assert [(link.target, link.expired) for link in store.lineage("a").edges] == [
        (f"{DB}/old", True),
        (f"{DB}/out", False),
    ]
    assert not store.build().committed
    store.add_events([run(2, "a", "old", job="old")])
    assert edges(store) == {"a>old", "a>out"}


def test_tasks_that_airflow_no_longer_has_expire(store):
    store.add_events(
        [run(1, "a", "x", job="kept"), run(1, "a", "y", job="gone"), run(1, "a", "z", task=False)]
    )
    store.build(live_tasks=[("dag", "kept")], task_namespace="elsewhere")
    assert edges(store) == {"a>x", "a>y", "a>z"}
    store.build(live_tasks=[("dag", "kept")], task_namespace="airflow")
    assert edges(store) == {"a>x", "a>y?", "a>z"}


def test_an_unusable_event_is_set_aside_once(store):
    for _ in range(2):
        report = store.add_events(
            [{"eventTime": "soon", "url": "postgres://me:hunter2@db/x"}, run(1, "a", "out")]
        )
        assert (report.accepted, len(report.rejected)) == (1, 1)
        store.build()
    assert [problem.code for problem in store.view().problems()] == ["rejected_event"]
    [kept] = store.view().state.history["rejects"].whole()["text"].to_pylist()
    assert "soon" in kept and "hunter2" not in kept
    assert len(store.versions()) == 1


def test_runs_are_found_by_either_id(store):
    store.add_events([run(1, "a", "out", type="START", id=1, dagRunId="manual__1")])
    store.build()
    store.add_events([run(2, id=1, dagRunId="manual__1"), run(3, job="next", dagRunId="manual__1")])
    [found] = store.view().runs(run_id(1))
    assert (found.run.state, [event.type for event in found.events]) == (
        "complete",
        ["START", "COMPLETE"],
    )
    assert [each.run.process for each in store.view().runs("manual__1")] == ["airflow/load", "airflow/next"]


def test_a_jobs_word_on_a_dataset_stands_until_it_is_replaced_or_deleted(store):
    def owner_after(minute, **facets):
        event = run(minute, f"in{minute}", "out", task=False)
        event["outputs"][0]["facets"] = facets
        store.add_events([event])
        return store.view().graph.dataset("out").owner

    assert owner_after(1, ownership={"owners": [{"name": "sales"}]}) == "sales"
    assert {owner_after(minute) for minute in range(2, 16)} == {"sales"}
    assert owner_after(20, ownership={"_deleted": True}) is None
    assert owner_after(21) is None


@pytest.mark.parametrize("ending", ["FAIL", "COMPLETE"])
@pytest.mark.parametrize("said", [{}, {"mapIndex": 0, "dagRunId": "night"}], ids=["plain", "mapped"])
def test_a_retry_does_not_read_the_earlier_runs_of_its_task(store, monkeypatch, ending, said):
    store.add_events([run(1, "a", "out", **said), run(2, "b", "out", type="FAIL", id="retried", **said)])
    store.build()
    read, stored_runs = [], intake.stored_runs

    def noting(state, column, values):
        read.extend(values if column == "process" else ())
        return stored_runs(state, column, values)

    monkeypatch.setattr(intake, "stored_runs", noting)
    store.add_events([run(3, "b", "out", type=ending, id="retried", **said)])
    store.build()
    assert (read, edges(store)) == ([], {"a>out"} if ending == "FAIL" else {"b>out"})


def test_values_that_json_lacks_are_scrubbed_as_text(store):
    store.add_events([run(1, "a", "b") | {"args": ("--password", "hunter2"), 7: PurePath("token=hunter2")}])
    assert edges(store) == {"a>b"}
    assert b"hunter2" not in store.files.read(*store.files.names("inbox"))
