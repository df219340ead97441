"""Applies changed code in memory, for a check."""

from collections.abc import Collection
from typing import NamedTuple

from headwater.build.changes import ChangeSet
from headwater.build.options import BuildOptions
from headwater.build.update import update
from headwater.graph import lookups
from headwater.graph.graph import Graph
from headwater.model.digests import number_for
from headwater.store.state import State


class Preview(NamedTuple):
    """In both graphs, what the changed code defines outranks every other schema. So they differ only by the
    change, and not by how far a file has drifted from its database."""

    before: Graph
    after: Graph
    dependents: frozenset[str]  # analyzed again, because a schema that they read has changed


def preview(state: State, changes: ChangeSet) -> Preview:
    changed = frozenset(changes.entries)
    before = _trusting(state, changed)[0]
    after, analyzed = update(changes, state, BuildOptions(), changed)
    dependents = set(analyzed)
    # A `SELECT *` view changes with its table, whatever the database has said of its columns.
    while overruled := _overruled(Graph(before), Graph(after), set(analyzed) - changed):
        before, (after, analyzed) = _trusting(before, overruled)[0], _trusting(after, overruled)
        dependents.update(analyzed)
    return Preview(Graph(before), Graph(after), frozenset(dependents - changed))


def _trusting(state: State, keys: Collection[str]) -> tuple[State, list[str]]:
    """The state in which the tables that these processes define outrank all else."""
    changes = ChangeSet(state)
    stored = [entry.process.key for entry in changes.open(map(number_for, keys))]
    return update(changes, state, BuildOptions(), stored) if stored else (state, [])


def _overruled(before: Graph, after: Graph, keys: set[str]) -> set[str]:
    """Those that now give a table other columns, where an observed schema hides that."""
    new = [
        each
        for each in {*lookups.writes_of(after, keys)} - {*lookups.writes_of(before, keys)}
        if each.columns
    ]
    hidden = {info.key for info in after.datasets({each.key for each in new}) if info.authority == "observed"}
    return {each.process for each in new if each.key in hidden}
