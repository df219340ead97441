"""The statements of a task, kept in bounded memory however often its loops repeat them."""

import logging
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from headwater import sql
from headwater.emit.timeouts import in_thread
from headwater.model.naming.resolver import Connection
from headwater.sql.text.steps import Effect, RowsInsert, SqlStep, steps

_LONGEST_LOG = 10_000  # statements, not counting repeats
_MOST_HELD = 20_000_000  # characters of statements
_BULKY = 100_000  # characters: a longer statement is mostly data, and is held without its literals
_MOST_REMEMBERED = 256  # texts whose steps are at hand

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class DatabaseAddress:
    """Where statements run."""

    connection: Connection  # its id is empty unless the orchestrator knows it
    login: str = ""  # whatever else decides its default schema
    in_memory: bool = False
    connect: Callable[[], Any] | None = field(default=None, compare=False)  # opens a DB-API connection

    @classmethod
    def unknown(cls, driver: str) -> "DatabaseAddress":
        """Statements that run there name no dataset, and so count as work that was not seen."""
        return cls(Connection("", ""), f"SQL sent through {driver} to an unknown database")

    def located(self, seconds: float) -> "DatabaseAddress":
        """A role or a database can set PostgreSQL's search path, and only the server knows."""
        stated = self.connection
        if not self.connect or stated.dialect not in ("postgres", "redshift"):
            return replace(self, connect=None)
        try:
            database, schema = in_thread(partial(_current_place, self.connect), seconds)
        except Exception as error:
            log.warning(
                "Headwater takes %r as the default schema, since asking failed: %r", stated.schema, error
            )
            return replace(self, connect=None)
        found = replace(stated, database=database, schema=schema or stated.schema)
        return replace(self, connection=found, connect=None)


def _current_place(connect: Callable[[], Any]) -> tuple[str, str | None]:
    with closing(connect()) as connection, closing(connection.cursor()) as cursor:
        cursor.execute("SELECT current_database(), current_schema()")
        row = cursor.fetchone()
    database, schema = row.values() if isinstance(row, dict) else row
    if not isinstance(database, str):
        raise TypeError("the answer is no name of a database")
    return database, schema


@dataclass(eq=False, slots=True)
class StatementShape:
    """Stands for all the statements in one place that differ only in their values."""

    address: DatabaseAddress
    setting: str  # the first USE or SET search_path of its session
    sql: str  # of the first of them
    effect: Effect
    file: str | None = None  # that a COPY streamed
    rolled_back: bool = False  # of a query that calls a routine, which has then written nothing


class StatementShapes:
    """Works out what a text does once, and gives one object for all statements of one shape."""

    def __init__(self) -> None:
        self.is_cut = False
        self._steps: dict[tuple[str, str | None], tuple[list[SqlStep], RowsInsert | None]] = {}
        self._shapes: dict[tuple[object, ...], StatementShape] = {}
        self._held = 0

    def steps_of(self, text: str, dialect: str | None) -> tuple[list[SqlStep], RowsInsert | None]:
        if found := self._steps.get((text, dialect)):
            return found
        insert = RowsInsert.of(text)
        found = [_shortened(step, dialect) for step in steps(insert.sql if insert else text, dialect)], insert
        if len(self._steps) >= _MOST_REMEMBERED:
            self._steps.clear()
        if len(text) * _MOST_REMEMBERED < _MOST_HELD:
            self._steps[text, dialect] = found
        return found

    def first_like(self, shape: StatementShape) -> StatementShape | None:
        """None once too many different statements have run."""
        text = sql.shape(shape.sql, shape.address.connection.dialect)
        key = shape.address, shape.setting, text, shape.file, shape.rolled_back
        if key not in self._shapes:
            if len(self._shapes) >= _LONGEST_LOG or self._held > _MOST_HELD:
                self.is_cut = True
                return None
            self._shapes[key] = shape
            self._held += len(shape.sql)
        return self._shapes[key]


def _shortened(step: SqlStep, dialect: str | None) -> SqlStep:
    return step._replace(text=sql.without_literals(step.text, dialect)) if len(step.text) > _BULKY else step


class StatementLog:
    """Statements in order. A loop leaves its first round and its last, which is all that lineage can tell."""

    def __init__(self) -> None:
        self.rows: dict[StatementShape, int] = {}  # in all its repeats; negative where a driver has not said
        self.is_cut = False
        self._kept: list[StatementShape] = []
        # Those that have run again since the last that was kept, in the order of their last repeats.
        self._repeated: dict[StatementShape, None] = {}
        self._pairs: set[tuple[StatementShape | None, StatementShape]] = set()
        self._last: StatementShape | None = None

    def __iter__(self) -> Iterator[StatementShape]:
        return iter([*self._kept, *self._repeated])

    def add(self, shape: StatementShape, rows: int) -> None:
        before = self.rows.get(shape, 0)
        self.rows[shape] = before + rows if rows >= 0 and before >= 0 else -1
        if shape is self._last:
            return
        pair, self._last = (self._last, shape), shape
        if pair in self._pairs:
            self._repeated.pop(shape, None)
            self._repeated[shape] = None
        elif len(self._kept) < _LONGEST_LOG:
            self._pairs.add(pair)
            self._kept += [*self._repeated, shape]
            self._repeated.clear()
        else:
            self.is_cut = True

    def take(
        self, other: "StatementLog", remains: Callable[[StatementShape], StatementShape | None] | None = None
    ) -> None:
        """Append another log, or just what `remains` of each of its statements."""
        counts = dict(other.rows)
        for shape in other:
            if kept := (remains(shape) if remains else shape):
                self.add(kept, counts.pop(shape, 0))
        self.is_cut |= other.is_cut
