"""A search of the graph, without the links and processes that a caller may not see."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from headwater.api.scoped.masks import masked_all
from headwater.api.scoped.visibility import Visibility
from headwater.api.scopes import Scope
from headwater.graph.facts import Evidence, Node, ProcessInfo
from headwater.graph.graph import Graph
from headwater.graph.walk import Link, Walk
from headwater.model.analysis import match_column
from headwater.model.edges import STAR


class SeenSpan(NamedTuple):
    first_seen: int
    last_seen: int | None  # None while the file that holds the edge is present


class ScopedWalk:
    """As `Walk`."""

    def __init__(self, graph: Graph, walk: Walk, seen: Visibility) -> None:
        self._graph, self._walk, self._seen = graph, walk, seen

    @property
    def links(self) -> list[Link]:
        return self._visible(self._walk.links)

    @property
    def steps(self) -> list[Link]:
        return self._visible(self._walk.steps)

    def step_levels(self) -> Iterator[list[Link]]:
        return map(self._visible, self._walk.step_levels())

    @property
    def cut_by(self) -> Literal["depth", "limit"] | None:
        return self._walk.cut_by

    def evidence(self, links: Sequence[Link]) -> list[Evidence]:
        groups = self._graph.processes.evidence(self._walk, links)
        return masked_all((each for group in groups for each in group), self._seen)

    def processes(self, links: Sequence[Link]) -> list[list[ProcessInfo]]:
        """Those behind each link. Far cheaper than `evidence`."""
        return [masked_all(group, self._seen) for group in self._graph.processes.behind(self._walk, links)]

    def sightings(self, links: Sequence[Link]) -> list[SeenSpan]:
        """When each process behind these links first and last had them, be it hidden or not."""
        groups = self._graph.processes.evidence(self._walk, links)
        return [SeenSpan(each.first_seen, each.last_seen) for group in groups for each in group]

    def ends(self, step: Link) -> tuple[Node, Node]:
        """The source and the target. A `*` takes the name of the column that passes through it."""
        entities = self._graph.entities

        def end(key: str, column: str | None) -> Node:
            if column == STAR and step.via:
                column = match_column(step.via, entities.columns(entities.by_key[key])) or step.via
            return Node(key, column)

        return end(step.source, step.source_column), end(step.target, step.target_column)

    def _visible(self, links: list[Link]) -> list[Link]:
        if not self._seen.can(Scope.COLUMNS):
            links = [link for link in links if link.source_column is None]
        if not self._seen.caller.sees_every_process:
            links = [link for link in links if self._seen.sees_dataset(link.target)]
        return links
