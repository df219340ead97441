"""No event makes a build explode, or keeps a reader of another table waiting."""

import pytest

from headwater.build import overlay
from tests.support.stores import DB, edges, run, write

MANY = [" ".join(f"{side}{n}" for n in range(2000)) for side in "io"]
JOINS = ", ".join(f"c{n + 1} AS (SELECT * FROM c{n} x JOIN c{n} y ON true)" for n in range(30))


def with_lineage_facet():
    inputs, outputs = ([{"namespace": DB, "name": name} for name in side.split()] for side in MANY)
    entries = [{"type": "JOB", "inputs": inputs}, *(each | {"inputs": [{"type": "JOB"}]} for each in outputs)]
    event = run(1, task=False)
    event["job"]["facets"] = {"lineage": {"entries": entries}}
    return event


@pytest.mark.parametrize("event", [run(1, *MANY), with_lineage_facet()], ids=["declared", "reported"])
def test_thousands_of_inputs_and_outputs_are_joined_through_one_node(store, event):
    store.add_events([event])
    assert store.build().totals["edges"] == 4000
    assert len({each.target for each in store.lineage("i7", direction="downstream").edges}) == 2001


@pytest.mark.parametrize(
    "event",
    [
        run(1, sql="INSERT INTO o (x) SELECT x FROM i;" * 5000),
        run(1, "i", "o") | {"notes": "x " * 1_000_000},
    ],
    ids=["long sql", "long field"],
)
def test_a_reader_leaves_a_large_event_to_the_build_and_says_so(store, event):
    store.add_events([run(1, "a", "b", job="small"), event])
    assert (edges(store), [each.code for each in store.view().problems()]) == ({"a>b"}, ["not_built"])
    store.build()
    assert (edges(store), store.view().problems()) == ({"a>b", "i>o"}, [])


def test_a_short_script_that_explodes_is_refused(store):
    store.add_events([run(1, sql=f"WITH c0 AS (SELECT a, b FROM t), {JOINS} SELECT * FROM c30")])
    assert [each.code for each in store.view().problems()] == ["parse_error"]


def test_a_reader_limits_the_edges_of_all_the_scripts_of_an_event(store, tmp_path):
    wide = f"CREATE TABLE w ({', '.join(f'c{n} int' for n in range(1000))})"
    store.build(write(tmp_path / "sql", w=wide), dialect="postgres", namespace=DB)
    scripts = [{"sql": f"CREATE TABLE o{n} AS SELECT * FROM w", "namespace": DB} for n in range(14)]
    store.add_events([run(1, scripts=scripts), run(2, job="other", sql="CREATE TABLE p AS SELECT * FROM w")])
    waiting = edges(store)
    assert {"w>o0", "w>p"} <= waiting
    assert "w>o13" not in waiting
    assert {each.code for each in store.view().problems()} == {"parse_error"}
    store.build(inbox_only=True)
    assert ("w>o13" in edges(store), store.view().problems()) == (True, [])


def test_a_reader_leaves_many_dependents_to_the_build(store, tmp_path):
    views = {f"v{n}": f"CREATE VIEW v{n} AS SELECT * FROM t" for n in range(150)}
    store.build(write(tmp_path / "sql", **views), dialect="postgres", namespace=DB)
    store.add_events([run(1, sql="CREATE TABLE t AS SELECT x FROM s")])
    assert {"s.x>t.x", "t.*>v7.*"} <= edges(store, columns=True)
    assert "not_built" in {each.code for each in store.view().problems()}
    store.build(inbox_only=True)
    assert {"s.x>t.x", "t.x>v7.x"} <= edges(store, columns=True)
    assert not store.view().problems()


def test_heavy_events_share_one_allowance_in_which_repeats_count_once(store, monkeypatch):
    monkeypatch.setattr(overlay, "_HEAVY_EVENTS", 15_000)
    padding = "-- " + "x" * 6000 + "\n"
    for job, minute in [("a", 1), ("a", 2), ("a", 3), ("b", 4), ("c", 5)]:
        script = {"sql": f"{padding}INSERT INTO {job} (x) SELECT x FROM t", "fromSource": True}
        store.add_events([run(minute, job=job, scripts=[script])])
    store.add_events([run(6, "t", "light", job="light")])
    assert edges(store) == {"t>a", "t>b", "t>light"}
    assert [each.code for each in store.view().problems()] == ["not_built"]
