"""The tables and columns that nothing known reads."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from headwater.catalog.records import Record
from headwater.catalog.snapshot import Catalog
from headwater.graph import column_use, lookups
from headwater.graph.answers import Answer
from headwater.graph.facts import Node
from headwater.graph.graph import Graph
from headwater.model import times
from headwater.model.dataset import Dataset, is_query
from headwater.model.edges import STAR
from headwater.review.gaps import Gap, hidden_uses, stated_gaps
from headwater.review.problem_index import ProblemIndex

_TABLES = ("table", "view", "materialized_view")
_OF_THE_SYSTEM = re.compile(
    r"(?:^|\.)(?:information_schema|pg_catalog|pg_toast|pg_internal|performance_schema|sys)\."
    r"|^(?:mysql|system|snowflake)\.|(?:^|\.)(?:pg_stat|sqlite_|stl_|stv_|svl_|svv_)\w*$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class UnusedTable:
    """No other table is made from it."""

    key: str
    subtype: str
    status: Literal["dead", "end_product"]
    reason: str
    owner: str | None
    doubtful: bool  # a gap may hide a reader
    queries: int | None  # that the logs show; None where no log covers its namespace
    last_use: str | None
    last_write: str | None


@dataclass(frozen=True)
class UnusedColumn:
    key: str
    column: str
    owner: str | None
    doubtful: bool  # a gap may hide a reader
    read_before: bool  # it has expired readers
    queries: int  # of those readers, in the logs
    last_use: str | None
    whole_table: bool  # nothing reads any column of its table, so `tables` says more


@dataclass(frozen=True)
class Unused(Answer):
    columns: list[UnusedColumn]
    tables: list[UnusedTable]
    gaps: list[Gap]
    version: int

    def _listed(self) -> tuple[Sequence[object], type]:
        return self.columns, UnusedColumn


def unused(catalog: Catalog, key: str | None = None) -> Unused:
    """Of one dataset, or of all. A filter, a join, a bare mention and a `*` all count as reading."""
    graph = catalog.graph
    keys = (
        [graph.resolve(key)]
        if key
        else [each for each in sorted(graph.entities.by_key) if not _is_of_the_system(each)]
    )
    records = {each.key: each for each in catalog.records(keys) if each.info and not each.info.dropped}
    keys = [each for each in records if not is_query(each)]
    columns, ends = column_use.unread_columns(graph, keys), _ends(graph, [records[each] for each in keys])
    asked = {each: [*columns.get(each, ())] or [STAR] for each in keys if each in columns or each in ends}
    gaps = stated_gaps(catalog, asked) + hidden_uses(graph, asked).gaps
    doubts = _Doubts(graph, gaps)
    readers = column_use.dataset_readers(graph, ends)
    last = [each for each in columns if each in ends or records[each].subtype not in _TABLES]
    unread = set(last) - _read_by_others(graph, last)
    unused_columns = [
        UnusedColumn(
            key,
            name,
            records[key].owner,
            doubtful=doubts.of(key, name),
            read_before=bool(expired.last_seen),
            queries=expired.queries,
            last_use=times.to_iso(expired.last_use),
            whole_table=key in unread,
        )
        for key in keys
        for name, expired in _in_order(records[key], columns.get(key, {}))
    ]
    tables = sorted(_tables(catalog, ends, readers, doubts), key=lambda each: each.status)
    return Unused(unused_columns, tables, gaps, graph.version)


def _read_by_others(graph: Graph, keys: list[str]) -> set[str]:
    """Those of which a column is read, and not just by their own writers, as to delete old rows."""
    read = graph.datasets(column_use.with_read_columns(graph, keys))
    return {each.key for each in read if set(each.readers) - set(each.writers)}


class _Doubts:
    def __init__(self, graph: Graph, gaps: list[Gap]) -> None:
        self._index, self._named = ProblemIndex.of(graph), {(gap.dataset, gap.column) for gap in gaps}
        self._unseen: dict[str, bool] = {}

    def of(self, key: str, column: str | None = None) -> bool:
        if key not in self._unseen:
            self._unseen[key] = bool(self._index.in_databases_of([key]))
        return self._unseen[key] or not self._named.isdisjoint([(key, None), (key, column)])


def _is_of_the_system(key: str) -> bool:
    return bool(_OF_THE_SYSTEM.search(Dataset.from_key(key).name))


def _in_order(record: Record, columns: dict[str, column_use.Readers]) -> list[tuple[str, column_use.Readers]]:
    places = {each.name.lower(): n for n, each in enumerate((record.info and record.info.schema) or ())}
    return sorted(columns.items(), key=lambda each: (places.get(each[0].lower(), len(places)), each[0]))


def _ends(graph: Graph, records: list[Record]) -> dict[str, list[str]]:
    """The tables from which no other is made, each with the kinds of what it does feed."""
    targets = column_use.dataset_targets(graph, [each.key for each in records if each.subtype in _TABLES])
    kinds = {info.key: info.subtype for info in graph.datasets(set().union(*targets.values()))}
    fed = {key: sorted({kinds[each] for each in own}) for key, own in targets.items()}
    return {key: own for key, own in fed.items() if set(own).isdisjoint(_TABLES)}


def _tables(
    catalog: Catalog, ends: dict[str, list[str]], readers: dict[str, column_use.Readers], doubts: _Doubts
) -> Iterator[UnusedTable]:
    graph, stated = catalog.graph, catalog.directory.fed_by(ends)
    logged = column_use.logged_namespaces(graph)
    for record in catalog.records(ends):
        key, write = record.key, record.info and record.info.last_write
        own, is_logged = readers[key], record.namespace in logged
        fed = [*ends[key], *(each.subtype for each in stated.get(key, ()))]
        status, reason = _status(graph, record, fed, own, is_logged)
        times_of = times.to_iso(own.last_use), times.to_iso(write.time if write else None)
        queries = own.queries if is_logged else None
        yield UnusedTable(
            key, record.subtype, status, reason, record.owner, doubts.of(key), queries, *times_of
        )


def _status(
    graph: Graph, record: Record, fed: list[str], readers: column_use.Readers, is_logged: bool
) -> tuple[Literal["dead", "end_product"], str]:
    standing = sorted({each.kind for each in readers.last_seen if not each.expired} - {"test"})
    if fed:
        return "end_product", f"it feeds a {fed[0]}"
    if standing:
        return "end_product", f"a {standing[0]} reads it"
    if record.freshness_sla_seconds is not None or "schema" in record.edited:
        return "end_product", "it has an SLA or a contract"
    if is_logged:
        return "dead", "no logged query reads it" + " any more" * bool(readers.queries)
    if any(not edge.expired for edge in lookups.edges_into(graph, Node(record.key))):
        return "end_product", "it is made from other tables, and no query log shows who reads it"
    return "dead", "nothing reads it, and it is not made from other tables"
