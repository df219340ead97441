"""Points of view on the entities: which subtypes show, and which parents hold their children inside them."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

from headwater.catalog.entities import INACTIVE, Entity, Relationship
from headwater.config import Project
from headwater.model.errors import NotFoundError

ANY = "*"


class Nesting(NamedTuple):
    """The parent and the child are each a subtype, a kind such as `dataset`, or `*`."""

    parent: str
    relationship: str
    child: str


@dataclass(frozen=True)
class Layer:
    name: str
    description: str = ""
    default: bool = False
    entities: tuple[str, ...] | None = None  # subtypes, or kinds such as `dataset` and `process`; None is all
    relationships: tuple[str, ...] | None = None
    nest: tuple[Nesting, ...] = ()

    def shows(self, part: Entity | Relationship) -> bool:
        subtypes = self.entities if isinstance(part, Entity) else self.relationships
        return subtypes is None or is_any_of(part, subtypes)

    def nests(self, parent: Entity, relationship: Relationship, child: Entity) -> bool:
        return relationship.shape == "parent" and any(
            each.relationship == relationship.subtype
            and is_any_of(parent, [each.parent])
            and is_any_of(child, [each.child])
            for each in self.nest
        )


@dataclass(frozen=True)
class Filters:
    """What narrows a layer further."""

    hide: Collection[str] = ()  # subtypes of entities
    hide_relationship: Collection[str] = ()
    hide_status: Collection[str] = ()
    active: bool = False  # hide what is disabled or expired

    def shows(self, part: Entity | Relationship) -> bool:
        return not (
            part.subtype in (self.hide if isinstance(part, Entity) else self.hide_relationship)
            or part.status in self.hide_status
            or (self.active and part.status in INACTIVE)
        )


def is_any_of(part: Entity | Relationship, subtypes: Collection[str]) -> bool:
    return part.subtype in subtypes or ANY in subtypes or (isinstance(part, Entity) and part.kind in subtypes)


BASE = Layer("Base", "Every entity and relationship, with nothing nested.")
SHIPPED = (
    BASE,
    Layer(
        "Data flow",
        "Datasets and their columns, from sources to dashboards.",
        default=True,
        entities=("dataset", "column", "dashboard"),
        relationships=("lineage", "usage", "feeds", "structure"),
        nest=(Nesting("dataset", "structure", "column"),),
    ),
    Layer(
        "Pipelines",
        "The tasks, jobs and files that read and write each dataset, inside their DAGs.",
        entities=("dataset", "dashboard", "process", "dag"),
        relationships=("reads", "writes", "feeds", "contains"),
        nest=(Nesting("dag", "contains", "task"),),
    ),
    Layer(
        "Governance",
        "Who owns each dataset, and which agreements share it with whom.",
        entities=("dataset", "dashboard", "namespace", "database", "schema", "user", "unit", "agreement"),
        relationships=("owns", "domain", "member", "shares", "adherence", "access", "contains"),
        nest=(Nesting("agreement", "shares", ANY), Nesting("unit", "member", "user")),
    ),
)


def layers_of(project: Project) -> list[Layer]:
    """A layer of the project's own replaces the shipped one of its name. Exactly one is the default."""
    if "layers" not in project.settings:
        return list(SHIPPED)
    from headwater.catalog.layer_settings import configured

    own = configured(project)
    layers = {layer.name.lower(): layer for layer in (*SHIPPED, *own)}
    chosen = next(layer.name.lower() for layer in (*own, *SHIPPED) if layer.default)
    return [replace(layer, default=name == chosen) for name, layer in layers.items()]


def pick(layers: Collection[Layer], name: str | None) -> Layer:
    """By its name in any case, or the default."""
    for layer in layers:
        if layer.default if name is None else layer.name.lower() == name.strip().lower():
            return layer
    raise NotFoundError(f"There is no layer {name!r}. The layers are:", [layer.name for layer in layers])
