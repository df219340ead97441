"""Turns derived processes into table rows, giving each dataset and column its id in the store."""

from collections.abc import Mapping
from dataclasses import asdict
from itertools import chain, repeat
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from headwater.build.rows.writer import EDGE_NUMBERS, EDGE_TEXTS, ProcessRows
from headwater.graph.routines import row_of
from headwater.model.digests import number_for
from headwater.store import tables
from headwater.store.index import Array
from headwater.store.layered import LayeredTable
from headwater.store.state import State

DERIVED_TABLES = (
    "edges",
    "statements",
    "mentions",
    "spellings",
    "problems",
    "dependencies",
    "routines",
    "routine_lookups",
)


def with_derived(state: State, derived: Mapping[str, ProcessRows], before: State, now: int) -> State:
    """An edge that a process had in `before` keeps the time at which it was first seen."""
    entities = _Entities(state.tables["entities"], derived, now)
    rows: dict[str, list[dict[str, Any]]] = {name: [] for name in DERIVED_TABLES}
    processes, edges = np.array([number_for(key) for key in derived], np.int64), []
    for process, each in zip(processes.tolist(), derived.values(), strict=True):
        ids, owner = entities.ids(each), {"process": process}
        edges.append(np.array(ids, np.int32)[each.edges[:2].T])
        for row in each.mentions:
            own = {
                "dataset": ids[row["dataset"]],
                "column_ids": [ids[column] for column in row["column_ids"]],
            }
            rows["mentions"].append(row | own | owner)
        rows["spellings"] += [
            {"entity": ids[e], "column": name, **owner} for e, name in each.spellings.items()
        ]
        rows["problems"] += [
            asdict(problem) | {"datasets": problem.tables, **owner} for problem in each.problems
        ]
        for name in ("statements", "dependencies"):
            rows[name] += [row | owner for row in getattr(each, name)]
        rows["routines"] += [row_of(use) | owner for use in each.routines]
        rows["routine_lookups"] += [{"question": q, "digest": d, **owner} for q, d in each.answers.items()]
    made = {name: tables.from_rows(name, rows[name]) for name in DERIVED_TABLES}
    if edges:
        made["edges"] = _edges(
            list(derived.values()), np.concatenate(edges), processes, before.tables["edges"], now
        )
    return state.with_rows({"entities": entities.added()}).with_rows(made, processes)


class _Entities:
    def __init__(self, table: LayeredTable, derived: Mapping[str, ProcessRows], now: int) -> None:
        self._first, self._now = table.size, now
        self._added: list[tuple[Any, ...]] = []
        identities = pa.array({i for each in derived.values() for i, _ in each.datasets}, pa.string())
        ids = table.where("identity", lambda column: pc.is_in(column, identities))
        ids = ids[table.numbers("dataset", ids) == ids]
        self._datasets: dict[str, int] = dict(zip(table.values("identity", ids), ids.tolist(), strict=True))
        ids = table.find("dataset", ids)
        ids = ids[table.numbers("dataset", ids) != ids]
        names = zip(table.numbers("dataset", ids).tolist(), table.values("identity", ids), strict=True)
        self._columns: dict[tuple[int, str], int] = dict(zip(names, ids.tolist(), strict=True))

    def ids(self, derived: ProcessRows) -> list[int]:
        """The store's id for each of a process's own."""
        ids, added, first = [], self._added, self._first
        for identity, dataset in derived.datasets:
            ids.append(found := self._datasets.setdefault(identity, first + len(added)))
            if found == first + len(added):
                added.append((found, found, None, dataset.key, dataset.namespace, identity, self._now))
        for place, identity in derived.columns:
            found = self._columns.setdefault((ids[place], identity), new := first + len(added))
            if found == new:
                added.append(
                    (new, ids[place], derived.spellings.get(len(ids), identity), None, None, identity, None)
                )
            ids.append(found)
        return ids

    def added(self) -> pa.Table:
        schema = tables.IN_MEMORY["entities"]
        columns = [[row[place] for row in self._added] for place in range(len(schema))]
        return pa.table(columns, schema=schema)


def _edges(
    derived: list[ProcessRows], ends: Array, processes: Array, earlier: LayeredTable, now: int
) -> pa.Table:
    counts = [each.edges.shape[1] for each in derived]
    cells = dict(zip(EDGE_NUMBERS, np.concatenate([each.edges for each in derived], axis=1), strict=True))
    cells |= {"source": ends[:, 0], "target": ends[:, 1], "process": processes.repeat(counts)}
    cells["first_seen"] = _first_seen(cells, earlier, processes, now)
    for name in ("line", "span_start", "span_end"):
        cells[name][cells["statement"] < 0] = -1
    columns = {}
    for name in EDGE_TEXTS:
        texts = (each.texts.get(name) or repeat(None, n) for each, n in zip(derived, counts, strict=True))
        columns[name] = pa.array(chain.from_iterable(texts), pa.string(), size=len(ends))
    schema = tables.IN_MEMORY["edges"]
    for name, values in cells.items():
        if name in tables.CODES:
            columns[name] = tables.coded(name, values.astype(np.int8))
        else:
            columns[name] = pa.array(values, mask=values < 0).cast(schema.field(name).type)
    return pa.table([columns[name] for name in schema.names], schema=schema)


def _first_seen(cells: dict[str, Array], earlier: LayeredTable, processes: Array, now: int) -> Array:
    first_seen = np.where(cells["first_seen"] < 0, now, cells["first_seen"])
    rows = earlier.find("process", processes)
    if len(rows):
        key = ["process", "source", "target", "role"]
        old = pa.table({name: earlier.numbers(name, rows).astype(np.int64) for name in (*key, "first_seen")})
        new = pa.table(
            {**{name: cells[name].astype(np.int64) for name in key}, "row": np.arange(len(first_seen))}
        )
        both = new.join(old, key, join_type="inner")
        np.minimum.at(first_seen, both["row"].to_numpy(), both["first_seen"].to_numpy())
    return first_seen
