"""Turns what a person asks of entities and relationships into the changes of a log entry."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from headwater.catalog import ids
from headwater.catalog.directory import Directory
from headwater.catalog.edits import Edit
from headwater.catalog.entities import DERIVED, STATED
from headwater.catalog.governance import PEOPLE
from headwater.catalog.ids import Triple
from headwater.catalog.inputs import EntityFields, EntityName, RelationshipFields
from headwater.catalog.snapshot import Catalog
from headwater.config import checked
from headwater.model.errors import InputError, NotFoundError

# The kinds of entity at the two ends of a subtype, where not every kind will do.
_ENDS: dict[str, tuple[tuple[str, ...] | None, tuple[str, ...] | None]] = {
    "owns": (PEOPLE, None),
    "member": ((ids.UNIT,), (ids.USER,)),
    "shares": ((ids.AGREEMENT,), (ids.DATASET, ids.DASHBOARD, *ids.CONTAINERS)),
    "adherence": ((ids.AGREEMENT,), PEOPLE),
}


class _List(NamedTuple):
    subtype: str
    backward: bool = False  # the entity is the target


_LISTS = {
    "datasets": _List("shares"),
    "adherents": _List("adherence"),
    "members": _List("member"),
    "reads": _List("feeds", backward=True),
}


def id_to_declare(directory: Directory, text: str) -> str:
    kind, colon, name = text.strip().partition(":")
    if not colon or name.startswith("//"):
        raise InputError(f"Name the entity as SUBTYPE:NAME, such as unit:finance, not {text!r}.")
    parts = checked(EntityName, {"subtype": kind, "name": name})
    if parts.subtype in (*ids.FROM_THE_GRAPH, ids.RELATIONSHIP, "table", "view", "task"):
        raise InputError(
            f"A {parts.subtype} comes from the graph, and cannot be declared. "
            "`headwater catalog add` registers a dataset."
        )
    id = ids.make(parts.subtype, parts.name)
    return known.id if (known := directory.governance.entity(id)) else id


def entity_changes(catalog: Catalog, text: str, fields: Mapping[str, Any]) -> list[Edit]:
    change = entity_change(id_to_declare(catalog.directory, text), fields)
    return [change, *list_changes(catalog.after([change]).directory, change["target"], fields)]


def entity_change(id: str, fields: Mapping[str, Any]) -> Edit:
    """Without its lists, which `list_changes` makes once the entities that they name exist."""
    said = checked(EntityFields, fields).given()
    return {"target": id, "set": {name: value for name, value in said.items() if name not in _LISTS}}


def list_changes(directory: Directory, id: str, fields: Mapping[str, Any]) -> Iterator[Edit]:
    for name, others in checked(EntityFields, fields).given().items():
        if name not in _LISTS:
            continue
        subtype, backward = _LISTS[name]
        ends = [(other, id) if backward else (id, other) for other in others or ()]
        triples = [triple_for(directory, source, subtype, target) for source, target in ends]
        yield from ({"target": triple.id, "set": {}} for triple in triples)
        kept = {directory.catalog.edits.same(triple.id) for triple in triples}
        for each in (directory.governance.to_target if backward else directory.governance.from_source)(id):
            if each.subtype == subtype and directory.catalog.edits.same(each.id) not in kept:
                yield {"target": each.id, "remove": True}


def entity_removal(catalog: Catalog, text: str) -> list[Edit]:
    """Its relationships go with it."""
    id, edits = catalog.directory.resolve(text), catalog.edits
    kind = ids.parse(id).kind
    if kind in ids.FROM_THE_GRAPH:
        raise InputError(f"{id} comes from the graph. `headwater catalog rm` removes a dataset's record.")
    related = [each.target for triple, each in edits.relationships.items() if edits.same(id) in triple[::2]]
    if not (related or edits.of(id)):
        raise InputError(f"{id} exists only because something names it as its owner, unit or reader.")
    return [{"target": each, "remove": True} for each in (id, *related)]


def relationship_change(
    directory: Directory, source: str, subtype: str, target: str, fields: Mapping[str, Any]
) -> Edit:
    triple, said = triple_for(directory, source, subtype, target), checked(RelationshipFields, fields).given()
    if triple.subtype in STATED and said.pop("shape", STATED[triple.subtype]) != STATED[triple.subtype]:
        raise InputError(f"The shape of {triple.subtype} is always {STATED[triple.subtype]}.")
    return {"target": triple.id, "set": said}


def relationship_removal(catalog: Catalog, source: str, subtype: str, target: str) -> Edit:
    """By their ids, its ends need not exist any longer."""
    edits, triple = catalog.edits, Triple(source, subtype, target)
    triple = triple if edits.of(triple.id) else triple_for(catalog.directory, source, subtype, target)
    if not edits.of(triple.id):
        raise NotFoundError(f"Nobody has stated that {triple.source} {triple.subtype} {triple.target}.")
    return {"target": triple.id, "remove": True}


def triple_for(directory: Directory, source: str, subtype: str, target: str) -> Triple:
    subtype = checked(EntityName, {"subtype": subtype, "name": "-"}).subtype
    if subtype in DERIVED:
        raise InputError(
            f"Headwater derives {subtype} relationships itself. State one of {', '.join(STATED)}, "
            "or a subtype of your own."
        )
    kinds = _ENDS.get(subtype, (None, None))
    triple = Triple(
        _end(directory, source, kinds[0], subtype), subtype, _end(directory, target, kinds[1], subtype)
    )
    if triple.source == triple.target:
        raise InputError(f"A relationship needs two entities, but both ends are {triple.source}.")
    return triple


def _end(directory: Directory, text: str, kinds: tuple[str, ...] | None, subtype: str) -> str:
    """A user or a unit need not be declared first."""
    kind, name, _ = ids.parse(text.strip())
    if kind in PEOPLE or (kinds and set(kinds) <= set(PEOPLE) and not directory.entities([text.strip()])):
        given = checked(EntityName, {"subtype": ids.USER, "name": text}).name
        id = directory.governance.person(given, kinds[0] if kinds else ids.USER)
    elif kinds == (ids.AGREEMENT,) and not name:
        id = directory.resolve(ids.make(ids.AGREEMENT, kind))
    else:
        id = directory.resolve(text)
    if kinds and ids.parse(id).kind not in kinds:
        raise InputError(
            f"That end of {subtype} must be of the kind {' or '.join(kinds)}, which {id} is not."
        )
    return id
