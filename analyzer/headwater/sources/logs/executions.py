"""A log in memory: each shape of query once, and a few numbers for each execution."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from headwater.model.problems import Problem
from headwater.sources.cells import moment, text_of, whole_number
from headwater.sources.logs.columns import HIDDEN, succeeded
from headwater.sources.logs.presets import Preset
from headwater.sources.records import Fault, Values
from headwater.sql import autocommit_set_by, shape, without_literals

NO_TIME = 0
NO_ID = 0  # of a session or a transaction
FAILURE = "\0"  # stands for the shape of any failed statement that may have aborted a transaction

_ABORTING_DIALECTS = ("postgres", "redshift", "duckdb", "bigquery")
_NO_TRANSACTION = (None, "", 0, "0", -1, "-1")
_SHORT = 50  # characters of a query, below which it may be blank or set autocommit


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
    """Executions, as columns. Queries and users are numbered in the order of their first use."""

    def __init__(self, time_format: str | None) -> None:
        self.queries: dict[Query, int] = {}
        self.samples: list[Sample] = []
        self.users: dict[str | None, int] = {}
        self.query, self.user = array("i"), array("i")
        self.time, self.calls = array("q"), array("q")
        self.session, self.transaction = array("q"), array("q")
        self.failed = 0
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

    def grouped(self, ids: npt.NDArray[np.int64], chosen: npt.NDArray[np.bool_]) -> Iterator[list[int]]:
        """The chosen rows of each session or transaction, in the order in which they ran."""
        rows, time = np.flatnonzero(chosen), np.asarray(self.time)
        known = time[time != NO_TIME]
        if len(known) and known[0] > known[-1]:  # the log has its newest first, which settles ties in time
            rows = rows[::-1]
        is_timed = ~np.isin(ids[rows], ids[rows][time[rows] == NO_TIME])
        rows = rows[np.lexsort((time[rows] * is_timed, ids[rows]))]
        for _, group in groupby(zip(ids[rows].tolist(), rows.tolist(), strict=True), lambda pair: pair[0]):
            yield [row for _, row in group]

    def _add(self, values: Sequence[Any], preset: Preset, dialect: str | None, file: str, line: int) -> None:
        """This runs for every row, so whatever repeats from row to row is looked up, not worked out."""
        sql, time, user, calls, id, session, script, transaction, kind = values[:9]
        try:
            place = _place(*values[8:])
        except TypeError:  # a struct, which cannot be looked up
            place = _place(*map(text_of, values[8:]))
        if place is None:
            self.failed += 1
            if dialect not in _ABORTING_DIALECTS or not (session or script or transaction):
                return
            sql, count, place = "", 0, (None, None, None)
        else:
            sql = sql if isinstance(sql, str) and len(sql) > _SHORT else _short(sql)
            sql = preset.query(sql.rstrip("\0"))
            count = 1 if calls is None else whole_number(calls, "calls") or 1
        # Exports may overlap. But where there are calls, an id names a shape and not an execution.
        if id and count and calls is None:
            key = hash(f"{id} {time}")
            if key in self._ids:
                return
            self._ids.add(key)
        if kind == "SCRIPT":
            self._scripts[hash(str(id))] = len(self.query)
        if (script := script and text_of(script)) and count:
            self._parents.add(hash(script))
        query = (shape(sql, dialect) if count else FAILURE, dialect, *place)
        number = self.queries.get(query)  # type: ignore[call-overload]
        if number is None:
            number = self.queries[Query(*query)] = len(self.samples)
            self.samples.append(Sample(without_literals(sql, dialect), file, line))
        self.query.append(number)
        self.user.append(self.users.setdefault(text_of(user), len(self.users)))
        self.time.append(self._time(time, file, line))
        self.session.append(_hashed(text_of(session) or script))
        self.transaction.append(NO_ID if transaction in _NO_TRANSACTION else _hashed(text_of(transaction)))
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


def _hashed(id: str | None) -> int:
    """A spreadsheet rounds long ids to 1.2E+15, which would make one of many."""
    return hash(id) if id and "E+" not in id else NO_ID


def _short(sql: Any) -> str:
    """Raises ValueError if it is no query. A 0 or a 1 for autocommit would be lost with the literals."""
    if not isinstance(sql, str | None):
        raise ValueError("its query is not text")
    if str(sql).strip().lower() in HIDDEN:
        raise ValueError("its query is hidden, perhaps from the role that exported it")
    if sql is None or text_of(sql) is None:
        raise ValueError("its query is empty")
    autocommits = autocommit_set_by(sql)
    return sql if autocommits is None else f"SET autocommit = {'ON' if autocommits else 'OFF'}"
