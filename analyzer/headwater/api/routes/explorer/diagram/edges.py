"""The edges between a diagram's nodes."""

from collections.abc import Iterator
from itertools import product

from headwater.api.replies import Reply
from headwater.api.routes.explorer.diagram.comparison import ChangeKind, Comparison
from headwater.api.routes.explorer.diagram.expansion import Expansion, short_id
from headwater.api.routes.explorer.diagram.focus import Focus
from headwater.catalog import ids
from headwater.catalog.entities import FROM_THE_GRAPH, INACTIVE, Relationship, Side, Status

_FORWARD: dict[Side, Side] = {"outputs": "inputs", "children": "parents"}


class DiagramEdge(Reply):
    """All the relationships of one shape between two nodes. The fields are the leading one's."""

    id: str
    source: str
    target: str
    subtype: str
    caption: str  # the subtypes that the edge's own look does not tell
    flow: bool
    status: Status
    active: bool
    description: str | None
    pivot: bool
    of_run: bool  # the runs that the diagram is about stated it
    change: ChangeKind | None


def edge_id(relationship: Relationship) -> str:
    return short_id(f"{relationship.source} {relationship.shape} {relationship.target}")


def edges(expansion: Expansion, focus: Focus, comparison: Comparison | None) -> Iterator[DiagramEdge]:
    """Every flow between shown entities. A parent's edge is drawn only where either end was opened."""
    pivot, of_run = focus.relationship, focus.run_graph.flows if focus.run_graph else {}
    for side, group in _groups(expansion, focus):
        lead = group[0]
        sources = expansion.facing(lead.source, side, lead.target)
        targets = expansion.facing(lead.target, _FORWARD[side], lead.source)
        around = {place.parent for place in expansion.places[lead.target]}
        if side == "children" and (
            any(place.id in around for place in sources) or not (lead == pivot or _is_opened(expansion, lead))
        ):
            continue
        keys = ids.parse(lead.source).name, ids.parse(lead.target).name
        for source, target in product(sources, targets):
            repeats = (place.id.partition("-")[2] for place in (source, target))
            yield DiagramEdge(
                id="-".join([edge_id(lead), *repeats]).rstrip("-"),
                source=source.id,
                target=target.id,
                subtype=lead.subtype,
                caption=", ".join(
                    each.subtype for each in group if each.subtype not in (*FROM_THE_GRAPH, "feeds")
                ),
                flow=lead.shape == "flow",
                status=lead.status,
                active=lead.status not in INACTIVE,
                description=lead.description,
                pivot=lead == pivot,
                of_run=lead.id in of_run,
                change=expansion.neighbourhood.change(lead)
                or ("changed" if comparison and keys in comparison.pairs else None),
            )


def _is_opened(expansion: Expansion, relationship: Relationship) -> bool:
    return any(
        relationship.target in expansion.page(place, "children")
        for place in expansion.places[relationship.source]
    ) or any(
        relationship.source in expansion.page(place, "parents")
        for place in expansion.places[relationship.target]
    )


def _groups(expansion: Expansion, focus: Focus) -> Iterator[tuple[Side, list[Relationship]]]:
    """The pivot is there even if the layer or the filters would hide it."""
    groups = {
        (id, side, far): [each.relationship for each in neighbours]
        for id in expansion.shown
        for side in _FORWARD
        for far, neighbours in expansion.neighbourhood.side(id, side).shown.items()
        if far in expansion.shown
    }
    for each in filter(expansion.neighbourhood.filters.shows, focus.task_edges):
        if each.source in expansion.shown and each.target in expansion.shown:
            groups.setdefault((each.source, "outputs", each.target), [each])
    if pivot := focus.relationship:
        group = groups.setdefault(
            (pivot.source, "outputs" if pivot.shape == "flow" else "children", pivot.target), []
        )
        group[:] = [pivot, *(each for each in group if each != pivot)]
    for (_, side, _), group in groups.items():
        yield side, sorted(group, key=lambda each: (each != pivot, each.status in INACTIVE))
