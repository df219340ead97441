"""The columns and datasets from which no standing edge leads on, and who last read them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import numpy as np
import pyarrow.compute as pc

from headwater.graph import lookups
from headwater.graph.facts import Node, ProcessInfo
from headwater.graph.graph import Graph
from headwater.model.dataset import is_query
from headwater.model.edges import STAR
from headwater.store.index import Array


@dataclass
class Readers:
    last_seen: dict[ProcessInfo, int | None] = field(default_factory=dict)  # None for a file

    def add(self, process: ProcessInfo, time: int | None) -> None:
        self.last_seen[process] = max(self.last_seen.get(process) or 0, time or 0) or None

    @property
    def queries(self) -> int:
        """How often the query logs show them."""
        return sum(each.attributes.get("count", 0) for each in self.last_seen if each.kind == "query")

    @property
    def last_use(self) -> int | None:
        return max(filter(None, self.last_seen.values()), default=None)


def unread_columns(graph: Graph, keys: Collection[str]) -> dict[str, dict[str, Readers]]:
    """By key and name, with their expired readers. A column counts if it is written, or in the schema."""
    entities, edges = graph.entities, graph.state.tables["edges"]
    standing = edges.rows()[~edges.numbers("expired", edges.rows())]
    is_read, is_written = np.zeros((2, entities.table.size), np.bool_)
    is_read[edges.numbers("source", standing)] = is_written[edges.numbers("target", standing)] = True
    ids = entities.table.find("dataset", _ids(graph, keys))
    ids = ids[(entities.dataset_of(ids) != ids) & ~is_read[ids]]

    leaving = defaultdict(list)
    for edge in (
        *graph.processes.evidence_of_rows(edges.find("source", ids)),
        *lookups.star_edges(graph, keys),
    ):
        leaving[edge.source].append(edge)
    described = graph.datasets(set(entities.keys(ids)))
    in_schema = {(info.key, column.name.lower()) for info in described for column in info.schema or ()}
    found: dict[str, dict[str, Readers]] = defaultdict(dict)
    for id, key, name in zip(
        ids.tolist(), entities.keys(ids), map(str, entities.column_names(ids)), strict=True
    ):
        uses = [*leaving.get(Node(key, name), ()), *leaving.get(Node(key, STAR), ())]
        uses = [edge for edge in uses if name.lower() not in edge.excluded]
        if (
            name != STAR
            and (is_written[id] or (key, name.lower()) in in_schema)
            and all(e.expired for e in uses)
        ):
            found[key][name] = Readers()
            for edge in uses:
                found[key][name].add(edge.process, edge.last_seen)
    return found


def dataset_targets(graph: Graph, keys: Collection[str]) -> dict[str, set[str]]:
    """For each, the other datasets that standing edges lead to. A query's result is none."""
    entities, edges = graph.entities, graph.state.tables["edges"]
    rows = edges.find("source", _ids(graph, keys))
    rows = rows[~edges.numbers("expired", rows)]
    found: dict[str, set[str]] = {key: set() for key in keys}
    for source, target in zip(
        *(entities.keys(edges.numbers(end, rows)) for end in ("source", "target")), strict=True
    ):
        found[source] |= {target} if target != source and not is_query(target) else set()
    return found


def with_read_columns(graph: Graph, keys: Collection[str]) -> set[str]:
    """Those from any of whose columns a standing edge leads on."""
    entities, edges = graph.entities, graph.state.tables["edges"]
    ids = entities.table.find("dataset", _ids(graph, keys))
    rows = edges.find("source", ids[entities.dataset_of(ids) != ids])
    return set(entities.keys(np.unique(edges.numbers("source", rows[~edges.numbers("expired", rows)]))))


def dataset_readers(graph: Graph, keys: Collection[str]) -> dict[str, Readers]:
    """The processes that read each without writing it, expired ones too."""
    mentions = graph.mentions(_ids(graph, keys), ("dataset", "process", "use"))
    processes = graph.processes.by_id(row["process"] for rows in mentions.values() for row in rows)
    found = {key: Readers() for key in keys}
    for key in keys:
        rows = mentions[graph.entities.by_key[key]]
        writers = {row["process"] for row in rows if row["use"] == "output"}
        for row in rows:
            if row["use"] == "input" and row["process"] not in writers:
                found[key].add(processes[row["process"]], row["seen"])
    return found


def logged_namespaces(graph: Graph) -> set[str]:
    """Those whose tables some logged query names."""
    processes, mentions = graph.state.tables["processes"], graph.state.tables["mentions"]
    queries = processes.numbers("process", processes.where("kind", lambda kinds: pc.equal(kinds, "query")))
    datasets = np.unique(mentions.numbers("dataset", mentions.find("process", queries)))
    return set(graph.entities.table.values("namespace", datasets))


def _ids(graph: Graph, keys: Iterable[str]) -> Array:
    return np.array([graph.entities.by_key[key] for key in keys], np.int64)
