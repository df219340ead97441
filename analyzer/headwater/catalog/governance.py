"""Users, units, agreements and whatever else people declare, with the relationships that they state."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from headwater.catalog import ids
from headwater.catalog.edits import Edited
from headwater.catalog.entities import INACTIVE, STATED, Entity, Relationship
from headwater.catalog.ids import Triple
from headwater.catalog.records import Record
from headwater.catalog.snapshot import Catalog
from headwater.model import times

PEOPLE = (ids.USER, ids.UNIT)
_PREFIXES = {"user": ids.USER, "unit": ids.UNIT, "team": ids.UNIT, "group": ids.UNIT}


class Governance:
    """A user or a unit exists by being named, as an owner say. Their names match ignoring case."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._edits = catalog, catalog.edits

    def entity(self, id: str) -> Entity | None:
        if edited := self._edits.entities.get(id.lower()):
            return self._declared(edited)
        kind, name, _ = ids.parse(self._named.get(id.lower(), "") if id.startswith(PEOPLE) else "")
        return Entity(ids.make(kind, name), kind, kind, name) if name else None

    def all(self) -> list[str]:
        declared = {same: edited.target for same, edited in self._edits.entities.items()}
        return sorted((self._named | declared).values())

    def person(self, name: str, usual: str = ids.USER) -> str:
        """The id of the unit of this name if one is declared, else of a user. `team:x` is a unit."""
        meant = self._meant(name, usual)
        declared = self._edits.entities.get(meant.lower())
        return declared.target if declared else self._named.get(meant.lower(), meant)

    def from_source(self, id: str) -> list[Relationship]:
        """Those that were stated, or that a declared entity's fields imply. Records' are `of_records`."""
        return self._relationships[0].get(id, [])

    def to_target(self, id: str) -> list[Relationship]:
        return self._relationships[1].get(id, [])

    def stated(self) -> list[Relationship]:
        return sorted(
            (each for group in self._relationships[0].values() for each in group), key=lambda r: r.id
        )

    def of_records(self, records: Iterable[Record]) -> Iterator[Relationship]:
        """From each dataset's owner, unit and readers."""
        for record in records:
            dataset = ids.dataset(record.key)
            yield from self._implied(dataset, record.owner, record.unit)
            for name in record.access or ():
                yield Relationship.known(self.person(name), "access", dataset)

    def datasets_of(self, person: str) -> Iterator[Relationship]:
        """To the datasets that a user or a unit owns, holds or may read by name."""
        name = ids.parse(person).name
        keys = set().union(*(self._catalog.having(field, name) for field in ("owner", "unit", "access")))
        return (
            each for each in self.of_records(self._catalog.records(sorted(keys))) if each.source == person
        )

    def _meant(self, name: str, usual: str) -> str:
        prefix, _, rest = name.partition(":")
        if prefix.lower() in _PREFIXES and rest.strip():
            return ids.make(_PREFIXES[prefix.lower()], rest.strip())
        return ids.make(ids.UNIT if ids.make(ids.UNIT, name).lower() in self._units else usual, name)

    def _declared(self, edited: Edited) -> Entity:
        (kind, name, _), said = ids.parse(edited.target), edited.fields
        status, attributes = said.get("status", "approved"), dict(said.get("attributes") or {})
        if expires := said.get("expires"):
            attributes["expires"] = expires
            if status not in INACTIVE and expires < times.to_datetime(self._catalog.now()).date().isoformat():
                status = "expired"
        facts = {field: said.get(field) for field in ("description", "owner", "unit")}
        tags = tuple(said.get("tags") or ())
        return Entity(
            edited.target,
            kind,
            kind,
            said.get("title") or name,
            status,
            **facts,
            tags=tags,
            attributes=attributes,
        )

    def _implied(self, id: str, owner: str | None, unit: str | None) -> Iterator[Relationship]:
        if owner:
            yield Relationship.known(self.person(owner), "owns", id)
        if unit:
            subtype = "member" if ids.parse(id).kind == ids.USER else "domain"
            yield Relationship.known(self.person(unit, ids.UNIT), subtype, id)

    def _current(self, id: str) -> str:
        """An id as it is spelled now."""
        if declared := self._edits.entities.get(id.lower()):
            return declared.target
        return self._named.get(id.lower(), id) if ids.parse(id).kind in PEOPLE else self._catalog.spelling(id)

    @cached_property
    def _units(self) -> set[str]:
        """In lower case: those that are declared, or that something is said to belong to."""
        edits = (*self._edits.datasets.values(), *self._edits.entities.values())
        held = {ids.make(ids.UNIT, each.fields["unit"]).lower() for each in edits if each.fields.get("unit")}
        return held | {same for same in self._edits.entities if ids.parse(same).kind == ids.UNIT}

    @cached_property
    def _named(self) -> dict[str, str]:
        """The ids of the users and units that anything names, by their lower case."""
        found = [self._meant(name, ids.USER) for name in self._catalog.graph.inventory.given("owner")]
        for each in (*self._edits.datasets.values(), *self._edits.entities.values()):
            names = [each.fields.get("owner"), each.fields.get("unit"), *(each.fields.get("access") or ())]
            found += [self._meant(name, ids.USER) for name in names if name]
        for each in self._edits.relationships.values():
            found += [end for end in _triple(each)[::2] if ids.parse(end).kind in PEOPLE]
        return {id.lower(): id for id in sorted(found)}

    @cached_property
    def _relationships(self) -> tuple[dict[str, list[Relationship]], dict[str, list[Relationship]]]:
        found = {
            each.id: each
            for edited in self._edits.entities.values()
            for each in self._implied(edited.target, edited.fields.get("owner"), edited.fields.get("unit"))
        }
        for edited in self._edits.relationships.values():
            triple, said = _triple(edited), edited.fields
            triple = triple._replace(source=self._current(triple.source), target=self._current(triple.target))
            shape = STATED.get(triple.subtype) or said.get("shape", "flow")
            status, description = said.get("status", "approved"), said.get("description")
            found[triple.id] = Relationship(
                triple.id, triple.source, triple.target, triple.subtype, shape, status, description
            )
        by_source, by_target = defaultdict(list), defaultdict(list)
        for each in found.values():
            by_source[each.source].append(each)
            by_target[each.target].append(each)
        return dict(by_source), dict(by_target)


def _triple(edited: Edited) -> Triple:
    triple = Triple.parse(edited.target)
    assert triple is not None
    return triple
