"""Joins the edges into a temporary or work table with the edges out of it, so that it drops out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from headwater.flow.relations import (
    CARRIES_VALUES,
    RANK,
    Field,
    Flow,
    Relation,
    Table,
    Upstream,
    add_sources,
    as_condition,
    either,
    masked,
    members_of,
    place_in,
    raised,
)
from headwater.flow.trace import Change
from headwater.model.edges import STAR


@dataclass(slots=True)
class _Contents:
    """What a table holds so far, in terms of tables that stay."""

    columns: dict[str, Field] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)  # of those columns, as they are spelled
    stars: list[Field] = field(default_factory=list)
    shaping: Flow = field(default_factory=dict)
    named: Flow = field(default_factory=dict)

    def add(self, change: Change) -> None:
        if change.operation in ("truncate", "overwrite") and not change.partition:
            self.columns, self.stars, self.shaping = {}, [], {}
        if change.alteration:
            self._rename(change.alteration.column, change.alteration.to, change.at)
        # What picks the rows of an UPDATE bears only on the columns that it sets.
        picks = as_condition(change.shaping, change.at) if change.operation == "update" else {}
        if change.operation != "update":
            self.shaping.update(change.shaping)
        self.named.update(change.named)
        names = [each.name for each in change.fields if each.name != STAR]
        for each in change.fields:
            if each.name == STAR:
                self.stars.append(each.without(names))
            else:
                value, key = each.used("identity", change.at, picks), each.name.lower()
                self.names.setdefault(key, each.name)
                self.columns[key] = either([self.columns[key], value]) if key in self.columns else value

    def _rename(self, old: str, new: str | None, at: int) -> None:
        """With no new name, the column is dropped."""
        values = [star.member(old, at) for star in self.stars if star.passes(old)]
        values += filter(None, [self.columns.pop(old.lower(), None)])
        self.names.pop(old.lower(), None)
        self.stars = [star.without(filter(None, (old, new))) for star in self.stars]
        if new and values:
            self.columns[new.lower()], self.names[new.lower()] = either(values), new

    def follow(self, moved: Callable[[Upstream], Upstream | None]) -> None:
        """Give its sources their later names, and lose those that are dropped."""

        def flow_after(flow: Flow) -> Flow:
            return {new: at for source, at in flow.items() if (new := moved(source))}

        def value_after(value: Field) -> Field:
            members = value.members and Relation([value_after(each) for each in value.members.fields])
            return Field(value.name, flow_after(value.flow), members, value.stored)

        self.columns = {name: value_after(each) for name, each in self.columns.items()}
        self.stars = [value_after(each) for each in self.stars]
        self.shaping, self.named = flow_after(self.shaping), flow_after(self.named)

    def value_of(self, source: Upstream, at: int) -> Field:
        """What a source in this table stands for: a column or a field of one, the star's columns, or rows."""
        if source.column is None:
            rows = {Upstream(each.table, None): at for each in self.shaping if each.role == "dataset"}
            return Field(
                "", self.shaping if source.role == "dataset" else as_condition(self.shaping, at) | rows
            )
        if source.column == STAR:
            found = [star.without(source.excluded) for star in self.stars]
        else:
            found = [star.member(source.column, at) for star in self.stars]
            found += filter(None, [self.columns.get(source.column.lower())])
        value = either(found) if found else Field("", {})
        for step in source.path.split(".") if source.path else ():
            value = value.member(step, at)
        return value.doubted() if source.assumed else value


def collapsed(changes: list[Change]) -> Iterator[Change]:
    """The changes to the tables that stay. What went into one that nothing read is left as a bare query."""
    is_written = any(change.target and change.target.collapses for change in changes)
    if not is_written and not any(source.table.private for change in changes for source in change.named):
        yield from (change for change in changes if not change.passed_on)
        return
    contents: dict[Table, _Contents] = {}
    for change in changes:
        if change.passed_on:
            continue
        fields = [_field_through(each, contents) for each in _spelled_out(change.fields, contents)]
        named = _named_through(change.named, contents)
        change = replace(change, fields=fields, shaping=_through(change.shaping, contents), named=named)
        if change.target and change.target.collapses:
            contents.setdefault(change.target, _Contents()).add(change)
            if not change.target.read and change.operation != "rename":
                yield replace(change, target=None)
        else:
            if change.statement is not None and (change.alteration or change.operation == "rename"):
                for held in contents.values():
                    held.follow(partial(_after_step, change))
            yield change


def _after_step(step: Change, source: Upstream) -> Upstream | None:
    """A source as a migration names it after a rename or a drop. The replay looks it up by that name."""
    if step.alteration:
        if source.table is step.target and (source.column or "").lower() == step.alteration.column.lower():
            return source._replace(column=step.alteration.to) if step.alteration.to else None
    elif step.target and Upstream(source.table, None, "dataset") in step.named:
        return source._replace(table=step.target)
    return source


def _spelled_out(fields: list[Field], contents: dict[Table, _Contents]) -> Iterator[Field]:
    """The fields, and beside a star each column that was written by name to a table behind it."""
    named = {each.name.lower() for each in fields}
    for each in fields:
        yield each
        tables = (source.table for source in each.flow if source.column == STAR) if each.name == STAR else ()
        for held in filter(None, map(contents.get, dict.fromkeys(tables))):
            hidden = (name for key, name in held.names.items() if key not in named and each.passes(name))
            yield from (each.member(name, place_in(each.flow)) for name in hidden)


def _field_through(value: Field, contents: dict[Table, _Contents]) -> Field:
    flow = _through(value.flow, contents)
    if value.is_built:
        members = [_field_through(each, contents) for each in members_of(value).fields]
        return Field(value.name, flow, Relation(members))
    if not value.stored:
        return Field(value.name, flow)
    # It is a column, or a field of one, as it was stored: so it has the structure of what was put there.
    carried = {source: at for source, at in value.flow.items() if RANK[source.role] <= CARRIES_VALUES}
    parts = [_stored_value(source, at, contents) for source, at in carried.items()]
    if value.name == STAR or not any(each.is_built for each in parts):
        return Field(value.name, flow, None, all(each.stored or not each.flow for each in parts))
    conditions = _through(
        {source: at for source, at in value.flow.items() if source not in carried}, contents
    )
    return Field(value.name, flow, either(parts).used("identity", place_in(flow), conditions).members)


def _stored_value(source: Upstream, at: int, contents: dict[Table, _Contents]) -> Field:
    if not source.table.collapses:
        return Field("", {source: at}, None, True)
    held = contents.get(source.table)
    return held.value_of(source, at).used(source.role, at) if held else Field("", {})


def _through(flow: Flow, contents: dict[Table, _Contents]) -> Flow:
    result: Flow = {}
    for source, at in flow.items():
        if not source.table.collapses:
            result.setdefault(source, at)
        elif held := contents.get(source.table):
            role = "identity" if source.role == "dataset" else source.role
            inner = raised(held.value_of(source, at).flow, role, at)
            add_sources(masked(inner) if source.masking else inner, result, "identity", at)
    return result


def _named_through(named: Flow, contents: dict[Table, _Contents]) -> Flow:
    result: Flow = {}
    for source, at in named.items():
        if not source.table.collapses:
            result.setdefault(source, at)
        elif held := contents.get(source.table):
            result.update(held.named if source.column is None else held.value_of(source, at).flow)
    return result
