"""Uses of a lost column that no longer have an edge, and still go wrong.

An edge goes with its column if a `*` read it, but also if its name now means another table's column.
"""

from collections.abc import Iterator

from headwater import sql
from headwater.graph import lookups
from headwater.graph.facts import Evidence, Node
from headwater.model.dataset import is_query
from headwater.model.edges import STAR
from headwater.review import names
from headwater.review.check.losses import Losses
from headwater.review.check.proposal import Proposal, folded, schema


def vanished_uses(
    proposal: Proposal, losses: Losses, node: Node, standing: list[Evidence]
) -> Iterator[tuple[Evidence, bool]]:
    """Each edge as it was, and whether its SQL names the column."""
    kept = {(edge.process.key, edge.target.key) for edge in standing}
    was_known, name = bool(schema(proposal.before, node.key)), str(node.column).lower()
    for edge in lookups.edges_from(proposal.before, node):
        if (edge.process.key, edge.target.key) in kept or (edge.assumed and not was_known):
            continue
        now = [each for each in proposal.edges_now(edge.process.key) if each.target.key == edge.target.key]
        if not any(each.source.key == node.key for each in now):
            continue
        statement = sql.tokens(edge.sql or "")
        is_same = any(sql.tokens(text or "") == statement for text in {each.sql for each in now})
        if (is_same and names.holds(names.words(edge.expression), name)) or _is_rebound(
            proposal, edge, now, name
        ):
            yield edge, True
        elif is_same and edge.source.column != STAR and _leaves_a_hole(proposal, losses, edge, now):
            yield edge, False


def _is_rebound(proposal: Proposal, edge: Evidence, now: list[Evidence], name: str) -> bool:
    """Whether the same expression now takes a column of that name from another table that it had."""
    alike = {
        each.source
        for each in now
        if (each.target, folded(each.source).column) == (edge.target, name)
        and sql.tokens(each.expression) == sql.tokens(edge.expression)
    }
    before = proposal.edges_then(edge.process.key)
    alike -= {each.source for each in before if each.target == edge.target}
    return not {each.key for each in alike}.isdisjoint(each.source.key for each in before)


def _leaves_a_hole(proposal: Proposal, losses: Losses, edge: Evidence, now: list[Evidence]) -> bool:
    """Whether the column that a `*` filled is still there, and the lost column has no successor in it."""
    target = folded(edge.target)
    others = {name.lower() for name in schema(proposal.before, edge.source.key) or ()}
    others.discard(folded(edge.source).column or "")
    if not target.column or any(
        folded(e.source).column not in others for e in now if folded(e.target) == target
    ):
        return False
    if not is_query(target.key) and proposal.defines(edge):
        return target.column in map(str.lower, schema(proposal.after, target.key) or ())
    return target not in losses.columns or losses.columns[target].unfilled
