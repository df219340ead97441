"""Airflow's OpenLineage provider ends a skipped task like a success. Only its DAG run's end tells."""

from collections.abc import Sequence
from dataclasses import replace

from headwater.build.events.history import stored_events, stored_runs
from headwater.model.runs import FACET, Event
from headwater.sources.openlineage.fields import child, text
from headwater.store.state import State

_TaskInstance = tuple[str, str | None]  # the key of its process, and the id of its DAG run


def skip_notices(events: Sequence[Event], state: State) -> list[Event]:
    """An event that says so, for each run among these and the stored ones that turns out to be a skip."""
    skipped = {instance for event in events for instance in _skipped_by(event)}
    if not skipped:
        return []
    runs = stored_runs(state, "dag_run_id", filter(None, (dag_run for _, dag_run in skipped)))
    stored = stored_events(
        state, (run.id for run in runs.values() if (run.process, run.dag_run_id) in skipped)
    )
    endings = (each for each in (*stored, *events) if each.type == "COMPLETE" and _instance(each) in skipped)
    return list(map(_notice, endings))


def _skipped_by(event: Event) -> list[_TaskInstance]:
    facets = child(event.body, "run", "facets")
    states, dag_run = child(facets, "airflowState", "tasksState"), child(facets, "airflowDagRun", "dagRun")
    return [
        (f"{event.process}.{task}", text(dag_run, "run_id")) for task in states if states[task] == "skipped"
    ]


def _instance(event: Event) -> _TaskInstance | None:
    """None for a mapped task, as the DAG run gives one state for all its instances."""
    airflow = child(event.body, "run", "facets", "airflow")
    if not airflow or child(airflow, "taskInstance").get("map_index", -1) not in (-1, None):
        return None
    return event.process, text(child(airflow, "dagRun"), "run_id")


def _notice(ending: Event) -> Event:
    body = {name: ending.body[name] for name in ("eventTime", "job")}
    body |= {"eventType": "OTHER", "run": {"runId": ending.run_id, "facets": {FACET: {"skipped": True}}}}
    return replace(ending, digest=f"skip-{ending.digest}", type="OTHER", body=body)
