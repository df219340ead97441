"""The statements of each open connection, held back until its transaction has been committed."""

import threading
import weakref
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial

from headwater.emit.observers.forks import ForkJournal
from headwater.emit.observers.statements import DatabaseAddress, StatementLog, StatementShape, StatementShapes
from headwater.model.naming.resolver import Connection
from headwater.sql import Outline
from headwater.sql.text.steps import Effect, RowsInsert, SqlStep, calls_routine, commits_definitions

# The program has had their results, whatever becomes of the transaction.
_OUTLIVING: tuple[Effect, ...] = ("setting", "read", "temporary")
_BATCH = 50_000  # characters of a loop's statements that may wait to be counted
_SECONDS_TO_LOCATE = 3  # in a forked process, which has no deadline of its own


@dataclass(slots=True)
class _Savepoint:
    name: str
    statements: StatementLog = field(default_factory=StatementLog)


@dataclass(slots=True)
class RepeatedStatement:
    """A session's latest statement. Texts that may repeat it are only noted, and are checked in batches."""

    sql: str | None  # None once something else has happened in the session
    insert: RowsInsert | None
    shape: StatementShape
    batch: int  # texts
    low: str = ""  # an INSERT that may differ only in its values sorts from here up to `high`
    high: str = ""
    texts: list[str] = field(default_factory=list)  # of such INSERTs
    rows: int = 0  # of all the repeats; negative where the driver does not say

    def __post_init__(self) -> None:
        if self.insert:
            self.low, self.high = f"{self.insert.head}(", f"{self.insert.head})"

    def is_repeated_by(self, texts: list[str]) -> bool:
        return texts.count(self.sql or "") == len(texts) or bool(self.insert and self.insert.matches(texts))


class DriverSession:
    """An observer tells it what a connection does, after the connection has done it."""

    def __init__(
        self, sessions: "DriverSessions", address: DatabaseAddress, connection: object = None
    ) -> None:
        self.address = address
        self.connection = reference_to(connection)
        self.running: object = None  # a statement, which a driver may pass between its methods
        self.autocommits: bool | None = None  # where the connection has been told so, and cannot be asked
        self.has_begun = False  # a BEGIN is in force
        self.is_aborted = False  # after an error, so that the transaction can only be rolled back
        self._sessions = sessions
        self._setting = ""
        self._temporary_tables: set[str] = set()
        self._savepoints: list[_Savepoint] = []  # the first is the start of the transaction
        self.loop: RepeatedStatement | None = None

    @property
    def has_uncommitted(self) -> bool:
        return bool(self._savepoints)

    def ran(self, sql: str, rows: int = -1, in_transaction: bool = False, file: str | None = None) -> None:
        """A text has run without error. `in_transaction` is the state in which it has left the connection."""
        with self._sessions.lock:
            self.count_repeats()
            if not file and self._count([sql], rows):
                return
            found, insert = self._sessions.shapes.steps_of(sql, self.address.connection.dialect)
            self._end_loop()
            for step in found:
                self.apply(step, rows if len(found) == 1 else -1, file)
            if not (in_transaction or self.has_begun):
                self._end_transaction()
            if len(found) == 1 and not file and (shape := self._shape(found[0], None)):
                # A fork may end at any moment, so nothing waits there.
                batch = 1 if self._sessions.is_in_fork else _BATCH // (len(sql) + 1)
                self.loop = RepeatedStatement(sql, insert, shape, batch)

    def count_repeats(self) -> None:
        """Take in the texts that the loop has noted."""
        with self._sessions.lock:
            if not (loop := self.loop) or not (loop.texts or loop.rows):
                return
            texts, rows, loop.texts, loop.rows = loop.texts, loop.rows, [], 0
            if not self._count(texts, rows):
                in_transaction = self.has_uncommitted
                for sql in texts:  # they fill one table, so the first may have all the rows
                    self.ran(sql, rows, in_transaction)
                    rows = 0

    def _count(self, texts: list[str], rows: int) -> bool:
        """False unless they all repeat the latest statement."""
        if not (self.loop and self.loop.is_repeated_by(texts)):
            return False
        log = self._savepoints[-1].statements if self._savepoints else self._sessions.committed
        log.add(self.loop.shape, rows)
        return True

    def apply(self, step: SqlStep, rows: int = -1, file: str | None = None) -> None:
        with self._sessions.lock:
            self._end_loop()
            match step.kind:
                case "begin":
                    self.has_begun = True
                case "commit":
                    self.commit()
                case "rollback":
                    self.rollback()
                case "savepoint":
                    self._savepoints = [*(self._savepoints or [_Savepoint("")]), _Savepoint(step.text)]
                case "release":
                    self._unwind(self._depth_of(step.text), is_kept=True)
                case "rollback_to":
                    self._unwind(self._depth_of(step.text), is_kept=False)
                    self._savepoints.append(_Savepoint(step.text))
                    self.is_aborted = False
                case _:
                    self._hold(step, rows, file)

    def commit(self) -> None:
        self._end_transaction(is_kept=not self.is_aborted)

    def rollback(self) -> None:
        self._end_transaction(is_kept=False)

    def _hold(self, step: SqlStep, rows: int, file: str | None) -> None:
        if step.kind == "setting" and not (self._setting or self._temporary_tables):
            self._setting = step.text  # it gets a script of its own, so that this holds for no other
        outline = partial(Outline, step.text, self.address.connection.dialect)
        if step.kind == "temporary":
            self._temporary_tables |= outline().temporary
        elif (
            step.kind == "write"
            and self._temporary_tables
            and set() < outline().fills <= self._temporary_tables
        ):
            step = step._replace(kind="temporary")  # its rows reach the task's queries even with no commit
        if shape := self._shape(step, file):
            self._savepoints = self._savepoints or [_Savepoint("")]
            self._savepoints[-1].statements.add(shape, rows)
            if self._sessions.is_in_fork and (certain := self._left_by_rollback(shape)):
                self._sessions.tell_parent([certain])
        if step.kind == "definition" and commits_definitions(self.address.connection.dialect):
            self.commit()

    def _shape(self, step: SqlStep, file: str | None) -> StatementShape | None:
        match step.kind:
            case "setting" | "read" | "temporary" | "definition" | "write" as effect:
                return self._sessions.shapes.first_like(
                    StatementShape(self.address, self._setting, step.text, effect, file)
                )
        return None

    def _depth_of(self, name: str) -> int:
        depths = [depth for depth, each in enumerate(self._savepoints) if each.name == name]
        return depths[-1] if depths else len(self._savepoints)

    def _unwind(self, depth: int, is_kept: bool) -> None:
        """Pass the statements since a savepoint to the one before it or, from the first, to the committed."""
        while len(self._savepoints) > depth:
            statements = self._savepoints.pop().statements
            before = self._savepoints[-1].statements if self._savepoints else self._sessions.committed
            before.take(statements, None if is_kept else self._left_by_rollback)
            if is_kept and not self._savepoints:
                self._sessions.tell_parent(statements)

    def _left_by_rollback(self, shape: StatementShape) -> StatementShape | None:
        """The program has had a query's rows, but what a routine in it wrote is undone."""
        if shape.effect in ("read", "write") and not shape.file and calls_routine(shape.sql):
            return self._sessions.shapes.first_like(replace(shape, effect="read", rolled_back=True))
        return shape if shape.effect in _OUTLIVING else None

    def _end_transaction(self, is_kept: bool = True) -> None:
        with self._sessions.lock:
            self._end_loop()
            self._unwind(0, is_kept)
            self.has_begun = self.is_aborted = False

    def _end_loop(self) -> None:
        self.count_repeats()
        if self.loop:
            self.loop.sql, self.loop.high = None, ""
            self.loop = None


class DriverSessions:
    """Every connection that the task has used, and all that they have committed."""

    def __init__(self, ignores: Callable[[Connection, str | None], bool], journal: ForkJournal) -> None:
        self.lock = threading.RLock()
        self.shapes = StatementShapes()
        self.committed = StatementLog()
        self.watched_ids: set[str] = set()  # of the orchestrator's connections whose statements can be seen
        self.named: dict[tuple[str, str | None], Connection] = {}  # by the names that drivers give them
        self._ignores, self._journal = ignores, journal
        self._open: dict[int, tuple[Callable[[], object] | None, DriverSession | None]] = {}
        self._located: dict[DatabaseAddress, DatabaseAddress] = {}
        self._told: set[StatementShape] = set()  # to the parent, in a fork

    @property
    def is_in_fork(self) -> bool:
        return self._journal.is_in_fork

    def open(
        self, connection: object, address: DatabaseAddress, path: str | None = None
    ) -> DriverSession | None:
        """Start the record of a driver's connection, or name it better. None if its database is ignored."""
        with self.lock:
            if self.has_met(connection):
                session = self.find(connection)
                if session and (address.connection.id or not session.address.connection.namespace):
                    session.address = self._with_id(address)
                return session
            self.close(connection)  # an earlier object at the same place in memory
            session = (
                None
                if self._ignores(address.connection, path)
                else DriverSession(self, self._with_id(address), connection)
            )
            self._open[id(connection)] = reference_to(connection), session
            return session

    def has_met(self, connection: object) -> bool:
        found = self._open.get(id(connection))
        return found is not None and (found[0] is None or found[0]() is connection)

    def find(self, connection: object) -> DriverSession | None:
        found = self._open.get(id(connection))
        return found[1] if found and (found[0] is None or found[0]() is connection) else None

    def close(self, connection: object) -> None:
        if session := self._open.pop(id(connection), (None, None))[1]:
            session.rollback()

    def close_all(self) -> None:
        while self._open:
            if session := self._open.popitem()[1][1]:
                session.rollback()

    def ran_alone(self, address: DatabaseAddress, texts: Iterable[str]) -> None:
        """Statements that have succeeded on a connection of their own, which committed each."""
        session = DriverSession(self, self._with_id(address))
        for text in () if self._ignores(address.connection, None) else texts:
            session.ran(text)
        session.rollback()

    def located(self, address: DatabaseAddress, seconds: float) -> DatabaseAddress:
        if address not in self._located:
            self._located[address] = address.located(seconds)
        return self._located[address]

    def tell_parent(self, shapes: Iterable[StatementShape]) -> None:
        for shape in shapes if self.is_in_fork else ():
            if shape not in self._told:
                self._told.add(shape)
                self._journal.tell(replace(shape, address=self.located(shape.address, _SECONDS_TO_LOCATE)))

    def add_from_fork(self, shape: StatementShape) -> None:
        self.watched_ids.add(shape.address.connection.id)
        if known := self.shapes.first_like(shape):
            self.committed.add(known, -1)

    def _with_id(self, address: DatabaseAddress) -> DatabaseAddress:
        """A program may open one of the orchestrator's databases by its host or its path."""
        given = address.connection
        if not given.id and (known := self.named.get((given.namespace, given.database))):
            is_same_name = known.namespace == given.namespace
            address = replace(address, connection=replace(given, id=known.id) if is_same_name else known)
        self.watched_ids.add(address.connection.id)
        return address


def reference_to(connection: object) -> Callable[[], object] | None:
    """Holding a connection would keep it open. With no weak reference, only its place in memory tells it."""
    try:
        return weakref.ref(connection)
    except TypeError:
        return None
