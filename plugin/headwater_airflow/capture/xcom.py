"""The tasks from which a task has pulled data by XCom, be it in a template, an argument or its own code."""

from collections.abc import Sized
from contextlib import suppress
from typing import Any

from headwater.emit.observers.patches import AnyFunction, wrap
from headwater.model.naming.jobs import job_key
from headwater_airflow import internals, settings

_pulled: set[tuple[str, str]] = set()  # DAG ids and task ids, since the last task ended in this process


def install() -> None:
    """Arguments are pulled before a task counts as running, so this cannot wait for its recorder."""
    wrap(internals.RUNNING_TASK, "xcom_pull", _pulling)
    wrap(internals.XCOM_ARGUMENT, "resolve", _resolving)


def take_senders(task_instance: Any) -> set[str]:
    """The keys of their jobs."""
    senders = _pulled - {(task_instance.dag_id, task_instance.task_id)}
    _pulled.clear()
    return {job_key(settings.job_namespace(), dag_id, task_id) for dag_id, task_id in senders}


def _pulling(original: AnyFunction) -> AnyFunction:
    def observed(task_instance: Any, *args: Any, **kwargs: Any) -> Any:
        value = original(task_instance, *args, **kwargs)
        with suppress(Exception):
            given = dict(zip(("task_ids", "dag_id"), args, strict=False)) | kwargs
            dag_id, ids = given.get("dag_id") or task_instance.dag_id, given.get("task_ids") or ()
            if isinstance(ids, str):
                _pulled.update([(dag_id, ids)] if _holds_data(value) else [])
            elif any(map(_holds_data, value)):
                _pulled.update((dag_id, task_id) for task_id in ids)
        return value

    return observed


def _resolving(original: AnyFunction) -> AnyFunction:
    """The results of a mapped task come as a sequence that fetches them on use."""

    def observed(argument: Any, *args: Any, **kwargs: Any) -> Any:
        if argument.operator.is_mapped:
            _pulled.add((argument.operator.dag_id, argument.operator.task_id))
        return original(argument, *args, **kwargs)

    return observed


def _holds_data(value: object) -> bool:
    """Rows, a frame, or either as JSON or CSV. A count, a date or a path only steers the task."""
    if isinstance(value, str):
        return value[:1] in ("[", "{") or "\n" in value.strip()
    return isinstance(value, Sized)
