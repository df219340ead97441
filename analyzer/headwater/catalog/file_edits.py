"""Turns a catalog file into the changes of one log entry."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

from headwater.catalog import entity_edits, ids, record_edits
from headwater.catalog.directory import Directory
from headwater.catalog.document import CatalogFile, YamlMapping, named_items
from headwater.catalog.edits import Edit
from headwater.catalog.inputs import ColumnFields
from headwater.catalog.snapshot import Catalog
from headwater.config import checked
from headwater.model.dataset import Dataset
from headwater.model.errors import InputError

_SUBTYPES = {"units": ids.UNIT, "users": ids.USER, "agreements": ids.AGREEMENT, "dashboards": ids.DASHBOARD}
Action = Literal["added", "changed", "removed"]
_Declared = list[
    tuple[YamlMapping, str, dict[str, Any]]
]  # each item with its id, and its fields beside its name


@dataclass(frozen=True)
class Applied:
    action: Action
    id: str
    fields: tuple[str, ...] = ()
    in_graph: bool | None = None  # of a dataset


def changes_for(catalog: Catalog, document: CatalogFile, prune: bool = False) -> list[Edit]:
    """Records and entities come first, so that the file may name them anywhere."""
    datasets, entities = _datasets(catalog, document), _entities(catalog.directory, document)
    _refuse_repeats(catalog, document, datasets + entities)
    changes = []
    for item, id, fields in datasets:
        with _at(document, item):
            own = {name: value for name, value in fields.items() if name != "columns"}
            changes.append(record_edits.record_change(catalog, ids.parse(id).name, own))
    for item, id, fields in entities:
        with _at(document, item):
            changes.append(entity_edits.entity_change(id, fields))
    changes += _dependent(catalog.after(changes).directory, document, datasets, entities)
    changes = [change | {"file": document.name} for change in changes]
    return changes + list(_pruning(catalog, document.name, changes)) if prune else changes


def summary(before: Catalog, changes: list[Edit]) -> list[Applied]:
    after, found = before.after(changes), []
    for id in {before.edits.same(each["target"]): each["target"] for each in changes}.values():
        kind, key, _ = ids.parse(id)
        in_graph = before.graph.find(key) is not None if kind == ids.DATASET else None
        old, new = (_said(each, id, exists=in_graph or kind == ids.COLUMN) for each in (before, after))
        if old == new:
            continue
        action: Action = "added" if old is None else "removed" if new is None else "changed"
        old, new = old or {}, new or {}
        fields = tuple(name for name in {**new, **old} if old.get(name, ...) != new.get(name, ...))
        found.append(Applied(action, id, fields, in_graph))
    return found


def _said(catalog: Catalog, id: str, exists: bool) -> Mapping[str, Any] | None:
    """None if there is no such thing. One that `exists` is there though nobody has said anything of it."""
    edited = catalog.edits.of(id)
    if edited is None:
        return {} if exists else None
    return None if edited.hidden else edited.fields


@contextmanager
def _at(document: CatalogFile, item: YamlMapping) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        place = f"{document.path}:{item.line}" if item.line else document.path
        raise InputError(f"{place}: {error}") from None


def _text(fields: dict[str, Any], name: str) -> str:
    """Takes a field that must be there out of the others."""
    value = fields.pop(name, None)
    if not isinstance(value, str) or not value.strip():
        raise InputError(f"this item needs a {name}, as one line of text.")
    return value.strip()


def _datasets(catalog: Catalog, document: CatalogFile) -> _Declared:
    found = []
    for item in document.sections["datasets"]:
        with _at(document, item):
            fields = dict(item)
            found.append((item, ids.dataset(_key(catalog, fields)), fields))
    return found


def _key(catalog: Catalog, fields: dict[str, Any]) -> str:
    """A short key must fit a dataset, so that a typing error makes no record."""
    if "namespace" in fields:
        return record_edits.key_to_add(catalog, Dataset(_text(fields, "namespace"), _text(fields, "name")))
    if "name" in fields:
        return record_edits.key_to_add(catalog, _text(fields, "name"))
    key = _text(fields, "key")
    return record_edits.key_to_add(catalog, key) if "/" in key else catalog.resolve(key)


def _entities(directory: Directory, document: CatalogFile) -> _Declared:
    found = []
    for section in (*_SUBTYPES, "entities"):
        for item in document.sections[section]:
            with _at(document, item):
                fields = dict(item)
                id = ids.make(_SUBTYPES.get(section) or _text(fields, "subtype"), _text(fields, "name"))
                found.append((item, entity_edits.id_to_declare(directory, id), fields))
    return found


def _refuse_repeats(catalog: Catalog, document: CatalogFile, declared: _Declared) -> None:
    first: dict[str, YamlMapping] = {}
    for item, id, _ in declared:
        if (other := first.setdefault(catalog.edits.same(id), item)) is not item:
            with _at(document, item):
                raise InputError(f"{id} is already declared{f' on line {other.line}' if other.line else ''}.")


def _dependent(
    directory: Directory, document: CatalogFile, datasets: _Declared, entities: _Declared
) -> list[Edit]:
    changes: list[Edit] = []
    for item, id, fields in datasets:
        for column in named_items(fields.get("columns"), "name", f"{document.path}:{item.line}: columns"):
            with _at(document, column):
                said = dict(column)
                target = record_edits.column_id(directory.catalog, ids.parse(id).name, _text(said, "name"))
                changes.append({"target": target, "set": _column_fields(directory.catalog, said)})
    for item, id, fields in entities:
        with _at(document, item):
            changes += entity_edits.list_changes(directory, id, fields)
    for item in document.sections["relationships"]:
        with _at(document, item):
            said = dict(item)
            source, subtype, target = (_text(said, name) for name in ("source", "subtype", "target"))
            changes.append(entity_edits.relationship_change(directory, source, subtype, target, said))
    # A list must not remove, and so reset, a relationship that the file states on its own.
    same = directory.catalog.edits.same
    kept = {same(change["target"]) for change in changes if "set" in change}
    return [change for change in changes if "set" in change or same(change["target"]) not in kept]


def _column_fields(catalog: Catalog, said: dict[str, Any]) -> dict[str, Any]:
    """The sources of its edges are stored as the graph spells them."""
    fields = checked(ColumnFields, said).given()
    for source in fields.get("from") or ():
        _, key, column = ids.parse(record_edits.column_id(catalog, source["key"], source["column"]))
        source |= {"key": key, "column": column}
    return fields


def _pruning(catalog: Catalog, file: str, changes: list[Edit]) -> Iterator[Edit]:
    """What people or other files have said since then stays."""
    edits = catalog.edits
    said: dict[str, set[str]] = {}
    for change in changes:
        said.setdefault(edits.same(change["target"]), set()).update(change.get("set", ()))
    for edited in edits.all():
        same = edits.same(edited.target)
        dropped = sorted(
            name for name, by in edited.files.items() if by == file and name not in said.get(same, ())
        )
        if same not in said and edited.made_by == file and len(dropped) == len(edited.fields):
            yield {"target": edited.target, "remove": True, "file": file}
        elif dropped:
            yield {"target": edited.target, "reset": dropped, "file": file}
