"""Finds values that go by position, and would land in other columns than before."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from headwater import sql
from headwater.graph import lookups
from headwater.graph.facts import Evidence, Node
from headwater.model.dataset import is_query
from headwater.model.process import Script
from headwater.review import code
from headwater.review.check.findings import Finding, User, severity_of
from headwater.review.check.proposal import Proposal, folded, schema
from headwater.review.check.succession import Succession

_Landings = dict[tuple[str, Node, str], dict[str, Evidence]]  # by process, source and target; then by column


def shifts(proposal: Proposal, succession: Succession) -> Iterator[Finding]:
    moved: dict[str, dict[str, User]] = defaultdict(dict)
    moves: dict[str, dict[str, None]] = defaultdict(dict)
    for edge, was in _moved_edges(proposal):
        for user in succession.user(edge, "position"):
            moved[edge.target.key].setdefault(edge.process.key, user)
            moves[edge.target.key][f"{edge.source.column} into {edge.target.column} instead of {was}"] = None
    for key, user in _blind_inserts(proposal, succession):
        moved[key].setdefault(user.process, user)
    for key, users in sorted(moved.items()):
        message = "is filled by position, and values would move"
        yield Finding(
            severity_of(users.values()),
            "shifted_columns",
            f"{message}: {', '.join(list(moves[key])[:3])}" if moves[key] else f"{message} to other columns",
            key,
            users=tuple(users.values()),
        )


def _moved_edges(proposal: Proposal) -> Iterator[tuple[Evidence, str]]:
    """Each edge that lands elsewhere than it did, with the column where that was."""
    processes = sorted(proposal.changed | proposal.dependents)
    old, new = (
        _landings(chain.from_iterable(map(of, processes))) for of in (proposal.edges_then, proposal.edges_now)
    )
    for (process, source, key), now in new.items():
        then = old.get((process, source, key), {})
        left, entered = sorted(then.keys() - now.keys()), sorted(now.keys() - then.keys())
        if not (left and entered):
            continue
        edge, was = now[entered[0]], then[left[0]]
        # Where the old column has gone and the new one is new, the column was only renamed.
        existed = entered[0] in map(str.lower, schema(proposal.before, key) or ())
        remains = left[0] in map(str.lower, schema(proposal.after, key) or ())
        is_meant = sql.tokens(edge.sql or "") != sql.tokens(was.sql or "") and not (
            source.column == left[0] and _goes_by_position(Script(edge.sql or "", edge.sql_dialect), key)
        )
        if (existed or remains) and not is_meant and entered[0] != source.column:
            yield edge, str(was.target.column)


def _landings(edges: Iterable[Evidence]) -> _Landings:
    found: _Landings = defaultdict(dict)
    for edge in edges:
        if edge.kind == "lineage" and edge.target.column and not is_query(edge.target.key):
            found[edge.process.key, folded(edge.source), edge.target.key][edge.target.column.lower()] = edge
    return found


def _blind_inserts(proposal: Proposal, succession: Succession) -> Iterator[tuple[str, User]]:
    """INSERT ... VALUES has no edges to compare, but moves just the same when the table's order changes."""
    for key in proposal.new_writes:
        old, new = (
            [n.lower() for n in schema(graph, key) or ()] for graph in (proposal.before, proposal.after)
        )
        if all(new.index(name) == place for place, name in enumerate(old) if name in new):
            continue
        fed = {edge.process.key for edge in lookups.edges_into(proposal.after, Node(key))}
        writers = {each.process for each in lookups.writes_into(proposal.after, key)} - proposal.changed - fed
        for process, own in sorted(code.scripts_of(proposal.after, writers).items()):
            scripts = [each for each in own if _goes_by_position(each, key)]
            info = proposal.after.processes.get(process)
            if scripts and info and not succession.is_replaced(process, key):
                yield (
                    key,
                    User.of(info, "position", succession.certainty(info), target=key, file=scripts[0].file),
                )


def _goes_by_position(script: Script, key: str) -> bool:
    return any(write.by_position for write in code.writes_into(script, key))
