"""All that the plugin takes from Airflow beyond its public interface, or that differs between releases."""

import re
from collections.abc import Iterable
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from airflow import __version__
from airflow.sdk._shared.secrets_masker import _secrets_masker
from airflow.sdk.definitions.xcom_arg import PlainXComArg
from airflow.sdk.execution_time import comms, task_runner

if __version__.startswith("3.1."):  # these then moved to the Task SDK
    lineage, serde = import_module("airflow.lineage.hook"), import_module("airflow.serialization.serde")
    _configuration, _errors = import_module("airflow.configuration"), import_module("airflow.exceptions")
else:
    lineage, serde = import_module("airflow.sdk.lineage"), import_module("airflow.sdk.serde")
    _configuration, _errors = (
        import_module("airflow.sdk.configuration"),
        import_module("airflow.sdk.exceptions"),
    )

conf = _configuration.conf
AirflowFailException: type[Exception] = _errors.AirflowFailException
AirflowNotFoundException: type[Exception] = _errors.AirflowNotFoundException
RUNNING_TASK = task_runner.RuntimeTaskInstance
XCOM_ARGUMENT = PlainXComArg


def is_in_worker(task_instance: Any) -> bool:
    """In the scheduler and the API server, listeners are given a row of Airflow's database instead."""
    return isinstance(task_instance, RUNNING_TASK)


def is_task_runner(component: object) -> bool:
    return isinstance(component, task_runner.TaskRunnerMarker)


def has_supervisor() -> bool:
    """Whether this is a task that an executor runs, and not one of `airflow dags test`."""
    return isinstance(getattr(task_runner, "SUPERVISOR_COMMS", None), comms.CommsDecoder)


def dag_run_of(task_instance: Any) -> Any:
    return task_instance._ti_context_from_server.dag_run


def is_resumed(task_instance: Any) -> bool:
    """Whether the same try has started before: it is back from a deferral, or between two pokes."""
    context = task_instance._ti_context_from_server
    return bool(context.next_method or context.task_reschedule_count)


def outlet_events(task_instance: Any) -> Iterable[Any]:
    """What the running task has said of each of its outlets."""
    return list(task_instance.get_template_context()["outlet_events"]._dict.values())


def asset_by_name(name: str) -> Any:
    return _ask(comms.GetAssetByName(name=name))


def asset_by_uri(uri: str) -> Any:
    return _ask(comms.GetAssetByUri(uri=uri))


def latest_events_of_alias(name: str, limit: int) -> Iterable[Any]:
    events = _ask(comms.GetAssetEventByAssetAlias(alias_name=name, ascending=False, limit=limit)).asset_events
    return sorted(events, key=lambda event: event.timestamp, reverse=True)[:limit]  # 3.1 gives them all


def _ask(question: Any) -> Any:
    return task_runner.SUPERVISOR_COMMS.send(question)


def collected_lineage() -> Any:
    """What hooks have reported in this process. On 3.1, only common-compat gives it `extra`."""
    collector = lineage.get_hook_lineage_collector
    is_made = (
        collector.cache_info().currsize
        if hasattr(collector, "cache_info")
        else lineage._hook_lineage_collector
    )
    found = collector().collected_assets if is_made else lineage.HookLineage()  # making a collector is slow
    return SimpleNamespace(inputs=found.inputs, outputs=found.outputs, extra=getattr(found, "extra", []))


def is_full(collected: Any) -> bool:
    assets = max(len(collected.inputs), len(collected.outputs))
    most_extra = getattr(lineage, "MAX_COLLECTED_EXTRA", 200)
    return bool(len(collected.extra) >= most_extra or assets >= lineage.MAX_COLLECTED_ASSETS)


def connection_held_by(hook: Any) -> Any:
    """None unless the hook has fetched its connection, or was given one."""
    return vars(hook).get("_connection")


def hook_held_by(operator: Any) -> Any:
    """None unless a SQL operator has made its hook."""
    return vars(operator).get("_hook")


def changes_rows(generic_transfer: Any) -> bool:
    return getattr(generic_transfer, "_rows_processor", None) is not None


def output_path_of(databricks_sql: Any) -> str | None:
    return getattr(databricks_sql, "_output_path", None)


def files_copied_by(snowflake_copy: Any) -> list[str]:
    return [row["file"] for row in getattr(snowflake_copy, "_result", None) or () if row.get("file")]


def masked_in_logs() -> re.Pattern[str] | None:
    return _secrets_masker().replacer


def is_task_decorator(candidate: object) -> bool:
    return hasattr(candidate, "_airflow_is_task_decorator")


def allow_in_xcom(kind: type) -> None:
    serde._extra_allowed.add(f"{kind.__module__}.{kind.__qualname__}")


def task_ids_of(serialized_dag: Any) -> list[str]:
    return [task["__var"]["task_id"] for task in (serialized_dag.data or {})["dag"]["tasks"]]


def set_variable(key: str, value: str, description: str) -> None:
    """From a task or from a server."""
    module = import_module("airflow.sdk" if hasattr(task_runner, "SUPERVISOR_COMMS") else "airflow.models")
    module.Variable.set(key, value, description=description)


def stored_variable(key: str) -> str | None:
    """For a server. It asks Airflow's database only, as a secrets backend may charge for each look."""
    from airflow.models import Variable
    from airflow.utils.session import create_session
    from sqlalchemy import select

    with create_session(scoped=False) as session:
        found = session.scalar(select(Variable).where(Variable.key == key))
        return str(found.val) if found else None
