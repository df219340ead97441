"""Joining relations, and turning their rows into columns and back."""

from collections.abc import Sequence

from headwater.flow.relations import Field, Flow, Relation, either, raised
from headwater.model.edges import STAR
from headwater.python.calls import Call
from headwater.python.frames import algebra, picking, unions, verbs
from headwater.python.frames.columns import relabelled, shaping_of
from headwater.python.frames.names import ANY_NAME, is_open, possible, star_tables
from headwater.python.values import External, is_known


def join(
    left: Relation,
    right: Relation,
    call: Call,
    how: str,
    merged: Sequence[tuple[str, str]] = (),
    conditions: Sequence[Field] = (),
    suffixes: tuple[str, str] = ("", ""),
    ignore_case: bool = False,
) -> Relation:
    """`merged` are pairs of keys that become one column, under the left name.

    As with USING, that comes from the left side, from the right in a right join, and from both in a full one.
    """
    keys = [
        (picking.pick(left, ours, call, ignore_case), picking.pick(right, theirs, call, ignore_case))
        for ours, theirs in merged
    ]
    matched = [*conditions, *(each for pair in keys for each in pair)]
    shaping = left.shaping | right.shaping | shaping_of(matched, "join", call.at)
    if "semi" in how or "anti" in how:
        return Relation(left.fields, shaping)
    if how in ("outer", "full"):
        united = [either([ours, theirs]) for ours, theirs in keys]
    else:
        united = [theirs.named(ours.name) if how == "right" else ours for ours, theirs in keys]
    sides = [algebra.assign(left, united), algebra.drop(right, [theirs.name for _, theirs in keys])]
    if any(suffixes):
        sides = _with_suffixes(sides[0], sides[1], suffixes, call)
    return Relation(side_by_side(sides).fields, shaping)


def _with_suffixes(left: Relation, right: Relation, suffixes: tuple[str, str], call: Call) -> list[Relation]:
    """A name that both sides have gets their suffixes. One behind a star is settled when it is used."""
    has_stars = bool(left.stars or right.stars)

    def is_shared(name: str) -> bool:
        if has_stars and any(suffix and picking.is_mentioned(name + suffix, call) for suffix in suffixes):
            return all(picking.lookup(side, name) for side in (left, right))
        return all(picking.has(side, name, call) for side in (left, right))

    names = dict.fromkeys(each.name for each in (*left.fields, *right.fields) if each.name != STAR)
    shared = list(filter(is_shared, names))
    left, right = algebra.spelled_out(left, shared), algebra.spelled_out(right, shared)
    sides = [left, right]
    for n, (side, other) in enumerate([(left, right), (right, left)]):
        if suffix := suffixes[n]:
            if has_stars:
                call.activity.suffixed.append((suffix, side, other))
            renamed = algebra.rename(side, {name: name + suffix for name in shared}, call)
            sides[n] = _in_doubt(renamed, other, all(suffixes), call) if other.stars else renamed
    return sides


def _in_doubt(side: Relation, other: Relation, both_change: bool, call: Call) -> Relation:
    """A stored column keeps its name only if the other side's stars hide no namesake.

    Where both would get a suffix, code that uses the bare name proves that there is none.
    """
    if not both_change:
        proven = sorted(name for _, name in call.activity.proven if picking.has(side, name, call))
        side = algebra.spelled_out(side, (name for name in proven if picking.lookup(other, name)))

    def marked(column: Field) -> Field:
        is_stored_name = any(source.column == column.name for source in column.flow)
        if is_open(column) or not is_stored_name or not picking.lookup(other, column.name):
            return column
        return relabelled(column, possible(column.name)) if both_change else column.doubted()

    return Relation([marked(each) for each in side.fields], side.shaping, side.behind)


def side_by_side(relations: Sequence[Relation]) -> Relation:
    fields = [each for rows in relations for each in rows.fields]
    known = [each.name for each in fields if not is_open(each)]
    return Relation(
        [relabelled(each.without(known), each.name) if each.name == STAR else each for each in fields],
        unions.shaping_of_all(relations),
    )


def melt(
    rows: Relation, kept: list[Field], melted: list[Field], names: tuple[str, str], call: Call
) -> Relation:
    """Columns become rows. `names` are those of the column for their names, and for their values."""
    melted = melted or algebra.drop(rows, [each.name for each in kept]).fields
    value = Field(names[1], shaping_of(melted, "identity", call.at))
    return rows.reshaped([*kept, Field(names[0], labels_of(melted, call.at)), value])


def labels_of(columns: Sequence[Field], at: int) -> Flow:
    """The sources of the names of these columns. Only those that the data has named have any."""
    flow: Flow = {}
    for each in columns:
        if is_open(each) and not star_tables(each.flow):
            flow |= {s._replace(role="transformation"): at for s in each.flow if s.role == "conditional"}
    return flow


def pivoted(value: Field, keys: Sequence[Field], name: str, at: int) -> Field:
    """A column that a pivot makes. Where the data gives the names, a star or a pattern stands for them."""
    return Field(name, shaping_of(keys, "conditional", at) | raised(value.flow, "transformation", at))


def dummies(column: Field, prefix: str | None, call: Call) -> Field:
    """The columns that tell which value a column has. Each is named by that value, after the prefix."""
    flow = verbs.computes(column, [], call.at).flow
    if column.name == STAR:
        return Field(External("?dummy").word, flow)
    return Field(STAR if prefix is None else prefix + ANY_NAME, flow)


def member(struct: Field, name: str, at: int) -> Field:
    """A field of a struct. One whose name is not known may be any."""
    if is_known(name) and struct.name != STAR:
        return struct.member(name, at)
    return Field(name, raised(struct.flow, "transformation", at))


def members(struct: Field, at: int) -> list[Field]:
    """The fields of a struct as columns: a star, where the code does not show them."""
    if struct.members:
        return struct.members.fields
    return [Field(STAR, raised(struct.flow, "transformation", at), None, struct.stored)]
