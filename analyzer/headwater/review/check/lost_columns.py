"""Finds the columns that a change drops, renames, or no longer fills."""

from collections.abc import Collection, Iterator

from headwater.graph import lookups
from headwater.graph.facts import Evidence, Node
from headwater.model.dataset import is_query
from headwater.model.edges import STAR
from headwater.review import code
from headwater.review.check.losses import Loss
from headwater.review.check.proposal import Proposal, folded, schema


def lost_columns(proposal: Proposal, lost_tables: Collection[str]) -> dict[Node, Loss]:
    keys = {each.key for each in lookups.writes_of(proposal.after, proposal.dependents)}
    keys |= {*proposal.new_writes, *proposal.old_writes}
    for graph in (proposal.before, proposal.after):
        keys = {key for key in keys if key in graph.entities.by_key and not is_query(key)}
        graph.datasets(keys)  # in one go
    found: dict[Node, Loss] = {}
    for key in sorted(keys.difference(lost_tables)):
        for finder in (_altered, _reshaped, _unfilled, _left_out):
            for loss in finder(proposal, key):
                found.setdefault(folded(loss.node), loss)
    return found


def _altered(proposal: Proposal, key: str) -> Iterator[Loss]:
    """An ALTER needs no known schema to take a column away."""
    lost: dict[str, Loss] = {}
    for process, change in proposal.new_alterations(key):
        if change.action == "add":
            lost.pop(change.column.lower(), None)
        elif change.action in ("drop", "rename"):
            lost[change.column.lower()] = Loss(Node(key, change.column), process, change.to)
            lost.pop((change.to or "").lower(), None)
    yield from lost.values()


def _reshaped(proposal: Proposal, key: str) -> Iterator[Loss]:
    """Those that the new schema lacks: of the old one or, if that was unknown, of those in use."""
    old, new = schema(proposal.before, key), proposal.new_schema(key)
    if new is None or old == new:
        return
    writes = proposal.new_writes.get(key) or proposal.old_writes.get(key, [])
    by = next((each.process for each in writes if each.defines or each.alterations), None)
    names = old or [each.name for each in proposal.before.columns(key) if each.name != STAR]
    kept, known = {name.lower() for name in new}, {name.lower() for name in names}
    added = {
        name: _sources(proposal.new_edges[key], name) or place
        for place, name in enumerate(new)
        if old and name.lower() not in known
    }
    for place, name in enumerate(names):
        if name.lower() not in kept:
            # A new column with the same sources, or with none and in the same place, is its new name.
            mark = _sources(proposal.old_edges[key], name) or place
            alike = [each for each in added if added[each] == mark]
            yield Loss(Node(key, name), by, alike[0] if len(alike) == 1 else None)


def _unfilled(proposal: Proposal, key: str) -> Iterator[Loss]:
    """Those that the files no longer write, where no schema says that they are gone."""
    writes, is_known = proposal.new_writes.get(key, []), bool(proposal.new_schema(key))
    if not writes or (is_known and any(each.defines for each in writes)):
        return
    old, new = (_by_column(edges[key]) for edges in (proposal.old_edges, proposal.new_edges))
    # An INSERT without a column list goes by position, whatever its query calls the columns.
    is_in_place = len(old) == len(new) and all(edge.assumed for edge in old.values())
    missing = sorted(old.keys() - new.keys() - {STAR})
    named = _written_names(proposal, key) if missing else set()
    for name in missing:
        edge = old[name]
        is_copy = edge.role == "identity" and folded(edge.source).column == name
        passes = is_copy and STAR in new and name not in _excluded(proposal.new_edges[key])
        if not (passes or name in named or _is_filled_elsewhere(proposal, edge.target)):
            yield Loss(edge.target, edge.process.key, unfilled=True, harmless=is_known or is_in_place)


def _left_out(proposal: Proposal, key: str) -> Iterator[Loss]:
    """Those that a `*` over unknown columns now excludes."""
    old, new = proposal.old_edges[key], proposal.new_edges[key]
    if STAR in _by_column(old) and (names := _excluded(new) - _excluded(old) - _by_column(new).keys()):
        for name in sorted(names - _written_names(proposal, key)):
            yield Loss(Node(key, name), new[0].process.key)


def _by_column(edges: list[Evidence]) -> dict[str, Evidence]:
    return {edge.target.column.lower(): edge for edge in edges if edge.target.column}


def _excluded(edges: list[Evidence]) -> set[str]:
    stars = [set(edge.excluded) for edge in edges if edge.target.column == STAR]
    return set.intersection(*stars) if stars else set()


def _written_names(proposal: Proposal, key: str) -> set[str]:
    """A column that is set to a constant has no edge, but the SQL still names it as a result."""
    scripts = code.scripts_of(proposal.after, (each.process for each in proposal.new_writes[key]))
    writes = (write for own in scripts.values() for script in own for write in code.writes_into(script, key))
    return {name.lower() for write in writes for name in write.filled}


def _is_filled_elsewhere(proposal: Proposal, node: Node) -> bool:
    writers = {edge.process.key for edge in lookups.edges_into(proposal.after, node)}
    return any(map(proposal.is_code, writers - proposal.changed))


def _sources(edges: list[Evidence], column: str) -> set[Node]:
    return {edge.source for edge in edges if folded(edge.target).column == column.lower()}
