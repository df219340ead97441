"""Entities, and the relationships between them."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal, get_args

from headwater.catalog.ids import Triple

Status = Literal["imported", "draft", "pending", "rejected", "approved", "deprecated", "expired", "disabled"]
STATUSES: tuple[Status, ...] = get_args(Status)
INACTIVE: frozenset[Status] = frozenset({"expired", "disabled"})

Shape = Literal["flow", "parent"]  # from input to output, or from parent to child
Side = Literal["inputs", "outputs", "parents", "children"]
SHAPE_OF: dict[Side, Shape] = {
    "inputs": "flow",
    "outputs": "flow",
    "parents": "parent",
    "children": "parent",
}

# The relationship subtypes that Headwater knows. People may state those in the second group, and add others.
DERIVED: dict[str, Shape] = {
    "lineage": "flow",
    "usage": "flow",
    "reads": "flow",  # dataset -> process
    "writes": "flow",  # process -> dataset
    "contains": "parent",  # namespace > database > schema > dataset, DAG > task
    "structure": "parent",  # dataset > column
    "domain": "parent",  # unit > what belongs to it, other units included
    "access": "parent",  # user or unit > dataset that it may read
}
STATED: dict[str, Shape] = {
    "feeds": "flow",  # dataset -> a dashboard or other entity that people declared
    "owns": "parent",  # user or unit > anything
    "member": "parent",  # unit > user
    "shares": "parent",  # agreement > dataset, or a container of datasets
    "adherence": "parent",  # agreement > user or unit
}
# Those that say nothing of what people have stated.
FROM_THE_GRAPH = ("lineage", "usage", "reads", "writes", "contains", "structure")


@dataclass(frozen=True)
class Entity:
    id: str
    kind: str  # how its id begins: dataset, column, process, user and so on
    subtype: str  # its kind, but finer for a dataset (table, view, ...) and a process (task, sql_file, ...)
    name: str
    status: Status = "imported"
    key: str | None = None  # of a dataset, a column's dataset, or a process
    column: str | None = None
    platform: str | None = None
    dag_id: str | None = None
    description: str | None = None
    owner: str | None = None
    unit: str | None = None
    tags: tuple[str, ...] = ()
    attributes: dict[str, Any] = field(default_factory=dict, hash=False)

    def to_entity_dict(self) -> dict[str, Any]:
        """What every kind of entity has."""
        return {each.name: getattr(self, each.name) for each in fields(Entity)}


@dataclass(frozen=True)
class Relationship:
    id: str
    source: str  # the input, or the parent
    target: str
    subtype: str
    shape: Shape
    status: Status = "imported"
    description: str | None = None

    @classmethod
    def known(cls, source: str, subtype: str, target: str, status: Status = "imported") -> "Relationship":
        shape = DERIVED.get(subtype) or STATED[subtype]
        return cls(Triple(source, subtype, target).id, source, target, subtype, shape, status)

    def far(self, side: Side) -> str:
        """The end that lies on this side."""
        return self.source if is_backward(side) else self.target

    def near(self, side: Side) -> str:
        return self.target if is_backward(side) else self.source


def is_backward(side: Side) -> bool:
    return side in ("inputs", "parents")
