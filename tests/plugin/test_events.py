"""The events of every way in which a task can end, and their fit with OpenLineage."""

import json

import attrs
import pytest
from openlineage.client import facet_v2

import headwater
from headwater.emit import with_tables
from tests.plugin.scenes import LOGICAL_DATE, MARKS, keys, ours, read_inbox


def story(scenes, job):
    return [(each["eventType"], ours(each)["tryNumber"]) for each in scenes.of(job)]


def outcomes(scenes, job):
    runs = scenes.store.view().runs(scenes.runs[job.partition(".")[0]].run_id)
    return [each.run for each in runs if each.run.process == f"default/{job}"]


def freshness(scenes, name):
    return scenes.store.freshness([f"endings/{name}"])[0].status


def read_lines(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def test_every_facet_has_the_fields_of_its_schema(scenes):
    """openlineage-python's classes are generated from the JSON schemas."""
    modules = [each for each in vars(facet_v2).values() if type(each) is type(facet_v2)]
    kinds = {k._get_schema(): k for m in modules for k in vars(m).values() if hasattr(k, "_get_schema")}
    checked = set()
    for event in scenes.events:
        for holder in (event["run"], event["job"], *event["inputs"], *event["outputs"]):
            for name, facet in (holder["facets"] | holder.get("outputFacets", {})).items():
                assert facet["_producer"]
                if "/facets/" in facet["_schemaURL"]:
                    fields = attrs.fields(kinds[facet["_schemaURL"]])
                    required = {each.name for each in fields if each.default is attrs.NOTHING}
                    assert required <= facet.keys() <= {each.name for each in fields}
                    checked.add(name)
    assert {"parent", "nominalTime", "errorMessage", "outputStatistics", "columnLineage", "sql"} <= checked


def test_a_task_names_its_dag_run_and_its_nominal_time(scenes):
    start, complete = scenes.of("declaring")
    facets = scenes.completed("declaring.classic")["run"]["facets"]
    assert facets["parent"]["run"]["runId"] == start["run"]["runId"] == complete["run"]["runId"]
    assert facets["parent"]["job"] == {"namespace": "default", "name": "declaring"}
    assert facets["nominalTime"]["nominalStartTime"] == LOGICAL_DATE
    assert [each["eventType"] for each in scenes.of("endings")] == ["START", "FAIL"]


def test_each_try_is_a_run(scenes):
    assert story(scenes, "endings.retried") == [("START", 1), ("FAIL", 1), ("START", 2), ("COMPLETE", 2)]
    assert [each.state for each in outcomes(scenes, "endings.retried")] == ["failed", "complete"]
    assert freshness(scenes, "retried") == "fresh"


def test_a_failure_keeps_its_own_error(scenes):
    (run,) = outcomes(scenes, "endings.failed")
    assert (run.state, run.error) == ("failed", "ValueError: no rows came")


def test_a_skip_is_a_run_with_no_outputs(scenes):
    assert [each.state for each in outcomes(scenes, "endings.skipped")] == ["skipped"]
    assert scenes.completed("endings.skipped")["outputs"] == []


def test_a_killed_task_fails_on_every_try(scenes):
    assert story(scenes, "endings.killed") == [("START", 1), ("FAIL", 1), ("START", 2), ("FAIL", 2)]


def test_a_task_cut_off_by_its_dags_timeout_is_aborted(scenes):
    assert [each.state for each in outcomes(scenes, "overdue.cut_off")] == ["aborted"]
    assert not [each for each in scenes.store.freshness() if "cut_off" in each.key and each.status == "fresh"]


def test_marks_by_hand_end_the_same_run(scenes):
    marks = scenes.of("marking.marked", "COMPLETE")
    assert [(ours(each)["marked"], "skipped" in ours(each)) for each in marks] == [
        (True, state == "skipped") for state in MARKS
    ]
    assert [each.state for each in outcomes(scenes, "marking.marked")] == ["complete"]


@pytest.mark.parametrize("name", ["failed", "skipped", "killed", "marked"])
def test_only_real_success_refreshes(scenes, name):
    assert freshness(scenes, name) == "unknown"


def test_a_sensor_starts_once_however_often_it_pokes(scenes):
    assert story(scenes, "endings.poked") == [("START", 1), ("COMPLETE", 1)]


def test_a_deferred_task_is_one_run_with_the_sql_of_both_its_halves(scenes):
    assert story(scenes, "endings.deferred") == [("START", 1), ("RUNNING", 1), ("COMPLETE", 1)]
    edges = scenes.store.lineage("after_wait", "id", "upstream").edges
    assert [each.source for each in edges] == [f"{scenes.public}.before_wait", f"{scenes.public}.orders"]


def test_a_task_that_ends_in_the_triggerer_is_closed_with_its_dag_run(scenes):
    assert story(scenes, "endings.triggered") == [("START", 1), ("COMPLETE", 1)]
    assert freshness(scenes, "triggered") == "fresh"


def test_dags_test_credits_each_task_with_its_own_sql(scenes):
    done = [each for each in read_inbox(scenes.folder / "by-hand") if each["eventType"] == "COMPLETE"]
    done = list(map(with_tables, done))
    assert {each["job"]["name"]: keys(each["outputs"]) for each in done} == {
        "by_hand.first": {f"{scenes.public}.first_copy"},
        "by_hand.second": {f"{scenes.public}.second_copy"},
        "by_hand": set(),
    }


def test_the_official_provider_reports_the_same_runs(scenes):
    def runs(events):
        tasks = (each for each in events if each["job"]["name"] in ("by_hand.first", "by_hand.second"))
        return {
            (*keys([e["job"]]), e["run"]["runId"], e["run"]["facets"]["parent"]["run"]["runId"])
            for e in tasks
        }

    theirs, mine = read_lines(scenes.folder / "official"), read_inbox(scenes.folder / "by-hand")
    assert len(runs(mine)) == 2
    assert runs(mine) == runs(theirs)

    both = headwater.open(scenes.folder / "both")
    both.add_events(theirs + mine)
    assert len(both.view().runs(ours(mine[0])["dagRunId"])) == 3
    assert [each.source for each in both.lineage("second_copy", "id").edges] == [f"{scenes.public}.orders"]


def test_events_are_forwarded_unchanged(scenes):
    forwarded = read_lines(scenes.folder / "forwarded")
    for job in ("querying.operator", "querying"):
        sent = [each for each in forwarded if each["job"]["name"] == job]
        assert sorted(sent, key=lambda each: each["eventTime"]) == scenes.of(job)
