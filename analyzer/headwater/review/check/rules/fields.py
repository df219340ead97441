"""Fields of structs that are removed while something still names them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from headwater.graph import lookups
from headwater.graph.facts import Node
from headwater.graph.paths import MOST_HOPS
from headwater.model.analysis import Column
from headwater.model.edges import STAR
from headwater.review.check.findings import Finding, User, severity_of
from headwater.review.check.proposal import Proposal
from headwater.review.check.users import Users

_Path = tuple[str, ...]  # a column, then its fields, in lower case


def removed(proposal: Proposal, users: Users) -> Iterator[Finding]:
    for key in sorted(proposal.new_writes):
        for path in _removed_paths(proposal, key):
            if found := tuple(dict.fromkeys(_users_of(proposal, users, key, path))):
                column, file = ".".join(path), proposal.file_writing(key)
                yield Finding(
                    severity_of(found), "removed_field", "is removed", key, column, file=file, users=found
                )


def _removed_paths(proposal: Proposal, key: str) -> Iterator[_Path]:
    """An ALTER needs no known schema to take a field away."""
    found: dict[_Path, None] = {}
    if key in proposal.before:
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


def _users_of(proposal: Proposal, users: Users, key: str, removed: _Path) -> Iterator[User]:
    """A struct that a view passes on whole loses the field there too."""
    ways: dict[tuple[str, _Path], tuple[str, ...]] = {(key, removed): ()}
    waiting = list(ways)
    for table, path in waiting:
        for edge in lookups.edges_from(proposal.after, Node(table, path[0])):
            read, through = _path(path[0], edge.edge.path), ways[table, path]
            is_whole = path[: len(read)] == read and (edge.edge.keeps_fields or edge.source.column == STAR)
            if read[: len(path)] == path:
                yield from (replace(user, through=through) for user in users.at(edge))
            elif is_whole and edge.target.column and proposal.defines(edge):
                column = path[0] if edge.target.column == STAR else edge.target.column
                onward = edge.target.key, (*_path(column, edge.edge.target_path), *path[len(read) :])
                if onward not in ways and len(onward[1]) <= len(removed) + MOST_HOPS:
                    ways[onward] = (*through, edge.target.key)[-MOST_HOPS:]
                    waiting.append(onward)
    for edge in lookups.edges_into(proposal.after, Node(key, removed[0])):
        if _path(removed[0], edge.edge.target_path)[: len(removed)] == removed and not proposal.defines(edge):
            yield from users.at(edge, "write")


def _path(column: str, fields: str | None) -> _Path:
    return (column.lower(), *(fields.lower().split(".") if fields else ()))
