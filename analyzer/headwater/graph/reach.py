"""Which of many datasets feed which others, at a cost that follows the edges and not the pairs."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from headwater.graph.facts import Node
from headwater.graph.graph import Graph
from headwater.graph.search import EdgeFilter, Way
from headwater.graph.walk import Walk


def walk_from(
    graph: Graph, keys: Iterable[str], way: Way, follow: EdgeFilter, depth: int | None = None
) -> Walk:
    """A walk between datasets. Keys that the graph does not have lead nowhere."""
    return graph.walk([Node(key) for key in keys if key in graph], way, depth, follow=follow)


class Route(NamedTuple):
    """A shortest chain of datasets. Routes share their beginnings."""

    start: str
    end: str
    depth: int = 0
    before: "Route | None" = None

    def keys(self, most: int) -> tuple[str, ...]:
        """Of a longer route, the start and the last ones."""
        last: list[str] = []
        route = self
        while route.before and len(last) < most - 1:
            last.append(route.end)
            route = route.before
        return (self.start, *reversed(last))


class UpstreamGraph:
    """All that lies upstream of some datasets."""

    def __init__(self, graph: Graph, keys: Collection[str], follow: EdgeFilter) -> None:
        self._sources: dict[str, list[str]] = defaultdict(list)
        self._targets: dict[str, list[str]] = defaultdict(list)
        links = walk_from(graph, keys, "upstream", follow).links
        for source, target in sorted({(link.source, link.target) for link in links}):
            self._sources[target].append(source)
            self._targets[source].append(target)
        self.keys = {*keys, *self._targets}

    def furthest(self, among: Collection[str]) -> set[str]:
        """Those that no other of them feeds, unless they feed it in turn."""
        found: set[str] = set()
        fed: set[str] = set()
        for loop in self._loops():
            if any(source in fed for key in loop for source in self._sources[key]):
                fed.update(loop)
            elif members := [key for key in loop if key in among]:
                found.update(members)
                fed.update(loop)
        return found

    def nearest(self, starts: Iterable[str], most: int) -> dict[str, list[Route]]:
        """For each dataset, the routes to it from the `most` nearest of these, itself included."""
        found = {key: {key: Route(key, key)} for key in sorted(starts)}
        waiting = deque(routes[key] for key, routes in found.items())
        while waiting:
            route = waiting.popleft()
            for target in self._targets[route.end]:
                routes = found.setdefault(target, {})
                if len(routes) < most and route.start not in routes:
                    routes[route.start] = Route(route.start, target, route.depth + 1, route)
                    waiting.append(routes[route.start])
        return {key: list(routes.values()) for key, routes in found.items()}

    def _loops(self) -> Iterable[list[str]]:
        """The strongly connected components, each after those that feed it, by Kosaraju's method."""
        placed: set[str] = set()
        for first in reversed(postorder({key: self._targets[key] for key in self.keys})):
            if first not in placed:
                placed.add(first)
                loop = [first]
                for key in loop:
                    loop += (new := [source for source in self._sources[key] if source not in placed])
                    placed.update(new)
                yield loop


def postorder(neighbours: Mapping[str, Sequence[str]]) -> list[str]:
    """The keys, each after its neighbours. A cycle is cut where it closes."""
    order: dict[str, None] = {}
    entered: set[str] = set()
    waiting = sorted(neighbours)
    while waiting:
        if waiting[-1] in entered:
            order[waiting.pop()] = None
        else:
            entered.add(waiting[-1])
            waiting += [key for key in neighbours[waiting[-1]] if key in neighbours and key not in entered]
    return list(order)
