"""All that lies upstream or downstream of an entity."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from headwater.api.scoped.view import ScopedView
from headwater.api.scoped.walk import ScopedWalk
from headwater.catalog import ids
from headwater.catalog.entities import Entity, Side
from headwater.graph.facts import Node
from headwater.graph.search import EdgeFilter, Way
from headwater.graph.walk import Link


class EntityStep(NamedTuple):
    """An edge between two entities, by their ids."""

    near: str
    far: str
    depth: int
    link: Link | None = None  # None where a process or a steward joins the two


class Reach(NamedTuple):
    steps_to: dict[str, list[EntityStep]]  # by their far ends, the nearest first
    truncated: bool


def flows(view: ScopedView, root: Entity, way: Way, depth: int | None, usage: bool) -> Reach:
    """A container stands for its datasets. A process, a DAG or a dashboard lies one step from its own."""
    lead = []
    if root.kind in (ids.DATASET, ids.COLUMN):
        nodes = [Node(str(root.key), root.column)]
    elif root.kind in ids.CONTAINERS:
        nodes = list(map(Node, view.directory.datasets_under(root.id)))
    else:
        lead = list(_to_datasets(view, root, way))
        nodes = [Node(ids.parse(step.far).name) for step in lead]
    start = int(bool(lead))
    walk = view.walk(nodes, way, depth and depth - start, None, EdgeFilter(usage=usage))
    steps = lead + [_step(walk, link, start) for link in walk.steps]
    if way == "downstream":
        onward = (step for step in reversed(steps) if not step.link or step.link.role != "reference")
        reached = {step.far: step.depth for step in onward}
        steps += _to_declared(view, reached | {ids.node(*node): start for node in nodes})
    distinct = {(step.near, step.far, step.depth, step.link and step.link.role): step for step in steps}
    steps_to: dict[str, list[EntityStep]] = defaultdict(list)
    for step in sorted(distinct.values(), key=lambda step: (step.depth, step.far)):
        if depth is not None and step.depth > depth:
            return Reach(steps_to, True)
        steps_to[step.far].append(step)
    return Reach(steps_to, bool(walk.cut_by))


def _step(walk: ScopedWalk, link: Link, start: int) -> EntityStep:
    source, target = (ids.node(*end) for end in walk.ends(link))
    near, far = (target, source) if link.direction == "upstream" else (source, target)
    return EntityStep(near, far, link.depth + start, link)


def _to_datasets(view: ScopedView, root: Entity, way: Way) -> Iterator[EntityStep]:
    side: Side = "inputs" if way == "upstream" else "outputs"
    tasks = view.directory.relationships([root.id], "children") if root.kind == ids.DAG else []
    for each in view.directory.relationships([each.target for each in tasks] or [root.id], side):
        yield EntityStep(root.id, each.far(side), 1)


def _to_declared(view: ScopedView, depths: dict[str, int]) -> Iterator[EntityStep]:
    """The dashboards and the like that stewards say these datasets feed."""
    keys = [parts.name for parts in map(ids.parse, depths) if parts.kind == ids.DATASET]
    for key, fed in view.directory.fed_by(keys).items():
        yield from (EntityStep(ids.dataset(key), each.id, depths[ids.dataset(key)] + 1) for each in fed)
