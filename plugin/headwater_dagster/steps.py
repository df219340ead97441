"""One try of one step: it is watched from its start, and an event is sent at each end."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from dagster import (
    AssetCheckEvaluation,
    DagsterEvent,
    DagsterEventType,
    InputContext,
    MetadataValue,
    TimeWindow,
)

from headwater.emit import Deadline, Observations, Recorder, Redactor, deliver, in_thread, run_event
from headwater.emit.events import EventType
from headwater.emit.facets import Json
from headwater.emit.observations import DBT
from headwater.model.redaction import is_secret_name
from headwater_dagster import assets, code, columns, internals, runs, storage
from headwater_dagster.internals import StepExecutionContext
from headwater_dagster.settings import LineageSettings
from headwater_dagster.uses import AssetUses

if TYPE_CHECKING:
    from headwater_dagster.dbt import Invocation

_SHORTEST_SECRET = 6  # a shorter value, such as `true`, would mask innocent text


class StepObserver:
    def __init__(self, context: StepExecutionContext, settings: LineageSettings) -> None:
        self.partial = False  # something of ours has failed
        self._context, self._settings = context, settings
        self._run = runs.of_step(context, settings, context.previous_attempt_count + 1, _time_window(context))
        self._uses = AssetUses(context, self._run)
        self._own_databases = storage.OwnDatabases(context.instance)
        self._recorder = Recorder(self._own_databases)  # of the op's own code
        self._managed = Observations()  # what the IO manager that was last called has done
        self._checks: list[AssetCheckEvaluation] = []
        self._dbt_commands: list[Invocation] = []

    def see(self, event: DagsterEvent) -> None:
        data: Any = event.event_specific_data
        match event.event_type:
            case DagsterEventType.STEP_START | DagsterEventType.STEP_RESTARTED:
                self._send([run_event("START", self._run)])
                self._recorder.start()
            case DagsterEventType.ASSET_MATERIALIZATION:
                self._uses.materialized(data.materialization)
            case DagsterEventType.ASSET_CHECK_EVALUATION:
                self._checks.append(data)
            case DagsterEventType.STEP_SUCCESS:
                self._end("COMPLETE")
            case DagsterEventType.STEP_FAILURE | DagsterEventType.STEP_UP_FOR_RETRY:
                self._end("FAIL", self._context.step_exception or internals.message_of(data.error))

    def close(self) -> None:
        if Recorder.current is self._recorder:
            self._recorder.cancel()

    @contextmanager
    def in_io_manager(self) -> Iterator[None]:
        self._recorder.cancel()
        recorder = Recorder(self._own_databases)
        recorder.start()
        try:
            yield
        finally:
            self._managed = recorder.stop(self._deadline())
            self._recorder.start()

    def loaded(self, manager: object, context: InputContext, value: Any) -> None:
        in_thread(partial(self._uses.loaded, manager, context, value, self._managed), self._settings.timeout)

    def stored(self, handle: Any, output: Any) -> None:
        in_thread(partial(self._uses.stored, handle, output, self._managed), self._settings.timeout)

    def add_metadata(self, handle: Any, output: Any) -> None:
        """To the materialization that Dagster is about to make. The author's own stands."""
        layer = self._context.job_def.asset_layer
        if not (key := layer.get_asset_key_for_node_output(self._context.node_handle, handle.output_name)):
            return
        given = {*output.metadata, *(self._context.get_asset_metadata(key) or ())}
        link = MetadataValue.url(self._settings.link_to(assets.dataset_of(key)))
        self._context.add_asset_metadata({"headwater/lineage": link}, key)
        if self._dbt_commands:
            trace = partial(self._dbt_commands[-1].edges_into, layer.get(key).to_asset_spec())
        else:
            trace = partial(self._uses.edges_into, key, output.value, self._recorder.so_far(self._deadline()))
        found = columns.metadata(*in_thread(trace, self._settings.timeout))
        self._context.add_asset_metadata({} if columns.METADATA in given else found, key)

    def ran_dbt(self, arguments: Mapping[str, Any]) -> None:
        from headwater_dagster.dbt import Invocation

        self._dbt_commands.append(Invocation(arguments))

    def _end(self, state: EventType, error: BaseException | str | None = None) -> None:
        deadline = self._deadline()
        done, found = self._recorder.stop(deadline), Observations(partial=self.partial)
        events: list[Json] = []
        if self._dbt_commands:
            found.gather("dbt's results", partial(self._add_model_events, done, events), self._deadline())
        found.gather("the step's assets", partial(self._uses.observations, done, state == "FAIL"), deadline)
        found.absorb(done)
        redactor = _redactor(code.text_of(self._context.op_def) if found.statements else "")
        events += map(self._check_event, self._checks)
        self._send([*events, run_event(state, self._run, found, redactor, error=error)])

    def _add_model_events(self, done: Observations, events: list[Json]) -> Observations:
        """The assets that dbt has built are no longer the step's own, and dbt no longer works unseen."""
        specs = self._context.assets_def.specs if self._context.assets_def else ()
        for invocation in self._dbt_commands:
            for model in invocation.model_runs(specs):
                model.observed.write(model.table, self._uses.hand_over(model.key, model.table))
                run, result = runs.of_asset(self._run, model.key), model.result
                state: EventType = "FAIL" if result.has_failed else "COMPLETE"
                error = (result.message or result.status) if result.has_failed else None
                events.append(run_event(state, run, model.observed, _redactor(model.source), error=error))
                done.unseen = done.unseen - {DBT}
        return Observations()

    def _check_event(self, check: AssetCheckEvaluation) -> Json:
        """A check is a test of its asset, with runs of its own. It may fail in a step that succeeds."""
        found = Observations(watched=True)
        found.read(self._uses.dataset(check.asset_key))
        run = runs.of_check(self._run, check.asset_check_key)
        if check.passed:
            return run_event("COMPLETE", run, found, test=True)
        error = check.description or "The check failed."
        return run_event("FAIL", run, found, _redactor(), error=error, test=True)

    def _send(self, events: list[Json]) -> None:
        deliver(events, self._settings.destinations(), self._settings.timeout)

    def _deadline(self) -> Deadline:
        return Deadline(self._settings.timeout)


def _time_window(context: StepExecutionContext) -> TimeWindow | None:
    with suppress(Exception):  # Dagster's way of saying that it is not partitioned by time
        return context.partition_time_window
    return None


def _redactor(source: str = "") -> Redactor:
    """Dagster's resources take their secrets from the environment."""
    named = (value for name, value in os.environ.items() if is_secret_name(name))
    # PWD and GOOGLE_APPLICATION_CREDENTIALS hold paths, which datasets' names may share.
    values = [each for each in named if len(each) >= _SHORTEST_SECRET and not os.path.exists(each)]
    secrets = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
    return Redactor(source, re.compile(secrets) if values else None)
