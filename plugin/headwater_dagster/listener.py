"""Passes what happens in a step to its `StepObserver`, and lets no error of ours through to Dagster."""

import logging
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from dagster import (
    AssetsDefinition,
    AssetSpec,
    Definitions,
    InputContext,
    JobDefinition,
    OpDefinition,
    SourceAsset,
)

from headwater.emit import Recorder, deliver, run_event
from headwater_dagster import internals, runs
from headwater_dagster.internals import Events, IStepContext, StepExecutionContext
from headwater_dagster.settings import LineageSettings
from headwater_dagster.steps import StepObserver

log = logging.getLogger(__name__)

_by_function: dict[int, tuple[object, LineageSettings]] = {}  # Dagster copies ops, but never their functions
_for_any_asset: list[LineageSettings] = []
_observers: dict[StepExecutionContext, StepObserver] = {}


def record(definitions: Definitions, settings: LineageSettings) -> None:
    internals.intercept(sys.modules[__name__])
    _by_function.update({id(op.compute_fn): (op.compute_fn, settings) for op in _ops(definitions)})
    # The assets of some integrations get their ops only when the repository is loaded.
    if not all(
        isinstance(each, AssetsDefinition | AssetSpec | SourceAsset) for each in definitions.assets or ()
    ):
        _for_any_asset[:] = [settings]


def step(context: StepExecutionContext, events: Events) -> Events:
    with _harmless():
        # A run that a step starts in its own process is part of that step's work.
        if (settings := _settings_of(context)) and not Recorder.current:
            _observers[context] = StepObserver(context, settings)
    try:
        for event in events:
            if observer := _observers.get(context):
                with _harmless(observer):
                    observer.see(event)
            yield event
    finally:
        if observer := _observers.pop(context, None):
            with _harmless():
                observer.close()


def load(manager: object, context: InputContext, items: Iterator[Any]) -> Iterator[Any]:
    """The items are any events, and then the input's value."""
    observer = None
    with _harmless():
        observer = _observers.get(context.step_context)
    with _apart(observer):
        loaded = list(items)
    if observer:
        with _harmless(observer):
            observer.loaded(manager, context, loaded[-1])
    yield from loaded


def store(context: StepExecutionContext, handle: Any, output: Any, events: Events) -> Events:
    if not (observer := _observers.get(context)):
        yield from events
        return
    with _harmless(observer):
        observer.add_metadata(handle, output)
    with _apart(observer):
        yield from events
    with _harmless(observer):
        observer.stored(handle, output)


def crashed(context: IStepContext, try_number: int, error: str) -> None:
    """The step's process has died, so the executor's says how it ended."""
    with _harmless():
        if settings := _settings_of(context):
            event = run_event("FAIL", runs.of_step(context, settings, try_number), error=error, partial=True)
            deliver([event], settings.destinations(), settings.timeout)


def ran_dbt(arguments: Mapping[str, Any]) -> None:
    for observer in _observers.values():
        with _harmless(observer):
            observer.ran_dbt(arguments)


def _ops(definitions: Definitions) -> Iterator[OpDefinition]:
    for each in (*(definitions.assets or ()), *(definitions.asset_checks or ())):
        if isinstance(each, AssetsDefinition) and each.is_executable:
            yield from each.node_def.iterate_op_defs()
    triggers = (*(definitions.schedules or ()), *(definitions.sensors or ()))
    for job in (*(definitions.jobs or ()), *internals.jobs_started_by(triggers)):
        if isinstance(job, JobDefinition):
            yield from job.graph.iterate_op_defs()


def _settings_of(context: IStepContext) -> LineageSettings | None:
    definition = context.job.get_definition().get_node(context.node_handle).definition
    if known := _by_function.get(id(getattr(definition, "compute_fn", None))):
        return known[1]
    return _for_any_asset[0] if _for_any_asset and runs.assets_of(context) else None


@contextmanager
def _apart(observer: StepObserver | None) -> Iterator[None]:
    """An IO manager's work is recorded apart from the op's. Its own errors pass."""
    stack = ExitStack()
    if observer:
        with _harmless(observer):
            stack.enter_context(observer.in_io_manager())
    try:
        yield
    finally:
        with _harmless(observer):
            stack.close()


@contextmanager
def _harmless(observer: StepObserver | None = None) -> Iterator[None]:
    try:
        yield
    except Exception:
        log.warning("Headwater could not record lineage. Nothing else is affected.", exc_info=True)
        if observer:
            observer.partial = True
