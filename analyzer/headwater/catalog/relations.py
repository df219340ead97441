"""Gathers an entity's relationships from the graph, the hierarchy and what people have stated."""

from collections.abc import Iterable, Iterator

from headwater.catalog import ids
from headwater.catalog.entities import SHAPE_OF, Relationship, Side, is_backward
from headwater.catalog.governance import PEOPLE, Governance
from headwater.catalog.hierarchy import Hierarchy
from headwater.catalog.imported import ImportedEntities
from headwater.catalog.snapshot import Catalog
from headwater.graph.facts import Node


class Relations:
    def __init__(
        self, catalog: Catalog, imported: ImportedEntities, hierarchy: Hierarchy, governance: Governance
    ) -> None:
        self._catalog, self._imported = catalog, imported
        self._hierarchy, self._governance = hierarchy, governance

    def of(self, wanted: set[str], side: Side, columns: bool) -> Iterator[Relationship]:
        ordered = sorted(wanted)
        if side == "parents":
            yield from self._parents(ordered)
        elif side == "children":
            yield from self._children(ordered, columns)
        else:
            yield from self._flows(list(map(ids.parse, ordered)), side)
        stated = self._governance.to_target if is_backward(side) else self._governance.from_source
        yield from (each for id in ordered for each in stated(id) if each.shape == SHAPE_OF[side])

    def beneath(self, id: str) -> set[str]:
        """The entity's descendants. Columns are among them only for a dataset's own id."""
        found: set[str] = set()
        level = {id}
        while level:
            containers = {each for each in level if ids.parse(each).kind in ids.CONTAINERS}
            related = self.of(level - containers, "children", columns=not found)
            below = {each.target for each in related}
            level = below.union(*map(self._hierarchy.children, containers)) - found
            found |= level
            level = {
                each
                for each in level
                if not each.startswith(ids.DATASET) or self._governance.from_source(each)
            }
        return found - {id}

    def _flows(self, parts: list[ids.Parts], side: Side) -> Iterator[Relationship]:
        keys = names_among(parts, ids.DATASET)
        yield from self._imported.edges(list(map(Node, keys)), side)
        yield from self._imported.edges(columns_among(parts), side)
        yield from self._imported.processes_beside(keys, side)
        yield from self._imported.datasets_beside(names_among(parts, ids.PROCESS), side)

    def _parents(self, wanted: list[str]) -> Iterator[Relationship]:
        parts = list(map(ids.parse, wanted))
        for id, (kind, name, _) in zip(wanted, parts, strict=True):
            if kind == ids.COLUMN:
                yield Relationship.known(ids.dataset(name), "structure", id)
            elif kind == ids.DATASET:
                yield Relationship.known(self._hierarchy.above(name)[-1], "contains", id)
            elif kind in ids.CONTAINERS and (parent := self._hierarchy.parent(id)):
                yield Relationship.known(parent, "contains", id)
        yield from self._imported.dags_over(names_among(parts, ids.PROCESS))
        keys = filter(self._catalog.find, names_among(parts, ids.DATASET))
        yield from self._governance.of_records(self._catalog.records(keys))

    def _children(self, wanted: list[str], columns: bool) -> Iterator[Relationship]:
        for id in wanted:
            kind, name, _ = ids.parse(id)
            if kind == ids.DATASET and columns and self._catalog.find(name):
                for column in self._imported.columns_of(self._catalog.record(name)):
                    yield Relationship.known(id, "structure", ids.column(name, column))
            elif kind in (*ids.CONTAINERS, ids.DAG):
                children = (
                    self._imported.tasks.get(id, []) if kind == ids.DAG else self._hierarchy.children(id)
                )
                yield from (Relationship.known(id, "contains", child) for child in children)
            elif kind in PEOPLE:
                yield from self._governance.datasets_of(id)


def names_among(parts: Iterable[ids.Parts], kind: str) -> list[str]:
    return [each.name for each in parts if each.kind == kind]


def columns_among(parts: Iterable[ids.Parts]) -> list[Node]:
    return [Node(each.name, each.column) for each in parts if each.kind == ids.COLUMN]
