"""The store at one moment: a version, and for the latest also what waits in the inbox."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from headwater.graph.graph import Graph
from headwater.model.problems import Problem
from headwater.model.runs import Event, Run
from headwater.store.state import State


@dataclass(frozen=True)
class RunRecord:
    run: Run
    events: list[Event]  # oldest first; none once a vacuum has dropped them


class View:
    """Immutable: answer one request from one view."""

    def __init__(self, state: State, pending: int = 0, latest: bool = False) -> None:
        self.state = state
        self.graph = Graph(state)
        self.version = state.base.number  # 0 before the first build
        self.time = state.base.time  # when that version was committed
        self.pending = pending  # inbox files laid over it
        self.latest = latest

    def runs(self, run_id: str) -> list[RunRecord]:
        """The run with this OpenLineage id, or all the runs of the DAG runs with this id. Oldest first."""
        from headwater.build.events.history import stored_runs

        runs = stored_runs(self.state, "run_id", {run_id, run_id.lower()})
        runs = runs or stored_runs(self.state, "dag_run_id", [run_id])
        events: dict[tuple[str, str], list[Event]] = {key: [] for key in runs}
        for event in self.events(run_id for run_id, _ in runs):
            events.get((event.run_id, event.process), []).append(event)
        return [
            RunRecord(runs[key], events[key])
            for key in sorted(runs, key=lambda key: (runs[key].started, key))
        ]

    def events(self, run_ids: Iterable[str]) -> list[Event]:
        """Of these runs, oldest first."""
        from headwater.build.events.history import stored_events

        return sorted(stored_events(self.state, run_ids), key=_in_order)

    def problems(self) -> list[Problem]:
        """The graph's problems, then the events that were set aside."""
        return self.graph.problems() + self._rejected

    @cached_property
    def _rejected(self) -> list[Problem]:
        from headwater.build.events.rejects import rejected_events

        return rejected_events(self.graph)


def _in_order(event: Event) -> tuple[int, bool, str]:
    return event.time, event.type != "START", event.digest
