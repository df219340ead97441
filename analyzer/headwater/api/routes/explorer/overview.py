"""What the explorer needs before any pivot: the layers and subtypes, and a summary for its start page."""

from collections.abc import Iterable

from fastapi import APIRouter

from headwater.api.dependencies import StoreDep, ViewDep
from headwater.api.replies import Reply
from headwater.api.scopes import Scope
from headwater.catalog import ids
from headwater.catalog.entities import STATUSES, Entity, Relationship, Status
from headwater.catalog.freshness import Freshness
from headwater.catalog.layers import Layer
from headwater.client.doctor import Diagnosis
from headwater.model import times

router = APIRouter()

_STARTS = 9


class LayerRelationship(Reply):
    subtype: str
    flow: bool
    nests: bool


class LayerLegend(Reply):
    name: str
    description: str
    entities: list[str]
    relationships: list[LayerRelationship]


class Overview(Reply):
    layers: list[LayerLegend]
    entity_subtypes: list[str]
    relationship_subtypes: list[str]
    statuses: list[Status]
    notices: list[Diagnosis]  # for the top of every page


class Start(Reply):
    entity: Entity
    freshness: Freshness | None


class Summary(Reply):
    """A count that the caller may not know is None."""

    datasets: int
    stale: int | None
    problems: int | None
    starts: list[Start]  # the datasets that the most processes read or write


class StoreStatus(Reply):
    revision: str  # while it stays the same, so does every answer but for the ages in it
    time: str


@router.get("/status")
def get_status(store: StoreDep) -> StoreStatus:
    """Open pages ask for this every few seconds. A dataset turns stale with no change to the store."""
    view = store.view()
    stale = len(view.stale()) if view.caller.can(Scope.CATALOG_READ) else 0
    return StoreStatus(
        revision=f"{view.revision}.{stale}.{view.caller.name}", time=str(times.to_iso(times.now()))
    )


@router.get("/overview")
def get_overview(store: StoreDep) -> Overview:
    entities, relationships = store.view().directory.subtypes()
    return Overview(
        layers=[_legend(layer, entities, relationships) for layer in store.layers()],
        entity_subtypes=_distinct([*(each.subtype for each in entities), ids.COLUMN]),
        relationship_subtypes=[each.subtype for each in relationships],
        statuses=list(STATUSES),
        notices=store.notices(),
    )


@router.get("/summary")
def get_summary(view: ViewDep) -> Summary:
    busiest, has_catalog = view.busiest(_STARTS), view.caller.can(Scope.CATALOG_READ)
    freshness = view.freshness(busiest)
    return Summary(
        datasets=len(view.record_keys() if has_catalog else view.dataset_keys()),
        stale=len(view.stale()) if has_catalog else None,
        problems=len(view.problems()) if view.caller.can(Scope.PROCESSES, Scope.COLUMNS) else None,
        starts=[Start(entity=each, freshness=freshness.get(each.key)) for each in view.records(busiest)],
    )


def _legend(layer: Layer, entities: list[Entity], relationships: list[Relationship]) -> LayerLegend:
    nested = {each.relationship for each in layer.nest}
    return LayerLegend(
        name=layer.name,
        description=layer.description,
        entities=_distinct(each.subtype for each in entities if layer.shows(each)),
        relationships=[
            LayerRelationship(subtype=each.subtype, flow=each.shape == "flow", nests=each.subtype in nested)
            for each in filter(layer.shows, relationships)
        ],
    )


def _distinct(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))
