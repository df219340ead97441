"""Streams chosen columns of an exported table: CSV, JSON Lines, a JSON array or Parquet.

Columns are found by name, whatever its letter case or punctuation; `a.b` is a field of the struct `a`.
"""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice, repeat
from operator import itemgetter
from pathlib import Path
from typing import IO, Any, NamedTuple

from pydantic_core import from_json

from headwater.model.problems import Problem
from headwater.sources.json_values import json_values
from headwater.sources.paths import HEAD, MAX_WHOLE, UNREADABLE, open_text, text_head

JSON_SUFFIXES = tuple(each + packed for each in (".json", ".jsonl", ".ndjson") for packed in ("", ".gz"))
SUFFIXES = (".parquet", ".csv", ".tsv", ".csv.gz", ".tsv.gz", *JSON_SUFFIXES)
MAX_LINE = 50_000_000  # characters
_BLOCK = 1 << 16
_TITLE_LINES = 20
_DECORATION = re.compile(r"[-+=\s]*|\(\d+ rows?\b.*\)")  # a blank row, or a SQL client's rule or count

Fields = Mapping[str, Sequence[str]]  # for each value wanted, its column's possible names, best first
Values = tuple[int, Sequence[Any]]  # a line or row number, and the values in the order of the fields
Fault = Callable[[int, str], None]  # told of a record that cannot be used, with its line and the cause


class Faults:
    """Collects a source's unusable records: the first few one by one, and a count of the rest."""

    _SHOWN = 10

    def __init__(self) -> None:
        self._first: list[Problem] = []
        self._count = 0

    def add(self, file: str, line: int, cause: str) -> None:
        self._count += 1
        if self._count <= self._SHOWN:
            self._first.append(_bad_record(f"A record was left out: {cause}.", file, line))

    def problems(self) -> tuple[Problem, ...]:
        if (more := self._count - self._SHOWN) > 0:
            return *self._first, _bad_record(f"{more:,} more records were left out.", self._first[-1].file)
        return tuple(self._first)


class _Nested(NamedTuple):
    """A value that is wanted from inside a struct."""

    at: int  # among the fields
    column: Any  # the struct's place in a row, or its key in an object
    struct: str
    name: str


class _Header(NamedTuple):
    line: int
    separator: str
    names: list[str]
    is_spaced: bool  # after its separators. Otherwise a space that leads a value belongs to it


def records(path: str, fields: Fields, fault: Fault, encoding: str | None = None) -> Iterator[Values]:
    """The first field must have a column; a missing value is None."""
    if path.lower().endswith(".parquet"):
        yield from _parquet(path, fields)
        return
    with open_text(path, encoding) as text:
        yield from (_json if path.lower().endswith(JSON_SUFFIXES) else _csv)(text, fields, fault)


def column_names(path: Path, known: Iterable[str], encoding: str | None = None) -> set[str]:
    """The plain names in a header that holds one of the `known` ones, or the keys in the first records."""
    name = path.name.lower()
    if name.endswith(".parquet"):
        try:
            return set(_paths_in(_open_parquet(str(path)).schema_arrow))
        except UNREADABLE:
            return set()
    text = text_head(path, encoding) if name.endswith(SUFFIXES) else ""
    if name.endswith(JSON_SUFFIXES):
        return set(map(plain, set(re.findall(r'[{,]\s*"([^"\\]{1,100})"\s*:', text))))
    header = _find_header(text.splitlines(), known)
    return set(map(plain, header.names)) if header else set()


def plain(name: str) -> str:
    """`Query Text`, `QUERY_TEXT` and `queryText` are one name."""
    return re.sub(r"[\W_]+", "", name.lower())


def _bad_record(message: str, file: str | None, line: int | None = None) -> Problem:
    return Problem("bad_record", message, "Correct it, or export the file again.", line, file)


def _lines(text: IO[str]) -> Iterator[str]:
    """They are read in blocks, which is quicker, and so that one with no end cannot fill the memory."""

    def block() -> str:
        start, rest = text.read(_BLOCK), text.readline(MAX_LINE)
        if len(rest) == MAX_LINE:
            raise ValueError(f"it has a line of more than {MAX_LINE:,} characters")
        return start + rest

    return chain.from_iterable(io.StringIO(each, newline="") for each in iter(block, ""))


def _choose(fields: Fields, columns: Mapping[str, Any]) -> list[Any]:
    """For each field, what `columns` holds under its best name."""
    return [
        next((columns[plain(name)] for name in names if plain(name) in columns), None)
        for names in fields.values()
    ]


def _nested(fields: Fields, columns: Mapping[str, Any]) -> list[_Nested]:
    paths = (
        (at, name.split(".")) for at, names in enumerate(fields.values()) for name in names if "." in name
    )
    return [_Nested(at, columns[plain(s)], s, name) for at, (s, *_, name) in paths if plain(s) in columns]


def _with_nested(values: list[Any], record: Any, nested: list[_Nested]) -> list[Any]:
    """In CSV a struct is JSON text, which BigQuery's console wraps in an object under the column's name."""
    for at, column, struct_name, name in nested:
        struct = cell = record[column]
        if isinstance(cell, str) and cell.startswith("{"):
            with suppress(ValueError):
                struct = from_json(cell)
                struct = struct.get(struct_name, struct) or {}
        if isinstance(struct, dict):
            values[at] = struct.get(name) or (None if values[at] is cell else values[at])
    return values


def _no_column(fields: Fields) -> str:
    return f"no column is called {' or '.join(next(iter(fields.values())))}"


def _find_header(lines: Iterable[str], known: Iterable[str]) -> _Header | None:
    """A title may stand above it, so of the rows with a known name the first with several columns wins."""
    wanted = set(map(plain, known))
    rows = [
        _Header(
            number,
            each,
            next(csv.reader([line[:100_000]], delimiter=each, skipinitialspace=True), []),
            f"{each} " in line,
        )
        for number, line in enumerate(islice(lines, _TITLE_LINES), 1)
        for each in ",;\t|"
    ]
    headers = (row for row in rows if not wanted.isdisjoint(map(plain, row.names)))
    return min(headers, key=lambda h: (sum(map(bool, h.names)) < 2, h.line, -len(h.names)), default=None)


def _csv(text: IO[str], fields: Fields, fault: Fault) -> Iterator[Values]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    header = _find_header(_lines(text), next(iter(fields.values())))
    text.seek(0)
    if header is None:
        if text.read(HEAD).strip():
            raise ValueError(_no_column(fields))
        return
    above, separator, names, is_spaced = header
    rows = csv.reader(
        islice(_lines(text), above, None), delimiter=separator, skipinitialspace=is_spaced, strict=True
    )
    width = len(names)
    columns = {plain(name): place for place, name in reversed(list(enumerate(names)))}
    places, nested = _choose(fields, columns), _nested(fields, columns)
    pick = itemgetter(*(width if place is None else place for place in places))
    needed = max(place for place in places if place is not None) + 1
    while True:
        line = above + rows.line_num + 1
        try:
            row: list[Any] = next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            fault(line, f"it is not valid CSV ({error})")
            continue
        if len(row) != width:
            if _DECORATION.fullmatch("".join(row)):
                continue
            if len(row) < needed or any(row[width:]):
                fault(line, f"it has {len(row)} fields, and the header has {width}")
                continue
            row = [*map(str.strip, row), *repeat("", width)][:width]
        if any(row) and row != names:  # exports that were joined end to end repeat their header
            row.append(None)
            yield line, _with_nested(list(pick(row)), row, nested) if nested else pick(row)


def _json(text: IO[str], fields: Fields, fault: Fault) -> Iterator[Values]:
    """Each record is matched on its own, since exports leave out the keys whose values are null."""

    @lru_cache(maxsize=1024)
    def plan(keys: tuple[str, ...]) -> tuple[list[Any], list[_Nested]]:
        columns = {plain(key): key for key in keys}
        return _choose(fields, columns), _nested(fields, columns)

    spans_lines = re.match(r"\s*(?:\[|\{\s*?\n|\{\s*\"(?:meta|schema)\"\s*:\s*[\[{])", text.read(HEAD))
    text.seek(0)
    for line, content in _json_items(text) if spans_lines else enumerate(_lines(text), 1):
        try:
            record = content if isinstance(content, dict) else from_json(content, cache_strings="keys")
        except ValueError as error:
            if str(content).strip():
                fault(line, f"it is not valid JSON ({str(error).partition(' at line')[0]})")
            continue
        keys, nested = plan(tuple(record)) if isinstance(record, dict) else ([], [])
        if not any(keys):
            fault(line, _no_column(fields) if keys else "it is not a JSON object")
            continue
        yield line, _with_nested(list(map(record.get, keys)), record, nested)


def _json_items(text: IO[str]) -> Iterator[tuple[int, str | dict[str, Any]]]:
    """The items of an array, or values that are spread over lines: each an object, or else its text."""
    whole = text.read(MAX_WHOLE)
    if text.read(1):
        raise ValueError(f"it is an array of more than {MAX_WHOLE:,} characters. Export it as JSON Lines")
    for item in json_values(whole):
        if item.error:
            raise ValueError(f"line {item.line} is {item.error}")
        may_hold_surrogate = "\\u" in item.text  # which Python's decoder lets through, and no table can hold
        if rows := _wrapped_rows(item.body):
            yield from ((item.line, json.dumps(row)) for row in rows)
        else:
            yield (
                item.line,
                item.body if isinstance(item.body, dict) and not may_hold_surrogate else item.text,
            )


def _wrapped_rows(value: object) -> list[Any]:
    """ClickHouse's FORMAT JSON and pandas' `table` hold the rows in `data`, beside a list of the columns."""
    match value:
        case {"data": list(rows), "meta": list()} | {"data": list(rows), "schema": dict()}:
            return rows
    return []


def _open_parquet(path: str) -> Any:
    import pyarrow.parquet

    return pyarrow.parquet.ParquetFile(path, pre_buffer=False, buffer_size=HEAD)


def _paths_in(schema: Any) -> dict[str, str]:
    """The columns and the fields of structs, as `Table.flatten` calls them, by their plain names."""
    return {plain(each.name): each.name for column in schema for each in (column, *column.flatten())}


def _parquet(path: str, fields: Fields) -> Iterator[Values]:
    import pyarrow as pa

    file = _open_parquet(path)
    names = _choose(fields, _paths_in(file.schema_arrow))
    if names[0] is None:
        raise ValueError(_no_column(fields))

    def values(table: Any, name: str | None) -> Iterable[Any]:
        if name is None:
            return repeat(None, len(table))
        column = (table if name in table.column_names else table.flatten())[name]
        if pa.types.is_timestamp(column.type):  # as microseconds, which is far quicker than as datetimes
            column = column.cast(pa.timestamp("us", column.type.tz), safe=False).cast(pa.int64())
        return column.to_pylist()  # type: ignore[no-any-return]

    batches = file.iter_batches(4096, columns=sorted(set(filter(None, names))), use_threads=False)
    rows = (zip(*(values(table, each) for each in names), strict=True) for table in map(pa.table, batches))
    yield from enumerate(chain.from_iterable(rows), 1)
