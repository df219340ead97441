"""Who still uses a column that a change takes away."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from headwater.graph import lookups
from headwater.graph.facts import Evidence, Node
from headwater.graph.paths import MOST_HOPS
from headwater.model import problems as codes
from headwater.model.dataset import is_query
from headwater.model.edges import STAR
from headwater.model.problems import Problem
from headwater.review.check.findings import User
from headwater.review.check.losses import Loss, Losses, comes_before
from headwater.review.check.proposal import Proposal, folded
from headwater.review.check.succession import Succession
from headwater.review.check.vanished import vanished_uses
from headwater.review.gaps import Gap, unseen


class ColumnUsers:
    def __init__(self, proposal: Proposal, losses: Losses, succession: Succession) -> None:
        self._proposal, self._losses, self._succession = proposal, losses, succession
        self.explained: set[Problem] = set()  # the new problems that a loss accounts for
        self._unknown_names = defaultdict(list)
        for problem in succession.new_problems:
            for key in problem.tables if problem.code == codes.UNKNOWN_COLUMN else ():
                self._unknown_names[key].append(problem)

    def of(self, loss: Loss) -> tuple[list[User], list[Gap]]:
        """Also those behind the `*` of a table whose columns are unknown, which passes any name on."""
        users: list[User] = []
        ways: dict[str, tuple[str, ...]] = {loss.node.key: ()}  # to each table that has the column
        waiting = [loss.node]
        for node in waiting:
            edges = lookups.edges_from(self._proposal.after, node)
            found = [*self._readers(edges, loss), *self._former_readers(node, edges)]
            found += self._writers(loss) if node == loss.node and not loss.unfilled else []
            found += self._namers(node, {user.process for user in found})
            users += [replace(user, through=ways[node.key]) for user in found]
            for target in (edge.target.key for edge in edges if self._passes_on(edge)):
                if target not in ways:
                    ways[target] = (*ways[node.key], target)[-MOST_HOPS:]
                    waiting.append(Node(target, node.column))
        known = {user.process for user in users} | {loss.by}
        gaps = self._gaps(list(ways), str(loss.node.column))
        return users, [gap for gap in gaps if gap.process is None or gap.process not in known]

    def _readers(self, edges: list[Evidence], loss: Loss) -> Iterator[User]:
        for edge in (each for each in edges if not comes_before(self._proposal, each, loss)):
            if edge.source.column != STAR:
                # What a job reports of a `SELECT *` view is no use of its own.
                if edge.origin == "parsed" or not self._follows_upstream(edge.target):
                    yield from self._succession.user(edge)
            elif edge.target.column and not self._passes_on(edge):
                yield from self._star_user(edge)

    def _former_readers(self, node: Node, standing: list[Evidence]) -> Iterator[User]:
        for edge, is_named in vanished_uses(self._proposal, self._losses, node, standing):
            yield from self._succession.user(edge) if is_named else self._star_user(edge)

    def _star_user(self, edge: Evidence) -> Iterator[User]:
        """A query's result, a file or a whole row as one value just loses the column. A table's columns no
        longer line up."""
        subtype = self._proposal.after.dataset(edge.target.key).subtype
        if subtype in ("query", "file", "stage") or edge.origin != "parsed" or edge.role != "identity":
            return self._succession.user(edge, "star", "possible")
        return self._succession.user(edge, "position")

    def _writers(self, loss: Loss) -> Iterator[User]:
        for edge in lookups.edges_into(self._proposal.after, loss.node):
            is_own = edge.process.key == loss.by or (loss.by is None and edge.origin != "parsed")
            if edge.target.column != STAR and not is_own and not self._proposal.defines(edge):
                yield from self._succession.user(edge, "write")

    def _namers(self, node: Node, known: set[str]) -> Iterator[User]:
        """A name that fits no table has a problem, and may have no edge."""
        for problem in self._unknown_names.get(node.key, ()):
            if str(node.column).lower() in map(str.lower, problem.columns):
                self.explained.add(problem)
                if problem.process not in known:
                    yield self._succession.troubled(problem)

    def _gaps(self, keys: list[str], column: str) -> Iterator[Gap]:
        """Of changed SQL as it will be, and of the rest as it was while the column was still there."""
        proposal = self._proposal
        for graph in (proposal.before, proposal.after):
            for gap in unseen(graph, {key: [column] for key in keys if key in graph.entities.by_key}).gaps:
                is_traced = gap.code in (codes.UNKNOWN_COLUMN, codes.UNKNOWN_SCHEMA) and not gap.targets
                is_current = (gap.process in proposal.changed) == (graph is proposal.after)
                if gap.dataset and is_current and not is_traced and self._succession.stays(gap):
                    yield gap

    def _passes_on(self, edge: Evidence) -> bool:
        is_star = edge.source.column == STAR == edge.target.column and not is_query(edge.target.key)
        return is_star and self._proposal.defines(edge) and self._succession.fate(edge) != "replaced"

    def _follows_upstream(self, target: Node) -> bool:
        """Whether a file's `*` loses this column, because its source does."""
        loss = self._losses.columns.get(folded(target))
        if loss is None or loss.by:
            return False
        writes = lookups.writes_into(self._proposal.after, target.key)
        return any(self._proposal.is_code(each.process) for each in writes)
