"""All that Headwater uses of Dagster's private names.

Dagster's own hooks run only after a step, too late to watch it or to add to its materialization. So a few of
its functions are wrapped, each by one that passes on the same arguments, events and exceptions.
"""

import inspect
import sys
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, Protocol

from dagster import DagsterEvent, DagsterInstance, DagsterRun, InputContext, OpDefinition, OutputContext
from dagster._core.definitions.utils import NoValueSentinel
from dagster._core.execution.context.system import IStepContext, StepExecutionContext
from dagster._core.execution.plan import execute_plan, execute_step, inputs
from dagster._core.executor.base import Executor
from dagster._core.storage.db_io_manager import DbIOManager, TableSlice
from dagster._utils.schedules import cron_string_iterator

__all__ = ["IStepContext", "StepExecutionContext"]

Events = Iterator[DagsterEvent]


class Listener(Hashable, Protocol):
    """Each of these generators is given Dagster's own, not yet started, and yields all that it yields."""

    def step(self, context: StepExecutionContext, events: Events) -> Events: ...

    def load(self, manager: object, context: InputContext, items: Iterator[Any]) -> Iterator[Any]: ...

    def store(self, context: StepExecutionContext, handle: Any, output: Any, events: Events) -> Events: ...

    def crashed(self, context: IStepContext, try_number: int, error: str) -> None: ...

    def ran_dbt(self, arguments: Mapping[str, Any]) -> None: ...


@cache
def intercept(listener: Listener) -> None:
    step = execute_plan.dagster_event_sequence_for_step
    load, store = inputs._load_input_with_input_manager, execute_step._store_output
    _expect(load, "input_manager", "context")
    _expect(store, "step_context", "step_output_handle", "output")

    def wrapped_step(step_context: StepExecutionContext, *rest: Any, **named: Any) -> Events:
        with suppress(KeyError, AttributeError):  # dbt then counts as a program that works unseen
            _intercept_dbt(listener, sys.modules["dagster_dbt"].DbtCliInvocation)
        return listener.step(step_context, step(step_context, *rest, **named))

    def wrapped_load(input_manager: Any, context: InputContext) -> Iterator[Any]:
        return listener.load(input_manager, context, load(input_manager, context))

    def wrapped_store(step_context: StepExecutionContext, step_output_handle: Any, output: Any) -> Events:
        arguments = step_context, step_output_handle, output
        return listener.store(*arguments, store(*arguments))

    execute_plan.dagster_event_sequence_for_step = wrapped_step
    inputs._load_input_with_input_manager = wrapped_load
    execute_step._store_output = wrapped_store
    with suppress(AttributeError, TypeError):  # a step whose process dies then stays open
        _intercept_crashes(listener)


def _intercept_crashes(listener: Listener) -> None:
    report_crash = Executor.log_failure_or_retry_event_after_error
    _expect(report_crash, "self", "step_context", "err_info", "known_state")

    def wrapped_crash(self: Executor, step_context: IStepContext, err_info: Any, known_state: Any) -> Any:
        with suppress(AttributeError):
            earlier = known_state.get_retry_state().get_attempt_count(step_context.step.key)
            listener.crashed(step_context, earlier + 1, message_of(err_info))
        return report_crash(self, step_context, err_info, known_state)

    Executor.log_failure_or_retry_event_after_error = wrapped_crash  # type: ignore[method-assign]


def _expect(function: Any, *parameters: str) -> None:
    """A wrapper that took other arguments than Dagster gives would fail every step."""
    if tuple(inspect.signature(function).parameters) != parameters:
        raise TypeError(f"{function.__name__} no longer takes {', '.join(parameters)}")


@cache
def _intercept_dbt(listener: Listener, invocation: Any) -> None:
    run = invocation.run.__func__

    def wrapped_run(cls: type, *rest: Any, **named: Any) -> Any:
        listener.ran_dbt(named)
        return run(cls, *rest, **named)

    invocation.run = classmethod(wrapped_run)


def message_of(error: Any) -> str:
    """Of a serialized error: that of its first cause, since Dagster wraps the user's in its own."""
    while error.cause:
        error = error.cause
    return str(error.message).strip()


def jobs_started_by(triggers: Iterable[Any]) -> Iterator[object]:
    """The jobs of schedules and sensors, which need not be listed among the definitions' own."""
    for trigger in triggers:
        for target in getattr(trigger, "targets", None) or [getattr(trigger, "target", None)]:
            yield getattr(target, "resolvable_to_job", None)


def table_slice(manager: object, context: InputContext | OutputContext) -> TableSlice | None:
    """The table of an IO manager for a database, such as DuckDB's, Snowflake's or BigQuery's."""
    written = context if isinstance(context, OutputContext) else context.upstream_output
    if isinstance(manager, DbIOManager) and written:
        return manager._get_table_slice(context, written)
    return None


def database_platform(manager: Any) -> str:
    """Of such a manager: `snowflake` for one from `dagster_snowflake`."""
    module = type(manager._db_client).__module__
    return "bigquery" if "bigquery" in module else module.partition(".")[0].removeprefix("dagster_")


def own_databases(instance: DagsterInstance) -> tuple[list[Path], list[str]]:
    """The folders and the URLs of the databases in which Dagster keeps its runs, events and schedules."""
    folders = [Path(instance.root_directory, name) for name in ("history", "schedules")]
    urls = []
    for storage in (instance.run_storage, instance.event_log_storage, instance.schedule_storage):
        held: Mapping[str, Any] = vars(storage) if storage else {}
        folders += [Path(held["_base_dir"])] if held.get("_base_dir") else []
        urls += [held[name] for name in ("postgres_url", "mysql_url", "_conn_string") if held.get(name)]
    return folders, urls


def code_location_of(run: DagsterRun) -> str | None:
    origin = run.remote_job_origin
    return origin.location_name if origin else None


def ticks(cron: str, start: datetime) -> Iterator[datetime]:
    return cron_string_iterator(start.timestamp(), cron, "UTC")


def function_of(op: OpDefinition) -> Any:
    return getattr(op.compute_fn, "decorated_fn", op.compute_fn)


def is_value(output: object) -> bool:
    """False for what an op gives when it has nothing for an IO manager."""
    return output is not None and output is not NoValueSentinel
