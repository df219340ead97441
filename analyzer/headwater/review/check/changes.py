"""What changed code does differently to each dataset, whether it breaks anything or not."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from headwater.graph import lookups
from headwater.graph.facts import Node
from headwater.graph.graph import Graph
from headwater.graph.logic import logic_changes
from headwater.model.dataset import is_query
from headwater.model.edges import STAR
from headwater.review.check.losses import Losses
from headwater.review.check.proposal import Proposal
from headwater.review.downstream import Downstream


@dataclass(frozen=True)
class ChangedDataset:
    dataset: str
    change: Literal["added", "removed", "changed"]
    added_columns: tuple[str, ...] = ()
    removed_columns: tuple[str, ...] = ()
    retyped_columns: tuple[str, ...] = ()
    changed_columns: tuple[str, ...] = ()  # computed differently
    changed_rows: bool = False  # its filters, joins or sources differ, or something that no edge shows
    downstream: tuple[str, ...] = ()  # the datasets whose values may differ as a result


def changed_datasets(proposal: Proposal, losses: Losses) -> Iterator[ChangedDataset]:
    lost: dict[str, list[str]] = defaultdict(list)
    for loss in losses.columns.values():
        lost[loss.node.key].append(str(loss.node.column))
    written = set(proposal.new_writes)
    logic = _logic(proposal, written)
    for key in sorted({*written, *losses.tables, *lost}):
        if key in losses.tables and not losses.tables[key].unfilled:
            yield ChangedDataset(key, "removed")
        elif key not in proposal.before.entities.by_key:
            if not is_query(key) and not proposal.after.dataset(key).dropped:
                yield ChangedDataset(key, "added")
        elif (change := _changed(proposal, key, lost[key], logic[key])) != ChangedDataset(key, "changed"):
            yield replace(change, downstream=_downstream(proposal.after, change))


def _logic(proposal: Proposal, keys: set[str]) -> dict[str, list[str | None]]:
    """Where a new file defines a table, it is compared with the table's other definitions."""
    anew = (key for key in keys if not proposal.old_edges[key])
    others = {
        each.process for key in anew for each in lookups.writes_into(proposal.before, key) if each.defines
    }
    found = defaultdict(list)
    for change in logic_changes(
        proposal.before, proposal.after, proposal.outgoing | others, proposal.changed
    ):
        found[change.key].append(change.column)
    return found


def _changed(proposal: Proposal, key: str, lost: list[str], logic: list[str | None]) -> ChangedDataset:
    was, now = (_types(graph, key) for graph in (proposal.before, proposal.after))
    known = {name.lower(): type for name, type in was.items()}
    added = [name for name in now if name.lower() not in known and name != STAR]
    retyped = [name for name, type in now.items() if type and known.get(name.lower()) not in ("", None, type)]
    computed = [name for name in logic if name and name not in (*added, *lost)]
    columns = tuple(added), tuple(lost), tuple(retyped), tuple(computed)
    return ChangedDataset(key, "changed", *columns, changed_rows=None in logic)


def _types(graph: Graph, key: str) -> dict[str, str]:
    columns = (graph.dataset(key).schema or graph.columns(key)) if key in graph.entities.by_key else ()
    return {each.name: (each.type or "").lower() for each in columns}


def _downstream(graph: Graph, change: ChangedDataset) -> tuple[str, ...]:
    roots = [Node(change.dataset, name) for name in (*change.changed_columns, *change.retyped_columns)]
    roots = [Node(change.dataset)] if change.changed_rows else roots
    if not roots or change.dataset not in graph.entities.by_key:
        return ()
    return tuple(key for key in Downstream(graph, roots).reached if key != change.dataset)
