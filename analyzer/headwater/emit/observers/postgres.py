"""Observes psycopg2 and psycopg 3."""

import sys
from collections.abc import AsyncIterator, Generator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from functools import cache, partial
from types import ModuleType
from typing import Any

from headwater import platforms
from headwater.emit.observers.calls import ObservedCall, after, around, harmless
from headwater.emit.observers.dbapi import Driver
from headwater.emit.observers.files import location_of
from headwater.emit.observers.patches import AnyFunction, wrap
from headwater.emit.observers.sessions import DriverSession
from headwater.emit.observers.statements import DatabaseAddress
from headwater.emit.recorder import Recorder
from headwater.sql.text.steps import SqlStep

# The file that the caller streams through psycopg 3's COPY, which sees only bytes.
copied_file: ContextVar[str | None] = ContextVar("copied_file", default=None)

_IDLE, _IN_ERROR = 0, 3  # libpq's states of a transaction
_ABORTED_PIPELINE = 2
_SETTINGS = ("host", "port", "dbname", "user", "options", "sslmode", "sslrootcert", "sslcert", "sslkey")


def address_of(settings: dict[str, Any], connect: AnyFunction | None = None) -> DatabaseAddress:
    """`settings` are libpq's."""
    described = platforms.describe("", "postgres", {**settings, "login": settings.get("user")})
    return DatabaseAddress(described, f"{settings.get('user')} {settings.get('options')}", connect=connect)


class _Libpq(Driver):
    def __init__(self, module: ModuleType) -> None:
        self._module = module

    def meet(self, recorder: Recorder, connection: Any) -> DriverSession | None:
        info = connection.info
        given = info.get_parameters() if hasattr(info, "get_parameters") else info.dsn_parameters
        settings = {name: given[name] for name in _SETTINGS if given.get(name)}
        settings |= {"host": info.host, "port": info.port, "dbname": info.dbname, "user": info.user}
        connect = partial(self._module.connect, **settings, password=info.password or None)
        return recorder.sessions.open(connection, address_of(settings, connect))

    def session_of(self, recorder: Recorder, cursor: Any) -> DriverSession | None:
        connection = cursor.connection
        return recorder.sessions.find(connection) or (
            None if connection.closed else super().session_of(recorder, cursor)
        )

    def text_of(self, query: Any, cursor: Any) -> str | None:
        if hasattr(query, "as_string"):  # composed SQL
            return str(query.as_string(cursor))
        if hasattr(query, "interpolations"):  # a template string
            return str(self._module.sql.as_string(query, cursor))
        return super().text_of(query, cursor)

    def in_transaction(self, connection: Any, session: DriverSession) -> bool:
        if not connection.autocommit:
            return True
        return bool(
            connection.info.transaction_status != _IDLE or getattr(connection.info, "pipeline_status", 0)
        )

    def is_aborted(self, connection: Any) -> bool:
        return bool(connection.closed or connection.info.transaction_status == _IN_ERROR)

    def call_of(self, procedure: str) -> str:
        return f"SELECT * FROM {procedure}()"

    def observe_statements(self, kind: type) -> None:
        if hasattr(kind, "fetchone"):  # a connection's `execute` calls its cursor's
            super().observe_statements(kind)

    def copied(self, recorder: Recorder, cursor: Any, query: Any, file: str | None) -> None:
        if session := self.session_of(recorder, cursor):
            self.record(session, cursor, query, cursor.rowcount, file)


def install_psycopg2(module: ModuleType) -> None:
    driver, cursor_type = _Libpq(module), module.extensions.cursor
    driver.install(module.extensions.connection, cursor_type)

    def copy_expert(call: ObservedCall) -> None:
        driver.copied(
            call.recorder, call.args[0], call.argument(1, "sql"), location_of(call.argument(2, "file"))
        )

    def copy(direction: str, place_of_columns: int, call: ObservedCall) -> None:
        columns = call.argument(place_of_columns, "columns")
        listed = f" ({', '.join(map(_quoted, columns))})" if columns else ""
        sql = f"COPY {_quoted(call.argument(2, 'table'))}{listed} {direction}"
        driver.copied(call.recorder, call.args[0], sql, location_of(call.argument(1, "file")))

    for name in ("reset", "set_isolation_level"):
        around(module.extensions.connection, name, driver.rolling_back)
    after(cursor_type, "copy_expert", copy_expert)
    after(cursor_type, "copy_from", partial(copy, "FROM STDIN", 6))
    after(cursor_type, "copy_to", partial(copy, "TO STDOUT", 5))


def install_psycopg2_extras(module: ModuleType) -> None:
    """`execute_batch` sends pages of statements with their rows filled in. Its template stands for all."""
    driver = _Libpq(sys.modules["psycopg2"])

    def batch(call: ObservedCall) -> None:
        if session := driver.session_of(call.recorder, cursor := call.argument(0, "cur")):
            driver.record(session, cursor, call.argument(1, "sql"), -1)

    after(module, "execute_batch", batch, whole=True)


def install_psycopg(module: ModuleType) -> None:
    driver = _Libpq(module)
    driver.install(module.Connection, module.Cursor, module.ServerCursor)
    around(module.Cursor, "stream", driver.running)
    wrap(module.Cursor, "copy", partial(_copying, driver))
    after(module.Transaction, "__enter__", partial(_entered_transaction, driver))
    around(module.Transaction, "__exit__", _leaving_transaction)
    for name in ("_sync_gen", "_exit_gen"):  # the public methods hide some errors; these serve asyncio too
        wrap(module.Pipeline, name, _syncing)
    # Few tasks use the asynchronous classes, and wrapping takes time from every one.
    after(module.AsyncConnection, "connect", lambda call: _install_psycopg_async(module))


@cache
def _install_psycopg_async(module: ModuleType) -> None:
    driver = _Libpq(module)
    driver.install(module.AsyncConnection, module.AsyncCursor, module.AsyncServerCursor)
    around(module.AsyncCursor, "stream", driver.running)
    wrap(module.AsyncCursor, "copy", partial(_copying_async, driver))
    after(module.AsyncTransaction, "__aenter__", partial(_entered_transaction, driver))
    around(module.AsyncTransaction, "__aexit__", _leaving_transaction)


def _syncing(original: AnyFunction) -> AnyFunction:
    """Under autocommit, a pipeline's statements stand or fall together each time that it is synchronized."""

    def observed(pipeline: Any) -> Generator[Any, Any, None]:
        is_kept, is_sound = False, pipeline.status != _ABORTED_PIPELINE
        try:
            yield from original(pipeline)
            is_kept = is_sound
        finally:
            if recorder := Recorder.active():
                with harmless(recorder):
                    _synced(recorder, pipeline._conn, is_kept)

    return observed


def _synced(recorder: Recorder, connection: Any, is_kept: bool) -> None:
    if (session := recorder.sessions.find(connection)) and session.has_uncommitted:
        session.is_aborted |= not is_kept
        if connection.autocommit and not session.has_begun:
            session.commit()


def _copying(driver: _Libpq, original: AnyFunction) -> AnyFunction:
    @contextmanager
    def observed(cursor: Any, statement: Any, *args: Any, **kwargs: Any) -> Iterator[Any]:
        with original(cursor, statement, *args, **kwargs) as copy:
            yield copy
        _copied(driver, cursor, statement)

    return observed


def _copying_async(driver: _Libpq, original: AnyFunction) -> AnyFunction:
    @asynccontextmanager
    async def observed(cursor: Any, statement: Any, *args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        async with original(cursor, statement, *args, **kwargs) as copy:
            yield copy
        _copied(driver, cursor, statement)

    return observed


def _copied(driver: _Libpq, cursor: Any, statement: Any) -> None:
    if recorder := Recorder.active():
        with harmless(recorder):
            driver.copied(recorder, cursor, statement, copied_file.get())


def _entered_transaction(driver: _Libpq, call: ObservedCall) -> None:
    if session := driver.session_of(call.recorder, block := call.args[0]):
        name = _inner_savepoint(block)
        session.apply(SqlStep("savepoint", name) if name else SqlStep("begin", ""))


def _inner_savepoint(block: Any) -> str | None:
    """A block inside a transaction is a savepoint. The outermost may have a name too."""
    return (
        None if getattr(block, "_outer_transaction", not block.savepoint_name) else str(block.savepoint_name)
    )


@contextmanager
def _leaving_transaction(call: ObservedCall) -> Iterator[None]:
    block, error_type = call.args[:2]
    is_kept, is_sound = False, block.connection.info.transaction_status != _IN_ERROR
    try:
        yield
        is_kept = is_sound and error_type is None and not block.force_rollback
    finally:
        with harmless(call.recorder):
            session = call.recorder.sessions.find(block.connection)
            if session and (name := _inner_savepoint(block)):
                session.apply(SqlStep("release" if is_kept else "rollback_to", name))
            elif session:
                session.apply(SqlStep("commit" if is_kept else "rollback", ""))


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
