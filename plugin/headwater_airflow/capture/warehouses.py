"""BigQuery, Athena and Redshift's Data API, which take SQL through a web API and not through a driver.

Their hooks are observed in any task. An operator's own arguments stand in where its hook has sent nothing,
as when it fails first, or takes up the job of an earlier try.
"""

from collections.abc import Mapping, Sequence
from inspect import signature
from typing import Any

from headwater import platforms
from headwater.emit import Executed
from headwater.emit.observers.bigquery import statements_of_job
from headwater.emit.observers.calls import ObservedCall
from headwater.model.naming.resolver import Connection

_REDSHIFT_ARGUMENTS = ("cluster_identifier", "workgroup_name", "database")


def bigquery_job_inserted(call: ObservedCall) -> None:
    hook = call.args[0]
    project = call.argument(3, "project_id") or hook.project_id
    _note(call, statements_of_job(call.argument(1, "configuration"), project, hook.gcp_conn_id))


def of_bigquery_operator(task: Any) -> list[Executed]:
    """As it starts, it fills in the project of its credentials."""
    return statements_of_job(task.configuration, task.project_id, task.gcp_conn_id)


def athena_query_started(call: ObservedCall) -> None:
    context = call.argument(2, "query_context") or {}
    place = _athena(call.args[0], context.get("Catalog"), context.get("Database"))
    _note(call, [Executed(place, call.argument(1, "query"))])


def of_athena_operator(task: Any) -> list[Executed]:
    database = task.database or (task.query_execution_context or {}).get("Database")
    return [Executed(_athena(task.hook, task.catalog, database), task.query)]


def _athena(hook: Any, catalog: str | None, database: str | None) -> Connection:
    fields = {"region_name": hook.conn_region_name, "catalog": catalog, "schema": database}
    return platforms.describe(hook.aws_conn_id or "", "athena", fields)


def redshift_query_started(call: ObservedCall) -> None:
    hook, *arguments = call.args
    given = signature(hook.execute_query).bind(*arguments, **call.kwargs).arguments
    _note(call, _redshift(hook, given["sql"], given))


def of_redshift_operator(task: Any) -> list[Executed]:
    return _redshift(task.hook, task.sql, vars(task))


def _redshift(hook: Any, sql: str | Sequence[str], given: Mapping[str, Any]) -> list[Executed]:
    fields = {name: given.get(name) for name in _REDSHIFT_ARGUMENTS} | {"region": hook.conn_region_name}
    place = platforms.describe(hook.aws_conn_id or "", "redshift", fields)
    return [Executed(place, each) for each in ([sql] if isinstance(sql, str) else sql)]


def _note(call: ObservedCall, statements: list[Executed]) -> None:
    for statement in statements:
        call.recorder.note(statement)
