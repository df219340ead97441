"""The query history of each warehouse: how it is known, and what must be undone in its rows."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from headwater.sources.cells import text_of, whole_number
from headwater.sources.logs.columns import COPY_JOB, FIELDS, HIDDEN, LOAD_JOB
from headwater.sources.records import Fault, Values, plain
from headwater.sql import with_constants, with_rows_apart

_QUERY, _TIME, _USER, _ID, _SESSION, _TRANSACTION, _TYPE, _STATUS = map(
    list(FIELDS).index, ("query", "time", "user", "id", "session", "transaction", "type", "status")
)
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_NEAR_LIMIT = 40  # bytes. A cut falls between characters, and an export drops the blanks before it
_PIECE_WIDTHS = 200, 4000  # of Redshift's STL and SVL views, and of its SYS views
_REDSHIFT_UPKEEP = re.compile(r"padb_fetch_sample:|Undoing \d+ transactions|Small table |COPY ANALYZE ")

Rows = Iterable[Values]


@dataclass(frozen=True)
class Preset:
    dialect: str | None = None
    signs: tuple[set[str], ...] = ()  # sets of columns, any of which tells it
    fields: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # new ones follow those of FIELDS
    restore: Callable[[Rows, str, Fault], Rows] = lambda rows, file, fault: rows  # to one row for each query
    cut_at: int | None = None  # the length at which the warehouse cuts a query short
    escapes_line_breaks: bool = False

    def query(self, sql: str) -> str:
        """As it was sent. Raises ValueError if it was cut short: what is left may name another table."""
        if self.cut_at and self.cut_at // 4 <= len(sql) <= self.cut_at:
            text = sql.rstrip()
            is_full = any(0 <= self.cut_at - len(each) < _NEAR_LIMIT for each in (text, text.encode()))
            if is_full and not text.endswith(";"):
                raise ValueError(f"the database cut its query short, at {self.cut_at:,} characters")
        if self.escapes_line_breaks and "\n" not in sql:
            return _ESCAPE.sub(lambda found: _ESCAPED.get(found[1], found[0]), sql)
        return sql


def _postgres(rows: Rows, file: str, fault: Fault) -> Iterator[Values]:
    for line, (sql, *others) in rows:
        yield line, (with_constants(sql) if isinstance(sql, str) else sql, *others)


def _bigquery(rows: Rows, file: str, fault: Fault) -> Iterator[Values]:
    """A job that loads, copies or extracts has no query. Its tables are all that is known of it."""
    for line, (*values, job_type, referenced) in rows:
        if job_type in (LOAD_JOB, COPY_JOB, "EXTRACT") and not text_of(values[_QUERY]):
            selects = [f"SELECT * FROM `{table}`" for table in _tables(referenced)]
            if job_type == "EXTRACT" and not selects:
                continue
            values[_QUERY] = " UNION ALL ".join(selects) or job_type
            values[_TYPE] = values[_SESSION] = None
        yield line, values


def _tables(listed: Any) -> list[str]:
    try:
        tables = json.loads(listed) if isinstance(listed, str) else listed or []
        return [".".join(each[part] for part in ("project_id", "dataset_id", "table_id")) for each in tables]
    except (ValueError, LookupError, TypeError):
        return []


def _databricks(rows: Rows, file: str, fault: Fault) -> Iterator[Values]:
    """A statement is empty where the workspace has customer-managed keys. Drivers' calls are no SQL."""
    for line, (sql, *others) in rows:
        if not str(sql).startswith("Listing "):
            yield line, (sql if text_of(sql) else HIDDEN[0], *others)


def _redshift(rows: Rows, file: str, fault: Fault) -> Iterator[Values]:
    """A long query comes in numbered pieces."""
    whole: dict[Any, Values] = {}
    pieces: dict[Any, dict[int, str]] = defaultdict(dict)
    for line, (*values, sequence) in rows:
        if values[_ID] == values[_QUERY]:  # `query` is an id only in the STL views
            values[_ID] = None
        if text_of(values[_USER]) in ("1", "rdsdb") or _REDSHIFT_UPKEEP.match(str(values[_QUERY])):
            continue
        if not text_of(sequence):
            yield line, values
            continue
        query = text_of(values[_ID]) or (values[_SESSION], values[_TRANSACTION], values[_TIME])
        whole.setdefault(query, (line, values))
        number, text = whole_number(sequence, "sequence") or 0, str(values[_QUERY] or "")
        if pieces[query].setdefault(number, text) != text:
            fault(line, "its query cannot be told from another. Export query_id, or pid and endtime, too")
    for query, (line, (_, *others)) in whole.items():
        if max(pieces[query]) - min(*pieces[query], 0) >= len(pieces[query]):
            fault(line, "a piece of its query is missing")
        else:
            yield line, (_joined([text for _, text in sorted(pieces[query].items())]), *others)


def _joined(pieces: list[str]) -> str:
    """Pieces have a fixed width, so one that falls a little short ended in blanks, which clients drop."""

    def was_trimmed(piece: str) -> bool:
        return any(0.75 * width <= len(piece.encode()) < width for width in _PIECE_WIDTHS)

    return "".join(each + " " * was_trimmed(each) for each in pieces).rstrip() + ";"


def _clickhouse(rows: Rows, file: str, fault: Fault) -> Iterator[Values]:
    """Each query has a row for its start too, and for each server that did a part of it."""
    for line, (*values, is_initial) in rows:
        status = str(values[_STATUS])
        if status not in ("QueryStart", "1") and str(is_initial).lower() not in ("0", "false"):
            values[_STATUS] = (
                "QueryFinish" if status == "2" else "failed" if status.isdigit() else values[_STATUS]
            )
            sql = str(values[_QUERY] or "")
            if ".tsv" in file.lower():
                sql = _ESCAPE.sub(lambda found: _ESCAPED.get(found[1], found[1]), sql)
            values[_QUERY] = with_rows_apart(sql)
            yield line, values


PRESETS = {
    "databricks": Preset(
        "databricks",
        ({"statement_text", "executed_by"}, {"statement_text", "execution_status"}),
        restore=_databricks,
    ),
    "redshift": Preset(
        "redshift",
        (
            {"querytxt"},
            {"text", "sequence"},
            {"query_text", "result_cache_hit"},
            {"query_text", "query_label"},
        ),
        {
            "query": ("text", "query_text", "querytxt", "query_txt", *FIELDS["query"]),
            "id": ("query_id", "query"),
            "session": ("session_id", "pid"),
            "error": ("aborted", *FIELDS["error"]),
            "sequence": ("sequence",),
        },
        _redshift,
        cut_at=4000,
        escapes_line_breaks=True,
    ),
    "snowflake": Preset(
        "snowflake", ({"query_text", "execution_status"}, {"query_text", "warehouse_name"}), cut_at=100_000
    ),
    "bigquery": Preset(
        "bigquery",
        ({"user_email", "job_id"}, {"user_email", "creation_time"}, {"job_id", "job_type"}),
        {"job_type": ("job_type",), "referenced": ("referenced_tables",)},
        _bigquery,
    ),
    "clickhouse": Preset(
        "clickhouse",
        ({"query", "current_database"}, {"query", "query_duration_ms"}, {"query", "exception_code"}),
        {
            "time": ("event_time_microseconds", *FIELDS["time"]),
            "status": ("type", *FIELDS["status"]),
            "error": ("exception_code", *FIELDS["error"]),
            "database": (),
            "schema": ("current_database", "database"),
            "is_initial": ("is_initial_query",),
        },
        _clickhouse,
        cut_at=100_000,
    ),
    "pg_stat_statements": Preset("postgres", ({"query", "calls"},), restore=_postgres),
}
QUERY_COLUMNS = (*FIELDS["query"], "querytxt", "sequence", "job_type")  # a log's header has one of these


def preset_of(columns: set[str], dialect: str | None) -> Preset | None:
    """By the columns, else by the dialect. A preset of another dialect than the given one never fits."""
    fitting = [each for each in PRESETS.values() if dialect in (None, each.dialect)]
    told = (each for each in fitting if any(set(map(plain, sign)) <= columns for sign in each.signs))
    return next(told, PRESETS.get(dialect or ""))
