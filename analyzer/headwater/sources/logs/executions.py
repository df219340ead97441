"""A log in memory: each shape of query once, and a few numbers for each execution."""

from array import array
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from headwater.model.problems import Problem
from headwater.sources.cells import moment, text_of, whole_number
from headwater.sources.logs.columns import HIDDEN, succeeded
from headwater.sources.logs.presets import Preset
from headwater.sources.records import Fault, Values
from headwater.sql import shape, without_literals

NO_TIME = 0
NO_SESSION = 0


class Query(NamedTuple):
    """One shape, run with one default database and schema."""

    shape: str
    dialect: str | None
    database: str | None
    schema: str | None
    target: str | None  # the table to which BigQuery wrote a SELECT's rows


class Sample(NamedTuple):
    """The first execution of a query, without its literals."""

    sql: str
    file: str
    line: int


class Executions:
    """Successful executions, as columns. Queries and users are numbered in the order of their first use."""

    def __init__(self, time_format: str | None) -> None:
        self.queries: dict[Query, int] = {}
        self.samples: list[Sample] = []
        self.users: dict[str | None, int] = {}
        self.query, self.user = array("i"), array("i")
        self.time, self.session, self.calls = array("q"), array("q"), array("q")
        self.failed = self.blank = 0
        self.saved = 0  # when its latest file was written
        self.time_problem: Problem | None = None
        self._time_format = time_format
        self._ids: set[int] = set()  # hashed, as sessions are, to keep a long log small
        self._scripts: dict[int, int] = {}  # the place of each of BigQuery's script jobs, by its id
        self._parents: set[int] = set()

    def add(
        self, records: Iterable[Values], preset: Preset, dialect: str | None, file: str, fault: Fault
    ) -> None:
        """Records hold the values of `columns.FIELDS`."""
        for line, values in records:
            try:
                self._add(values, preset, dialect, file, line)
            except (ValueError, OverflowError) as error:
                fault(line, str(error))

    def counts(self) -> "array[int]":
        """How often each execution counts: not at all for a script whose statements are in the log too."""
        if self._scripts:
            for parent in self._scripts.keys() & self._parents:
                self.calls[self._scripts[parent]] = 0
        return self.calls

    def _add(self, values: Sequence[Any], preset: Preset, dialect: str | None, file: str, line: int) -> None:
        """This runs for every row, so whatever repeats from row to row is looked up, not worked out."""
        sql, time, user, calls, id, session, script, kind = values[:8]
        try:
            place = _place(*values[7:])
        except TypeError:  # a struct, which cannot be looked up
            place = _place(*map(text_of, values[7:]))
        if place is None:
            self.failed += 1
            return
        if (not isinstance(sql, str) or len(sql) < 30) and _is_blank(sql):
            self.blank += 1
            return
        sql = preset.query(sql.rstrip("\0"))
        count = 1 if calls is None else whole_number(calls, "calls") or 1
        if id and calls is None:  # exports may overlap; but where there are calls, an id names a shape
            key = hash(f"{id} {time}")
            if key in self._ids:
                return
            self._ids.add(key)
        if kind == "SCRIPT":
            self._scripts[hash(str(id))] = len(self.query)
        if script := script and text_of(script):
            self._parents.add(hash(script))
        query = (shape(sql, dialect), dialect, *place)
        number = self.queries.get(query)  # type: ignore[call-overload]
        if number is None:
            number = self.queries[Query(*query)] = len(self.samples)
            self.samples.append(Sample(without_literals(sql, dialect), file, line))
        session = text_of(session) or script
        self.query.append(number)
        self.user.append(self.users.setdefault(text_of(user), len(self.users)))
        self.time.append(self._time(time, file, line))
        # A spreadsheet rounds long ids to 1.2E+15, which would make one session of many.
        self.session.append(hash(session) if session and "E+" not in session else NO_SESSION)
        self.calls.append(count)

    def _time(self, value: Any, file: str, line: int) -> int:
        try:
            return moment(value, self._time_format) or NO_TIME
        except ValueError as error:
            message = f"The query counts, but its time and others like it do not: {error}."
            remedy = 'Give the source a time_format, such as "%d/%m/%Y %H:%M", or export times as ISO 8601.'
            self.time_problem = self.time_problem or Problem("unknown_time", message, remedy, line, file)
            return NO_TIME


@lru_cache(maxsize=4096)
def _place(
    kind: Any, status: Any, error: Any, database: Any, schema: Any, *destination: Any
) -> tuple[str | None, str | None, str | None] | None:
    """A query's default database and schema, and its target; None if it failed."""
    if not succeeded(status, error):
        return None
    # BigQuery names a destination for every job. It is news only for a SELECT into a visible dataset.
    project, dataset, table = map(text_of, destination)
    is_written = table and dataset and not dataset.startswith("_") and text_of(kind) in ("SELECT", None)
    target = ".".join(filter(None, (project, dataset, table))) if is_written else None
    return text_of(database), text_of(schema), target


def _is_blank(sql: Any) -> bool:
    if not isinstance(sql, str | None):
        raise ValueError("its query is not text")
    if str(sql).strip().lower() in HIDDEN:
        raise ValueError("its query is hidden, perhaps from the role that exported it")
    return text_of(sql) is None
