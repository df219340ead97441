"""How much is known of what each process takes from the datasets that it reads."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from headwater.graph.graph import Graph
from headwater.model.dataset import QUERY_NAMESPACE, Dataset
from headwater.model.edges import Kind
from headwater.store.index import Array
from headwater.store.tables import CODES

_PARSED, _USAGE = CODES["origin"].index("parsed"), CODES["kind"].index("usage")

# Its SQL was parsed or its use reported; it reports only where columns come from; it only names datasets;
# or it is a task that fetches columns with a bare SELECT, and writes the target by other means.
Detail = Literal["all", "lineage", "datasets", "fetched"]


class DatasetRead(NamedTuple):
    """One process reads one dataset, into a target or into nothing that is known."""

    key: str
    process: str
    detail: Detail
    target: str | None = None
    rows: Array | None = None  # the edge that shows it, in the edges table
    expired: bool = False
    kind: Kind = "lineage"
    column: str | None = None  # what was fetched


def dataset_reads(graph: Graph, keys: list[str]) -> list[DatasetRead]:
    entities, edges = graph.entities, graph.state.tables["edges"]
    datasets = entities.ids(keys)
    rows = edges.find("source", datasets)
    sources, targets, processes = (edges.numbers(name, rows) for name in ("source", "target", "process"))
    is_parsed = edges.numbers("origin", rows) == _PARSED
    with_columns, with_usage = _reported_columns(graph, np.unique(processes[~is_parsed]))

    def detail(parsed: bool, process: int, source: int, target: int) -> Detail:
        if not parsed and (process, source, target) not in with_columns:
            return "datasets"
        return "all" if parsed or process in with_usage else "lineage"

    found = list(
        map(
            DatasetRead,
            entities.keys(sources),
            graph.processes.key_array(processes).to_pylist(),
            map(detail, is_parsed.tolist(), processes.tolist(), sources.tolist(), targets.tolist()),
            entities.keys(targets),
            rows[:, None],
            edges.numbers("expired", rows).tolist(),
            edges.values("kind", rows),
        )
    )
    leading_on = {reading[:2] for reading in found}
    inputs = _inputs(graph, datasets)
    joined = {(each.key, each.process, each.target) for each in found}
    found += (e for e in _fetched(graph, inputs) if (e.key, e.process, e.target) not in joined)
    return found + [each for each in inputs if each[:2] not in leading_on]


def _reported_columns(graph: Graph, processes: Array) -> tuple[set[tuple[int, ...]], set[int]]:
    """Each (process, source, target) that has column edges, and the processes that report any usage."""
    edges, dataset_of = graph.state.tables["edges"], graph.entities.dataset_of
    rows = edges.find("process", processes)
    rows = rows[dataset_of(sources := edges.numbers("source", rows)) != sources]
    owners = edges.numbers("process", rows)
    ends = (dataset_of(edges.numbers(end, rows)).tolist() for end in ("source", "target"))
    return set(zip(owners.tolist(), *ends, strict=True)), set(
        owners[edges.numbers("kind", rows) == _USAGE].tolist()
    )


def _inputs(graph: Graph, datasets: Array) -> list[DatasetRead]:
    """Every process that names one as an input, such as a task with inlets and no outlet."""
    mentions = graph.state.tables["mentions"]
    rows = mentions.find("dataset", datasets)
    is_input = np.array([use == "input" for use in mentions.values("use", rows)], np.bool_)
    rows = rows[is_input & mentions.numbers("current", rows)]
    keys = graph.entities.keys(mentions.numbers("dataset", rows))
    processes = graph.processes.key_array(mentions.numbers("process", rows)).to_pylist()
    return [DatasetRead(*pair, "datasets") for pair in dict.fromkeys(zip(keys, processes, strict=True))]


def _fetched(graph: Graph, inputs: list[DatasetRead]) -> Iterator[DatasetRead]:
    """What a task fetches may go into anything that it writes."""
    entities, edges, read = graph.entities, graph.state.tables["edges"], {each[:2] for each in inputs}
    for process in sorted({each.process for each in inputs}):
        query = entities.by_key.get(Dataset(QUERY_NAMESPACE, process.lstrip("/")).key)
        if query is None or not (info := graph.processes.get(process)) or info.kind not in ("task", "job"):
            continue
        outputs = [key for key in graph.datasets_of(process).writes if entities.by_key[key] != query]
        rows = edges.find("target", entities.table.find("dataset", [query]))
        sources, expired = edges.numbers("source", rows), edges.numbers("expired", rows).tolist()
        for key, column, row, has_expired in zip(
            entities.keys(sources), entities.column_names(sources), rows[:, None], expired, strict=True
        ):
            if column and (key, process) in read:
                yield from (
                    DatasetRead(key, process, "fetched", to, row, has_expired, column=column)
                    for to in outputs
                    if to != key
                )
