"""Observes the connections and cursors of any DB-API driver. One that we know better refines `Driver`."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from types import ModuleType
from typing import Any

from headwater import platforms
from headwater.emit.observations import UnseenWork
from headwater.emit.observers.callers import caller_in, hide_our_frames
from headwater.emit.observers.calls import ObservedCall, after, around, call_observed, harmless, observed_by
from headwater.emit.observers.patches import AnyFunction, wrap
from headwater.emit.observers.sessions import DriverSession, RepeatedStatement, reference_to
from headwater.emit.observers.statements import DatabaseAddress
from headwater.emit.recorder import Recorder
from headwater.emit.timeouts import is_muted

_SQL_ARGUMENTS = ("query", "sql", "operation", "command", "statement", "stmt")
# Each statement stands at once, even on a connection that says otherwise.
_WITHOUT_TRANSACTIONS = {"athena", "bigquery", "clickhouse", "databricks", "hive", "presto", "spark", "trino"}
_MOST_CURSORS = 10_000

_drivers: dict[type, "Driver"] = {}  # by the type of their connections


def observe(
    recorder: Recorder, connection: object, address: DatabaseAddress, path: str | None = None
) -> bool:
    """Record what is done on a connection from now on. False if it is not one that can be observed."""
    kind = type(connection)
    if kind not in _drivers and not describes_itself(connection):
        if not callable(getattr(kind, "cursor", None)):
            return False
        _ANY_DRIVER.install(kind)
    recorder.sessions.open(connection, address, path)
    return True


def describes_itself(connection: object) -> bool:
    """Whether its observer can ask it where it leads."""
    return any(
        type(_drivers[kind]).meet is not Driver.meet for kind in type(connection).__mro__ if kind in _drivers
    )


@dataclass(frozen=True, slots=True)
class _Latest:
    """The statement that a driver's method ran last."""

    session: DriverSession
    loop: RepeatedStatement
    cursor: Callable[[], object]  # a weak reference
    through: AnyFunction | None  # calls the method as if from the same line


class Driver:
    """What differs between drivers. Its methods take a connection or, where they say so, a cursor."""

    hides_inner_calls = False  # it may be built on another driver, whose statements are then not the task's
    warns = False  # running a statement may give a warning, which names the caller's line

    def install(self, connection_type: type, *cursor_types: type) -> None:
        _drivers[connection_type] = self
        for kind in (connection_type, *cursor_types):
            self.observe_statements(kind)
        for name in ("commit", "tpc_commit"):
            around(connection_type, name, partial(self._ending, lambda session, _: session.commit()))
        for name in ("rollback", "tpc_rollback"):
            around(connection_type, name, self.rolling_back)
        for name in ("__exit__", "__aexit__"):
            around(connection_type, name, partial(self._ending, self.leave_block))
        around(connection_type, "close", self._closing)

    def observe_statements(self, kind: type) -> None:
        for name in ("execute", "executemany", "executescript"):
            wrap(kind, name, self._with_quick_repeats)
        after(kind, "callproc", self._called)

    def connection_of(self, cursor: Any) -> Any:
        """A connection that runs statements itself is its own cursor."""
        return getattr(cursor, "connection", cursor)

    def meet(self, recorder: Recorder, connection: Any) -> DriverSession | None:
        """Start a session for a connection that nothing has named, if it can tell where it leads."""
        return None

    def text_of(self, query: Any, cursor: Any) -> str | None:
        return query.decode(errors="replace") if isinstance(query, bytes) else None

    def in_transaction(self, connection: Any, session: DriverSession) -> bool:
        raise NotImplementedError

    def after_error(self, connection: Any, session: DriverSession) -> None:
        """A statement has failed, which may have cost its transaction."""
        session.is_aborted |= self.is_aborted(connection)

    def is_aborted(self, connection: Any) -> bool:
        return False

    def call_of(self, procedure: str) -> str:
        return f"CALL {procedure}()"

    def session_of(self, recorder: Recorder, cursor: Any) -> DriverSession | None:
        connection = self.connection_of(cursor)
        if (session := recorder.sessions.find(connection)) or recorder.sessions.has_met(connection):
            return session
        with harmless(recorder):
            return self.meet(recorder, connection)
        return None

    def record(
        self, session: DriverSession, cursor: Any, query: Any, rows: Any, file: str | None = None
    ) -> None:
        """A statement has succeeded."""
        sql = query if isinstance(query, str) else self.text_of(query, cursor)
        if sql is None:
            raise TypeError(f"a statement is of the type {type(query).__name__}, which is not understood")
        in_transaction = self.in_transaction(self.connection_of(cursor), session)
        session.ran(sql, rows if type(rows) is int else -1, in_transaction, file)

    def rows_of(self, cursor: Any, result: Any) -> Any:
        return getattr(cursor, "rowcount", -1)

    def after_failed_commit(self, connection: Any, session: DriverSession) -> None:
        session.rollback()

    def ignores_commits(self, connection: Any) -> bool:
        """Whether its methods that end a transaction do nothing."""
        return False

    def before_close(self, connection: Any, session: DriverSession) -> None:
        """The last chance to ask the connection anything."""

    def leave_block(self, session: DriverSession, has_failed: bool) -> None:
        """`with connection:` commits unless it is left by an exception."""
        (session.rollback if has_failed else session.commit)()

    @contextmanager
    def running(self, call: ObservedCall) -> Iterator[None]:
        """Observes a method that runs the statement in its first argument."""
        cursor, query = call.args[0], call.argument(1, *_SQL_ARGUMENTS)
        session = self.session_of(call.recorder, cursor)
        if not session or session.running is query:
            yield
            return
        # The rows of an `executemany` may come from a generator of the task's, which reads them elsewhere.
        token = is_muted.set(self.hides_inner_calls and not hasattr(call.argument(2), "__next__"))
        session.running = query
        try:
            yield
        except BaseException:
            self._failed(cursor)
            raise
        finally:
            session.running = None
            is_muted.reset(token)
        with harmless(call.recorder):
            self.record(session, cursor, query, self.rows_of(cursor, call.result))

    def rolling_back(self, call: ObservedCall) -> AbstractContextManager[None]:
        return self._ending(lambda session, _: session.rollback(), call)

    def _with_quick_repeats(self, original: AnyFunction) -> AnyFunction:
        """An INSERT into a local database takes 25 µs, so each operation on a loop's repeats counts."""
        if self.hides_inner_calls or inspect.iscoroutinefunction(original):
            return observed_by(self.running, original)
        latest: _Latest | None = None

        def observed(*args: Any, **kwargs: Any) -> Any:
            nonlocal latest
            try:
                if latest is not None and len(args) > 1:
                    loop, cursor, sql = latest.loop, args[0], args[1]
                    is_same = sql is loop.sql and sql is not None
                    is_alike = is_same or (
                        type(sql) is str and (loop.low <= sql < loop.high or sql == loop.sql)
                    )
                    if is_alike and (latest.cursor() is cursor or self._shares_connection(cursor, latest)):
                        try:
                            result = (latest.through or original)(*args, **kwargs)
                        except BaseException:
                            self._failed(cursor)
                            raise
                        loop.rows += (cursor if result is None else result).rowcount
                        if not is_same:
                            loop.texts.append(sql)
                            if len(loop.texts) >= loop.batch:
                                latest.session.count_repeats()
                        return result
                caller = caller_in(sys._getframe().f_back)
                result = call_observed(self.running, caller, original, args, kwargs)
            except BaseException as error:
                hide_our_frames(error)
                raise
            recorder = Recorder.active()
            session = recorder and recorder.sessions.find(self.connection_of(args[0]))
            if session and session.loop:
                through = (lambda *args, **kwargs: caller(original, args, kwargs)) if self.warns else None
                latest = _Latest(session, session.loop, reference_to(args[0]) or (lambda: None), through)
            return result

        return observed

    def _shares_connection(self, cursor: Any, latest: _Latest) -> bool:
        """Some programs make a cursor for each row."""
        known = latest.session.connection
        return known is not None and known() is self.connection_of(cursor)

    def _failed(self, cursor: Any) -> None:
        if recorder := Recorder.current:
            with harmless(recorder):
                if session := self.session_of(recorder, cursor):
                    self.after_error(self.connection_of(cursor), session)

    def _called(self, call: ObservedCall) -> None:
        if session := self.session_of(call.recorder, call.args[0]):
            self.record(session, call.args[0], self.call_of(str(call.argument(1, "procname"))), -1)

    @contextmanager
    def _ending(self, end: Callable[[DriverSession, bool], None], call: ObservedCall) -> Iterator[None]:
        """Observes a method that ends a transaction. If it fails, nothing has been committed."""
        connection = call.args[0]
        if not (session := call.recorder.sessions.find(connection)) or self.ignores_commits(connection):
            yield
            return
        with harmless(call.recorder):
            session.is_aborted |= self.is_aborted(connection)
        try:
            yield
        except BaseException:
            with harmless(call.recorder):
                self.after_failed_commit(connection, session)
            raise
        with harmless(call.recorder):
            end(session, call.argument(1) is not None)

    @contextmanager
    def _closing(self, call: ObservedCall) -> Iterator[None]:
        with harmless(call.recorder):
            if session := call.recorder.sessions.find(call.args[0]):
                self.before_close(call.args[0], session)
        yield
        with harmless(call.recorder):
            call.recorder.sessions.close(call.args[0])


class _AnyDriver(Driver):
    """Knows only the standard, and the usual ways to tell whether each statement is committed."""

    hides_inner_calls = True

    def __init__(self) -> None:
        self._sessions: dict[int, DriverSession | None] = {}  # by the id of a cursor, which need not name it

    def install(self, connection_type: type, *cursor_types: type) -> None:
        super().install(connection_type)
        after(connection_type, "cursor", self._made_cursor, whole=True)
        for name in ("begin", "start_transaction"):
            after(connection_type, name, self._began)
        if callable(getattr(connection_type, "autocommit", None)):
            after(connection_type, "autocommit", self._set_autocommit)

    def session_of(self, recorder: Recorder, cursor: Any) -> DriverSession | None:
        find = recorder.sessions.find
        return find(cursor) or self._sessions.get(id(cursor)) or find(getattr(cursor, "connection", None))

    def connection_of(self, cursor: Any) -> Any:
        session = self._sessions.get(id(cursor))
        return session.connection() if session and session.connection else super().connection_of(cursor)

    def in_transaction(self, connection: Any, session: DriverSession) -> bool:
        dialect = session.address.connection.dialect
        if dialect in _WITHOUT_TRANSACTIONS:
            return False
        stated = getattr(connection, "get_autocommit", lambda: getattr(connection, "autocommit", None))()
        if isinstance(stated, bool | int):
            session.autocommits = bool(stated)
        if session.autocommits is None:
            return dialect not in ("duckdb", "snowflake")  # whose default is against the standard
        return not session.autocommits

    def _made_cursor(self, call: ObservedCall) -> None:
        session = call.recorder.sessions.find(call.args[0])
        if len(self._sessions) >= _MOST_CURSORS:
            del self._sessions[next(iter(self._sessions))]
        self._sessions[id(call.result)] = session
        self._observe_cursors(type(call.result))
        if session and not hasattr(type(call.result), "execute"):
            what = f"the driver {type(call.result).__module__}"
            call.recorder.note(UnseenWork.on(what, session.address.connection))

    def _observe_cursors(self, kind: type) -> None:
        """pyodbc's can end their connection's transaction, and do so as they leave a `with`."""
        self.observe_statements(kind)
        after(kind, "commit", partial(self._ended_by_cursor, DriverSession.commit))
        after(kind, "rollback", partial(self._ended_by_cursor, DriverSession.rollback))
        if kind.__module__ == "pyodbc":
            after(kind, "__exit__", partial(self._ended_by_cursor, DriverSession.commit))

    def _ended_by_cursor(self, end: Callable[[DriverSession], None], call: ObservedCall) -> None:
        """The first argument of `__exit__` is the type of an error."""
        if call.argument(1) is None and (session := self.session_of(call.recorder, call.args[0])):
            end(session)

    def _began(self, call: ObservedCall) -> None:
        if session := call.recorder.sessions.find(call.args[0]):
            session.has_begun = True

    def _set_autocommit(self, call: ObservedCall) -> None:
        if session := call.recorder.sessions.find(call.args[0]):
            session.autocommits = bool(call.argument(1, "mode", "value", "status", "on"))


_ANY_DRIVER = _AnyDriver()


def install_by_arguments(platform: str, module: ModuleType) -> None:
    """Observe a driver's connections that no hook or engine has named, by the arguments of its `connect`."""

    def connected(call: ObservedCall) -> None:
        connection = call.result if call.result is not None else call.args[0]
        observe(
            call.recorder, connection, _address_in(call, platform) or DatabaseAddress.unknown(module.__name__)
        )

    connect = vars(module).get("connect")
    if isinstance(connect, type):
        after(connect, "__init__", connected)
    else:
        after(module, "connect", connected)


def _address_in(call: ObservedCall, platform: str) -> DatabaseAddress | None:
    """None unless the arguments of `connect` name a server."""
    if platform == "odbc" and isinstance(text := call.argument(0), str) and "server=" in text.lower():
        return DatabaseAddress(platforms.describe_odbc(text))
    host = call.argument(None, "host", "server", "server_hostname")
    fields = {**call.kwargs, "login": call.kwargs.get("user"), "host": host}
    if platform in ("mysql", "mssql"):  # whose database Airflow calls the schema
        fields["schema"] = call.argument(None, "database", "db")
    return (
        DatabaseAddress(platforms.describe("", platform, fields)) if host or fields.get("account") else None
    )
