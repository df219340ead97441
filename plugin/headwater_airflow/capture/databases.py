"""Tells the recorder which of Airflow's connections each driver's connection is, whatever hook made it."""

import inspect
import os
from collections.abc import Callable
from functools import partial
from typing import Any

from airflow import sdk
from airflow.sdk import Connection as AirflowConnection

from headwater import platforms
from headwater.emit import Recorder
from headwater.emit.observers import dbapi, postgres, sqlalchemy
from headwater.emit.observers.calls import ObservedCall, after
from headwater.emit.observers.patches import AnyFunction, wrap
from headwater.emit.observers.statements import DatabaseAddress
from headwater.model.naming.resolver import Connection
from headwater_airflow import connections, settings
from headwater_airflow.capture import warehouses

_fetched: dict[str, Any] = {}  # by the running task, by id, and the latest last


def forget_fetched() -> None:
    _fetched.clear()


def fetched() -> dict[str, Any]:
    return dict(_fetched)


def is_airflows_own(connection: Connection, path: str | None) -> bool:
    """A task can reach it only under `airflow dags test`, which runs the API server in the same process."""
    url = settings.database_url()
    if url.startswith("sqlite"):
        return path is not None and os.path.abspath(path) == os.path.abspath(url.partition(":///")[2])
    own = platforms.describe_url(url)
    return (own.namespace, own.database or own.schema) == (
        connection.namespace,
        connection.database or connection.schema,
    )


def install() -> None:
    def observe_new(kind: type[sdk.BaseHook], /, **options: Any) -> None:
        super(sdk.BaseHook, kind).__init_subclass__(**options)
        _observe_hooks(kind)

    after(AirflowConnection, "get", _got_connection, whole=True)
    sdk.BaseHook.__init_subclass__ = classmethod(observe_new)  # type: ignore[assignment, method-assign]
    for kind in sdk.BaseHook.__subclasses__():
        _observe_hooks(kind)


def _observe_hooks(kind: type[sdk.BaseHook]) -> None:
    for name, observe in (_OBSERVERS | _OF_SOME_HOOKS.get(kind.__name__, {})).items():
        if inspect.isfunction(method := vars(kind).get(name)) and not inspect.iscoroutinefunction(method):
            observe(kind, name)
    for each in kind.__subclasses__():
        _observe_hooks(each)


def _got_connection(call: ObservedCall) -> None:
    _fetched.pop(call.result.conn_id, None)
    _fetched[call.result.conn_id] = call.result
    _introduce(call.recorder, call.result)


def _introduce(recorder: Recorder, connection: Any) -> None:
    described = connections.describe(connection)
    if described.dialect in ("duckdb", "sqlite"):
        recorder.know(
            described, platforms.describe_file(described.dialect, connection.host or connection.schema or "")
        )
    elif described.dialect:
        recorder.know(described)


def _address(recorder: Recorder, hook: Any) -> DatabaseAddress | None:
    connection = connections.of_hook(hook, _fetched) or next(reversed(_fetched.values()), None)
    if connection is None:
        return None
    _introduce(recorder, connection)
    described = connections.describe(connection, hook)
    recorder.observed.connections.add(connections.describe(connection))
    can_ask = hasattr(hook, "get_records")  # another hook may keep its connection, which asking would close
    return DatabaseAddress(
        described, str(vars(hook).get("options")), connect=hook.get_conn if can_ask else None
    )


def _got_conn(call: ObservedCall) -> None:
    hook, made = call.args[0], call.result
    is_known = hasattr(hook, "insert_job") or (
        dbapi.describes_itself(made) and not hasattr(hook, "get_records")
    )
    if not is_known and hasattr(type(made), "cursor") and (address := _address(call.recorder, hook)):
        dbapi.observe(call.recorder, made, address)


def _got_engine(call: ObservedCall) -> None:
    if address := _address(call.recorder, call.args[0]):
        sqlalchemy.addresses[call.result] = address


def _set_autocommit(call: ObservedCall) -> None:
    """Switching it off proves nothing, as the hooks of platforms with no transactions ignore that."""
    if call.argument(2, "autocommit") and (session := call.recorder.sessions.find(call.argument(1, "conn"))):
        session.autocommits = True


def _copying(original: AnyFunction) -> AnyFunction:
    def observed(hook: Any, sql: Any, filename: Any, *args: Any, **kwargs: Any) -> Any:
        token = postgres.copied_file.set(str(filename))
        try:
            return original(hook, sql, filename, *args, **kwargs)
        finally:
            postgres.copied_file.reset(token)

    return observed


_OBSERVERS: dict[str, Callable[[type, str], object]] = {
    "get_conn": partial(after, note=_got_conn),
    "get_sqlalchemy_engine": partial(after, note=_got_engine),
    "set_autocommit": partial(after, note=_set_autocommit),
    "copy_expert": partial(wrap, make=_copying),
}
_OF_SOME_HOOKS: dict[str, dict[str, Callable[[type, str], object]]] = {
    "AthenaHook": {"run_query": partial(after, note=warehouses.athena_query_started)},
    "BigQueryHook": {"insert_job": partial(after, note=warehouses.bigquery_job_inserted, whole=True)},
    "RedshiftDataHook": {"execute_query": partial(after, note=warehouses.redshift_query_started)},
}
