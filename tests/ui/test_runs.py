"""A run's tab shows that run. Airflow's part in that is in test_airflow."""

import pytest
from playwright.sync_api import expect

from tests.support.api import client_for
from tests.ui.estate import ran


@pytest.fixture(scope="module")
def ask(estate_store):
    client = client_for(estate_store)
    return lambda route, **query: (
        client.get(f"/api/v1/explorer/{route}", params=query).raise_for_status().json()
    )


@pytest.mark.parametrize(
    ("place", "flows"),
    [
        ({"run": "r2", "task": "each", "map": 0}, {("e.in0", "e.out0", "imported")}),
        ({"run": "r2", "task": "each"}, {("e.in0", "e.out0", "imported"), ("e.in1", "e.out1", "imported")}),
        ({"run": "r1"}, {("m.old", "m.out", "imported")}),
        ({"run": "r2", "task": "moved"}, {("m.new", "m.out", "imported")}),
        ({"run": "r2", "task": "flaky"}, {("k.in", "k.out", "pending")}),
        ({"run": "r2", "task": "crashed"}, {("f.in", "f.out", "pending")}),
        ({"run": "r2", "task": "load"}, {("l.in", "l.out", "imported")}),
        ({"task": "load"}, {("l.in", "l.out", "imported")}),
        ({"run": "r2", "group": "load"}, {("l.out", "l.archive", "imported")}),
        ({"group": "load"}, {("l.out", "l.archive", "imported")}),
        ({"dag": "again", "run": "r1"}, {("a.kept", "a.out", "imported")}),
        ({"run": "unknown"}, set()),
    ],
)
def test_a_tab_draws_its_own_flows_and_nothing_else(ask, place, flows):
    drawn = ask("diagram", **{"dag": "etl", **place})
    names = {node["id"]: node["entity"]["name"] for node in drawn["nodes"]}
    assert {
        (names[edge["source"]], names[edge["target"]], edge["status"]) for edge in drawn["edges"]
    } == flows
    assert set(names.values()) == {name for flow in flows for name in flow[:2]}


@pytest.mark.parametrize(
    ("hide", "names"), [([], {"k.in", "etl.flaky", "k.out"}), (["task"], {"k.in", "k.out"})]
)
def test_a_task_that_has_only_failed_is_drawn_between_its_datasets(ask, hide, names):
    drawn = ask("diagram", dag="etl", task="flaky", hide=hide)
    assert {node["entity"]["name"] for node in drawn["nodes"]} == names
    assert len(drawn["edges"]) == (0 if hide else 2)


def test_a_run_that_was_deleted_and_triggered_again_has_only_its_own_events(ask, estate_store):
    [run] = ask("runs", dag="again", run="r1")["runs"]
    assert [event["eventType"] for event in run["events"]] == ["START", "COMPLETE"]
    assert [each.inputs for each in estate_store.run("r1", "again")] == [run["inputs"]]


def test_tries_are_numbered_and_a_failure_shows_once(visit, estate):
    app = visit(estate, dag="etl", run="r2", task="flaky")
    expect(app.edge("in to out")).to_contain_text("intended")
    last, first = (app.panel.get_by_role("article", name=f"flaky, try {n}") for n in (2, 1))
    expect(first).to_contain_text("first")
    expect(last).to_contain_text("secondRead inMeant to write out")
    expect(last.locator("summary", has_text="FAIL")).to_have_count(1)
    expect(app.panel).not_to_contain_text("may have done more")


def test_a_crash_that_was_marked_a_success_keeps_its_error_and_wrote_nothing(visit, estate):
    card = visit(estate, dag="etl", run="r2", task="crashed").panel.get_by_role("article")
    for text in ("Marked a success", "out of memory", "Meant to write out"):
        expect(card).to_contain_text(text)
    expect(card).not_to_contain_text("Wrote")


def test_an_old_run_shows_its_own_code_for_its_edge(visit, estate):
    app = visit(estate, dag="etl", run="r1", task="moved")
    app.click_edge("old to out")
    expect(app.panel.get_by_role("region", name="Stated by")).to_contain_text("SELECT id FROM m.old")
    expect(app.link("Catalog")).to_be_visible()  # outside Airflow's frame, it has the top bar


def test_an_open_tab_follows_its_run(visit, estate, estate_store):
    start, end = ran("COMPLETE", 0, "live.task", reads=["v.in"], writes=["v.out"])
    estate_store.add_events([start])
    app = visit(estate, dag="live", run="r1", task="task")
    expect(app.panel).to_contain_text("Running")
    estate_store.add_events([end])
    expect(app.panel).to_contain_text("Wrote out")
    expect(app.status).to_contain_text("As of")
