"""Finds the fields of structs that a change takes away, and who still names them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from headwater.graph import lookups
from headwater.graph.facts import Node
from headwater.graph.paths import MOST_HOPS
from headwater.model.analysis import Column
from headwater.model.edges import STAR
from headwater.review.check.findings import Finding, User, severity_of
from headwater.review.check.proposal import Proposal
from headwater.review.check.succession import Succession

_Path = tuple[str, ...]  # a column, then its fields, in lower case


def removed_fields(proposal: Proposal, succession: Succession) -> Iterator[Finding]:
    for key, writes in sorted(proposal.new_writes.items()):
        for path in _lost(proposal, key):
            if users := tuple(dict.fromkeys(_users(proposal, succession, key, path))):
                column, file = ".".join(path), proposal.file_of(writes[0].process)
                yield Finding(
                    severity_of(users), "removed_field", "is removed", key, column, file=file, users=users
                )


def _lost(proposal: Proposal, key: str) -> Iterator[_Path]:
    """An ALTER needs no known schema to take a field away."""
    found: dict[_Path, None] = {}
    if key in proposal.before.entities.by_key:
        old, new = (graph.dataset(key).schema or () for graph in (proposal.before, proposal.after))
        found = dict.fromkeys(_missing(old, new, ()))
    for _, change in proposal.new_alterations(key):
        if change.action in ("drop_field", "rename_field"):
            found[_path(change.column, change.path)] = None
    return iter(found)


def _missing(old: Sequence[Column], new: Sequence[Column], above: _Path) -> Iterator[_Path]:
    now = {each.name.lower(): each for each in new}
    for column in old:
        kept, path = now.get(column.name.lower()), (*above, column.name.lower())
        if kept is None:
            yield from [path] if above else []
        elif kept.fields or kept.type:
            yield from _missing(column.fields, kept.fields, path)


def _users(proposal: Proposal, succession: Succession, key: str, lost: _Path) -> Iterator[User]:
    """A struct that a view passes on whole loses the field there too."""
    ways: dict[tuple[str, _Path], tuple[str, ...]] = {(key, lost): ()}
    waiting = list(ways)
    for table, path in waiting:
        for edge in lookups.edges_from(proposal.after, Node(table, path[0])):
            read, through = _path(path[0], edge.edge.path), ways[table, path]
            is_whole = path[: len(read)] == read and (edge.edge.keeps_fields or edge.source.column == STAR)
            if read[: len(path)] == path:
                yield from (replace(user, through=through) for user in succession.user(edge))
            elif is_whole and edge.target.column and proposal.defines(edge):
                column = path[0] if edge.target.column == STAR else edge.target.column
                onward = edge.target.key, (*_path(column, edge.edge.target_path), *path[len(read) :])
                if onward not in ways and len(onward[1]) <= len(lost) + MOST_HOPS:
                    ways[onward] = (*through, edge.target.key)[-MOST_HOPS:]
                    waiting.append(onward)
    for edge in lookups.edges_into(proposal.after, Node(key, lost[0])):
        if _path(lost[0], edge.edge.target_path)[: len(lost)] == lost and not proposal.defines(edge):
            yield from succession.user(edge, "write")


def _path(column: str, fields: str | None) -> _Path:
    return (column.lower(), *(fields.lower().split(".") if fields else ()))
