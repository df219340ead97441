"""Which datasets lie upstream of which, asked of the graph's search."""

from collections.abc import Collection, Iterator

from headwater.graph.facts import Node
from headwater.graph.graph import Graph
from headwater.graph.search import EdgeFilter, Way
from headwater.graph.walk import Walk


def walk_from(
    graph: Graph, keys: Collection[str], way: Way, follow: EdgeFilter, depth: int | None = None
) -> Walk:
    """Keys that the graph does not have lead nowhere."""
    roots = [Node(key) for key in keys if key in graph.entities.by_key]
    return graph.walk(roots, way, depth, follow=follow)


def reached(graph: Graph, keys: Collection[str], way: Way, follow: EdgeFilter) -> set[str]:
    """One of `keys` is among them only if an edge from another dataset leads to it."""
    return {link.far.key for link in walk_from(graph, keys, way, follow).links if link.source != link.target}


def paths(
    graph: Graph, sources: Collection[str], targets: Collection[str], follow: EdgeFilter
) -> Iterator[tuple[str, ...]]:
    """A shortest chain of keys from each source to each other target that it feeds.

    It takes one search for each member of the smaller side.
    """
    way: Way = "downstream" if len(sources) <= len(targets) else "upstream"
    starts, ends = (sources, set(targets)) if way == "downstream" else (targets, set(sources))
    for start in sorted(starts):
        chains: dict[str, tuple[str, ...]] = {start: (start,)}
        for link in walk_from(graph, [start], way, follow).links:
            near, far = (link.source, link.target) if way == "downstream" else (link.target, link.source)
            if far not in chains:
                chains[far] = (*chains[near], far) if way == "downstream" else (far, *chains[near])
                if far in ends:
                    yield chains[far]
