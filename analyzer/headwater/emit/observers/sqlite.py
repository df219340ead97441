"""Observes sqlite3."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import ModuleType
from typing import Any

from headwater import platforms
from headwater.emit.observations import UnseenWork
from headwater.emit.observers.calls import ObservedCall, after, around, harmless
from headwater.emit.observers.dbapi import Driver
from headwater.emit.observers.sessions import DriverSession
from headwater.emit.observers.statements import DatabaseAddress
from headwater.emit.recorder import Recorder


def open_file(recorder: Recorder, connection: object, platform: str, path: str) -> DriverSession | None:
    """Start the session of a new connection to a database in a file, or in memory."""
    recorder.sessions.close(connection)
    address = DatabaseAddress(platforms.describe_file(platform, path), in_memory=platforms.is_in_memory(path))
    return recorder.sessions.open(connection, address, path)


class _Sqlite(Driver):
    warns = True  # of its adapters for dates, from Python 3.12 on

    def __init__(self, module: ModuleType) -> None:
        self._module = module

    def meet(self, recorder: Recorder, connection: Any) -> DriverSession | None:
        """Only for one that was opened before the task started: Python's audit events tell of the others."""
        try:
            cursor = self._module.Cursor(connection)  # with no row factory of the task's
            path = cursor.execute("PRAGMA database_list").fetchone()[2]
        except self._module.Error:  # it is closed, or another thread's: the task is about to be told so
            return None
        return open_file(recorder, connection, "sqlite", path if isinstance(path, str) else path.decode())

    def rows_of(self, cursor: Any, result: Any) -> Any:
        return getattr(result, "rowcount", -1)

    def in_transaction(self, connection: Any, session: DriverSession) -> bool:
        return bool(connection.in_transaction)

    def after_error(self, connection: Any, session: DriverSession) -> None:
        try:
            if not connection.in_transaction:
                session.rollback()
        except self._module.Error:  # it is closed
            session.rollback()

    def ignores_commits(self, connection: Any) -> bool:
        with suppress(self._module.Error):  # it is closed, or another thread's
            return getattr(connection, "autocommit", None) is True
        return False

    @contextmanager
    def running_script(self, call: ObservedCall) -> Iterator[None]:
        """A script commits before it starts, unless Python 3.12's `autocommit` is in use."""
        with harmless(call.recorder), suppress(self._module.Error):
            connection = self.connection_of(call.args[0])
            session = call.recorder.sessions.find(connection)
            if session and not isinstance(getattr(connection, "autocommit", None), bool):
                session.commit()
        with self.running(call):
            yield

    def observe_statements(self, kind: type) -> None:
        around(kind, "executescript", self.running_script)
        super().observe_statements(kind)

    def before_close(self, connection: Any, session: DriverSession) -> None:
        """Setting `autocommit` or `isolation_level` commits, and calls no method."""
        with suppress(self._module.Error):  # it is another thread's
            if not connection.in_transaction:
                session.commit()

    def after_failed_commit(self, connection: Any, session: DriverSession) -> None:
        self.after_error(connection, session)  # if the file was only locked, the commit can be tried again


def install(module: ModuleType) -> None:
    _Sqlite(module).install(module.Connection, module.Cursor)
    after(module.Connection, "backup", lambda call: call.recorder.note(UnseenWork("SQLite's backup")))
