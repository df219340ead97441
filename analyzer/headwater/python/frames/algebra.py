"""Picking, dropping, setting and renaming the fields of a relation, by the rules that SQL's follow."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from headwater.flow.relations import (
    CARRIES_VALUES,
    FEEDS_COLUMN,
    RANK,
    UNPLACED,
    Field,
    Flow,
    Relation,
    Role,
    add_sources,
    assumed,
    either,
    raised,
)
from headwater.model.edges import STAR
from headwater.model.problems import AMBIGUOUS_COLUMN, ASSUMED_COLUMNS, UNKNOWN_COLUMN, UNKNOWN_SCHEMA
from headwater.python.activity import without_columns
from headwater.python.calls import Call
from headwater.python.frames.names import (
    ANY_NAME,
    ELEMENT,
    ColumnTest,
    HiddenName,
    Label,
    cases,
    excluded_by,
    fits_any,
    fitted,
    is_open,
    is_possible,
    name_in_code,
    open_label,
    possible,
    star_tables,
)
from headwater.python.frames.names import label as label
from headwater.python.frames.names import labels as labels
from headwater.python.values import is_known

_NAME_THEM = "Add the table's DDL or a schema source, or select the columns by name before this line."


def exactly(rows: Relation, name: str) -> Field | None:
    return next((each for each in rows.fields if each.name == name), None)


def is_closed(rows: Relation) -> bool:
    """Whether all its columns are known."""
    return not any(map(is_open, rows.fields))


def relabelled(field: Field, name: str) -> Field:
    return Field(name, field.flow, field.members, field.stored)


def star_of(flow: Flow, name: str = STAR) -> Field:
    """Columns that the code does not name. They are looked up by name in the stars among these sources."""
    return Field(name, flow, None, bool(star_tables(flow)))


def _less(star: Field, names: Iterable[str]) -> Field:
    return relabelled(star.without(names), star.name)


def column_behind(star: Field, name: str, at: int) -> Field:
    """One of the columns that a star stands for."""
    if not is_known(name):
        return relabelled(star, name)
    found = star.named(STAR).member(name, at)
    if not star.stored:
        return found
    flow = {
        source._replace(column=name, excluded=())
        if source.column == STAR and RANK[source.role] <= FEEDS_COLUMN
        else source: proof
        for source, proof in found.flow.items()
    }
    return Field(name, flow, found.members, found.stored)


def lookup(rows: Relation, name: str, at: int = UNPLACED) -> Field | None:
    """What a relation has, or may have, under a name that it need not have."""
    if name == STAR:
        return either(rows.stars) if rows.stars else None
    if found := exactly(rows, name) or _in_patterns(rows, name, at):
        return found
    stars = [column_behind(each, name, at) for each in rows.stars if each.passes(name)]
    return either(stars) if stars else None


def pick(rows: Relation, name: str, call: Call, ignore_case: bool = False) -> Field:
    """The column that the code names here."""
    if name == STAR:
        stars = picks(rows, [name], call)
        return either(stars) if stars else Field(STAR, {})
    found = exactly(rows, name) or (rows.find(name) if ignore_case else None) or _sought(rows, name, call)
    found = found.used("identity", call.at)
    if is_possible(name):
        return relabelled(found, name)
    if isinstance(name, Label) and name.may_be_absent:
        return found.doubted()
    _note_use(found, call)
    is_same_name = found.name.lower() == name.lower() and not is_possible(found.name)
    return found if is_same_name else relabelled(found, name)


def picks(rows: Relation, names: Iterable[str], call: Call, ignore_case: bool = False) -> list[Field]:
    """The columns of these names. A hidden name gives each of the stars."""
    fields = []
    for name in names:
        if name != STAR:
            fields.append(pick(rows, name, call, ignore_case))
            continue
        stars = [_less(each, excluded_by(name)) for each in rows.stars]
        fields += [relabelled(each, possible(STAR)) for each in stars] if is_possible(name) else stars
    return fields


def _note_use(column: Field, call: Call) -> None:
    call.activity.name({s: at for s, at in column.flow.items() if s.role == "identity"}, call.at)


def _sought(rows: Relation, name: str, call: Call) -> Field:
    """A column that no field is named after."""
    if not is_known(name):
        return lost_column(rows, name, call)
    if found := _in_patterns(rows, name, call.at):
        return found
    if stars := [each for each in rows.stars if each.passes(name)]:
        return _with_suffix(rows, name, call) or _behind_stars(stars, name, call)
    if found := rows.find(name):
        return found
    if patterns := [each for each in rows.fields if each.name != STAR and fits_any(each.name)]:
        return column_behind(either(patterns), name, call.at).doubted()
    if tables := [source.table for source in rows.shaping if source.role == "dataset"]:
        call.activity.doubt(UNKNOWN_COLUMN, f"Column {name} is not in this frame.", call.at, tables, [name])
    behind = [each for each in rows.behind if each.passes(name)]
    return behind[0].member(name, call.at) if len(behind) == 1 else Field(name, {})


def lost_column(rows: Relation, name: str, call: Call) -> Field:
    """Report that any column may be meant, and give a field that has only their tables."""
    flow = rows.row(call.at).flow
    message = "Which column this means is not known."
    return Field(name, call.activity.lose(flow, message, call.at) if flow else {})


def _in_patterns(rows: Relation, name: str, at: int) -> Field | None:
    """The column from the pattern that tells most of its name."""
    patterns = [each for each in rows.fields if not is_known(each.name) and not fits_any(each.name)]
    parts = [(part, each) for each in patterns if (part := fitted(each.name, name)) and each.passes(part)]
    if not parts:
        return None
    shortest = min(len(part) for part, _ in parts)
    found = [column_behind(each, part, at).named(name) for part, each in parts if len(part) == shortest]
    return found[0] if len(found) == 1 else either(found).doubted()


def _with_suffix(rows: Relation, name: str, call: Call) -> Field | None:
    """A name that both sides of a join have, though a star hid that: with its suffix, or left without."""
    if any(_is_proven(star, name, call) for star in rows.stars):
        return None
    for suffix, side, other in reversed(call.activity.suffixed):
        stem = name.removesuffix(suffix)
        is_its_join = side.shaping.keys() | other.shaping.keys() <= rows.shaping.keys()
        own, others = lookup(side, stem, call.at), lookup(other, stem, call.at)
        if is_its_join and own and others and (stem != name or is_mentioned(name + suffix, call)):
            return (others if stem == name else own).doubted().named(name)
    return None


def is_mentioned(name: str, call: Call) -> bool:
    """Whether the code in hand has this name anywhere, as a string or as an attribute."""
    return any(f"{before}{name}" in call.file.text for before in "\"'.")


def _is_proven(star: Field, name: str, call: Call) -> bool:
    """Whether the code has already used a column of this name from a table behind the star."""
    return any((table, name) in call.activity.proven for table in star_tables(star.flow))


def prove(rows: Relation, names: Iterable[Any], call: Call) -> None:
    """Note that these are columns of the one table behind the star, if there is only one."""
    tables = {table for each in rows.stars for table in star_tables(each.flow)}
    if len(tables) == 1:
        call.activity.proven |= {(table, name) for table in tables for name in names if isinstance(name, str)}


def has(rows: Relation, name: str, call: Call) -> bool:
    """Whether there is certainly a column of this name."""
    stars = (each for each in rows.stars if each.passes(name))
    return bool(exactly(rows, name)) or any(_is_proven(each, name, call) for each in stars)


def _behind_stars(stars: list[Field], name: str, call: Call) -> Field:
    stars = [each for each in stars if _is_proven(each, name, call)] or stars
    origins = {frozenset(star_tables(each.flow)) for each in stars if each.flow}
    if len(origins) > 1:
        flow = either(stars).flow
        message = f"{name} could come from any of several tables."
        call.activity.doubt(AMBIGUOUS_COLUMN, message, call.at, (s.table for s in flow), [name], _NAME_THEM)
        stored = [each for each in stars if star_tables(each.flow)]
        if len(stored) == 1:  # the others are named by the data, as dummies are
            return column_behind(stored[0], name, call.at).doubted()
        return Field(name, without_columns(flow, call.at))
    found = either([column_behind(each, name, call.at) for each in stars])
    if not is_possible(name):
        prove(Relation(stars), [name], call)
    return found if len(stars) == 1 else found.doubted()


def pick_at(rows: Relation, position: int, call: Call) -> Field:
    """The column at a position. Where a star hides it, only its tables are known."""
    passed = rows.fields[: position + 1] if position >= 0 else rows.fields[position:][::-1]
    if not any(map(is_open, passed)):
        if not -len(rows.fields) <= position < len(rows.fields):
            return Field(str(position), {})
        found = rows.fields[position].used("identity", call.at)
        _note_use(found, call)
        return found
    before = passed[: next(n for n, each in enumerate(passed) if is_open(each))]
    flow = either([each for each in rows.fields if each not in before]).flow
    if not star_tables(flow):
        return Field(STAR, flow).member(str(position), call.at)
    return Field(ANY_NAME, unnamed(assumed(flow), "A column is taken by its position", call))


def unnamed(flow: Flow, what: str, call: Call) -> Flow:
    """Report that something needs columns which are not known, and give the tables alone."""
    tables = [source.table for source in flow if RANK[source.role] <= CARRIES_VALUES]
    if any(source.column for source in flow):
        message = f"{what}, and the columns are not known."
        call.activity.doubt(UNKNOWN_SCHEMA, message, call.at, tables, remedy=_NAME_THEM)
    return without_columns(flow, call.at)


def placed(value: Field, name: str, at: int) -> Field:
    """A value under another name. Where it is a plain copy, this is the place that proves it."""
    if name == value.name and UNPLACED not in value.flow.values():
        return relabelled(value, name) if is_possible(name) else value
    flow = {source: at if source.role == "identity" else proof for source, proof in value.flow.items()}
    if name == STAR or not is_known(name):
        return Field(name, flow, None, True) if value.stored and is_open(value) else star_of(flow, name)
    if is_possible(value.name):
        flow = assumed(flow)
    return Field(name, flow, value.members, value.stored and value.name != STAR)


def settled(rows: Relation, call: Call) -> Relation:
    """The rows as SQL and edges have them: a pattern is a star, and a possible column is assumed."""
    if all(type(each.name) is str and is_known(each.name) and not _excludes(each) for each in rows.fields):
        return rows
    fields = []
    for each in rows.fields:
        each = each.doubted() if is_possible(each.name) else each
        if _excludes(each):
            flow = {s if s.column == STAR else s._replace(excluded=()): at for s, at in each.flow.items()}
            each = Field(each.name, flow, each.members, each.stored)
        if each.name == ELEMENT:
            fields.append(each.named("col"))
        elif is_known(each.name):
            fields.append(relabelled(each, str(each.name)))
        elif star_tables(each.flow):
            fields.append(Field(STAR, unnamed(each.flow, "Every column gets a new name", call)))
        else:
            fields.append(Field(STAR, each.flow))
    return Relation(fields, rows.shaping, rows.behind)


def _excludes(column: Field) -> bool:
    """Whether one column's sources still tell which names a star that they once fed did not stand for."""
    return column.name != STAR and any(source.excluded and source.column != STAR for source in column.flow)


def keeping(rows: Relation, fields: list[Field]) -> Relation:
    """Other fields of the same rows. The tables behind them still tell whose a missing column is."""
    kept = {each.name for each in fields}
    gone = [each.name for each in rows.fields if each.name not in kept]
    return Relation(fields, rows.shaping, [each.without(gone) for each in rows.behind])


def select(rows: Relation, names: Iterable[str], call: Call) -> Relation:
    return rows.reshaped(picks(rows, names, call))


def spelled_out(rows: Relation, names: Iterable[str]) -> Relation:
    """The same rows, where each of these names that a star may stand for is a field of its own, after it."""
    if not rows.stars:
        return rows
    hidden = [name for name in dict.fromkeys(names) if name != STAR and not exactly(rows, name)]
    own = [found for name in hidden if (found := lookup(rows, name))]
    own = own if len(rows.stars) == 1 else [each.doubted() for each in own]
    fields = [_less(each, hidden) if each.name == STAR else each for each in rows.fields]
    end = rows.fields.index(rows.stars[-1]) + 1
    return Relation([*fields[:end], *own, *fields[end:]], rows.shaping, rows.behind)


def drop(rows: Relation, names: Sequence[str], ignore_case: bool = False) -> Relation:
    """A column that may or may not be among the names stays, as a possible one."""
    fold = str.lower if ignore_case else str
    certain = [name for name in names if not is_possible(name)]
    hidden = [name.hidden for name in certain if isinstance(name, Label) and name.hidden]
    rows = spelled_out(rows, (name for each in hidden for name in each.excluded))
    known = [name for name in certain if name != STAR and is_known(name)]
    gone, doubtful = {fold(name) for name in certain if name != STAR}, {fold(name) for name in names}
    is_any = any(not is_known(name) and not exactly(rows, name) for name in names)
    fields = []
    for each in rows.fields:
        if (
            each.name == STAR
            and (tables := star_tables(each.flow))
            and any(tables <= h.tables for h in hidden)
        ):
            continue
        if fold(each.name) not in gone:
            left = _less(each, known) if each.name == STAR and known else each
            fields += any_of([left]) if is_any or fold(each.name) in doubtful else [left]
    return keeping(rows, fields)


def lacking(rows: Relation, test: ColumnTest) -> Relation:
    """The rows where a test has found that a column is not there."""
    fields = [
        _less(each, [test.column]) if each.name == STAR and star_tables(each.flow) <= test.tables else each
        for each in rows.fields
    ]
    return Relation(fields, rows.shaping, rows.behind)


def assign(rows: Relation, new: Iterable[Field], ignore_case: bool = False) -> Relation:
    """Add fields, each in the place of any of its name. One that may not be set keeps its old sources too."""
    fold = str.lower if ignore_case else str
    for each in new:
        if each.name == STAR:
            rows = _assign_stars(rows, each)
            continue
        fields = list(rows.fields)
        same = next((n for n, old in enumerate(fields) if fold(old.name) == fold(each.name)), None)
        if same is None:
            hidden = [each.name] if is_known(each.name) else []
            fields = [_less(old, hidden) if old.name == STAR else old for old in fields] + [each]
        elif is_possible(each.name):
            fields[same] = either([fields[same], each.doubted()])
        else:
            fields[same] = each
        rows = Relation(fields, rows.shaping, rows.behind)
    return rows


def _assign_stars(rows: Relation, new: Field) -> Relation:
    """Set the columns that a hidden name stands for. Each star takes the sources that are its own tables'."""
    tables = star_tables(new.flow)

    def is_set(old: Field) -> bool:
        return old.name == STAR and bool(
            tables & star_tables(old.flow) if tables else not star_tables(old.flow)
        )

    if not any(map(is_set, rows.fields)):
        return Relation([*rows.fields, new], rows.shaping, rows.behind) if new.flow else rows
    is_replaced = bool(tables) and not is_possible(new.name)
    if is_replaced:
        rows = spelled_out(rows, (name for source in new.flow for name in source.excluded))
    all_tables = {table for each in rows.stars for table in star_tables(each.flow)}

    def changed(old: Field) -> Field:
        others = all_tables - star_tables(old.flow)
        flow = {s: at for s, at in new.flow.items() if s.column != STAR or s.table not in others}
        return star_of(flow if is_replaced else assumed(flow) | old.flow, old.name)

    return Relation(
        [changed(each) if is_set(each) else each for each in rows.fields], rows.shaping, rows.behind
    )


def rename(rows: Relation, names: Mapping[str, str], call: Call, ignore_case: bool = False) -> Relation:
    """A name that the rows lack is passed over. One that a star may stand for is taken to be there."""
    fold = str.lower if ignore_case else str
    wanted = {fold(old): new for old, new in names.items() if old != STAR}
    fields = [
        placed(each, wanted[fold(each.name)], call.at) if fold(each.name) in wanted else each
        for each in rows.fields
    ]
    present = {fold(each.name) for each in rows.fields}
    hidden = [old for old in names if old != STAR and fold(old) not in present and lookup(rows, old)]
    moved = [placed(pick(rows, old, call), names[old], call.at) for old in hidden]
    fields = [_less(each, hidden) if each.name == STAR and hidden else each for each in fields]
    result = assign(keeping(rows, fields), moved)
    for old, new in names.items():
        result = _rename_stars(result, old, new, call) if old == STAR else result
    return result


def _rename_stars(rows: Relation, old: str, new: str, call: Call) -> Relation:
    is_pattern = ANY_NAME in new.lower()
    if is_pattern and not is_possible(old):
        rows = spelled_out(rows, excluded_by(old))
    fields = []
    for each in rows.fields:
        if each.name != STAR or (is_pattern and is_possible(old)):
            fields.append(each)
        if each.name == STAR:
            fields += _renamed_star(each, new, call)
    return Relation(fields, rows.shaping, rows.behind)


def _renamed_star(star: Field, new: str, call: Call) -> list[Field]:
    """A star after its hidden name has become another."""
    if ANY_NAME in new.lower():
        return [placed(star, new, call.at)]
    if new == STAR or not is_known(new):
        is_same = isinstance(new, Label) and new.hidden and not new.hidden.is_changed
        return [star if is_same or not star_tables(star.flow) else star.doubted()]
    one = Field(new, unnamed(star.flow, "A column is renamed by its position", call))
    return [_less(star, [new]), one]


def rename_each(rows: Relation, new_name: Callable[[Any], Any], call: Call) -> Relation:
    """Rename every column by a function of its name."""
    fields = []
    for each in rows.fields:
        for name in cases(name_in_code(each)):
            new = open_label(new_name(name))
            if isinstance(name, HiddenName):
                fields += _renamed_star(_less(each, name.excluded), new, call)
            elif each.name == STAR:
                fields.append(placed(column_behind(each, name, call.at), new, call.at))
            else:
                fields.append(placed(each, possible(new) if is_possible(each.name) else new, call.at))
    return rows.reshaped(fields)


def by_position(rows: Relation, names: Sequence[str], call: Call) -> Relation:
    """The fields under the names at their positions."""
    for name in names:
        rows = spelled_out(rows, excluded_by(name))
    is_in_step = len(names) == len(rows.fields) and all(
        is_open(each) == (name == STAR or not is_known(name))
        for each, name in zip(rows.fields, names, strict=True)
    )
    if is_in_step:
        renamed = (
            _renamed_star(each, name, call) if each.name == STAR else [placed(each, name, call.at)]
            for each, name in zip(rows.fields, names, strict=True)
        )
        return rows.reshaped([each for fields in renamed for each in fields])
    if STAR in names or not is_known(names):
        return rows.reshaped([_under_any_name(rows, call)] if rows.fields else [])
    fields = rows.fields if is_closed(rows) else _as_many_as(rows, names, call)
    named = [placed(each, name, call.at) for each, name in zip(fields, names, strict=False)]
    return rows.reshaped(named + fields[len(names) :] if names else rows.fields)


def _under_any_name(rows: Relation, call: Call) -> Field:
    flow = either(rows.fields).flow
    return Field(STAR, call.activity.lose(flow, "The new names of the columns are not known.", call.at))


def _as_many_as(rows: Relation, names: Sequence[str], call: Call) -> list[Field]:
    """A field for each name. Those before the first star and after the last are known."""
    places = [n for n, each in enumerate(rows.fields) if is_open(each)]
    head, tail = rows.fields[: places[0]], rows.fields[places[-1] + 1 :]
    middle = names[len(head) : len(names) - len(tail)]
    between = rows.reshaped(rows.fields[places[0] : places[-1] + 1])
    hidden = either(between.fields)
    if not (tables := star_tables(hidden.flow)):
        found = [column_behind(hidden, name, call.at) for name in middle]
        return [*head, *([hidden] if len(middle) == 1 else found), *tail]
    if middle:
        message = "The columns are not known, so they are assumed to have the names that they are given here."
        concerned = [source.table for source in hidden.flow if source.table in tables]
        call.activity.doubt(ASSUMED_COLUMNS, message, call.at, concerned, remedy=_NAME_THEM)
    return [*head, *((lookup(between, name, call.at) or Field(name, {})).doubted() for name in middle), *tail]


def shaping_of(fields: Iterable[Field], role: Role, at: int) -> Flow:
    """The sources of these values, as they are used in a role."""
    flow: Flow = {}
    for each in fields:
        add_sources(assumed(each.flow) if is_possible(each.name) else each.flow, flow, role, at)
    return flow


def shaped(rows: Relation, fields: Iterable[Field], role: Role, at: int) -> Relation:
    """The rows after a filter, a sort or the like on these values."""
    return Relation(rows.fields, shaping_of(fields, role, at) | rows.shaping, rows.behind)


def shaping_of_all(relations: Iterable[Relation]) -> Flow:
    return {source: at for rows in relations for source, at in rows.shaping.items()}


def union_by_name(relations: Sequence[Relation]) -> Relation:
    names = list(dict.fromkeys(each.name for rows in relations for each in rows.fields))
    known, fields = [name for name in names if name != STAR], []
    for name in names:
        if name == STAR:
            fields += [_less(star, known) for star in _united_stars(relations)]
        else:
            fields.append(either([f for rows in relations if (f := _as_in(rows, name))]).named(name))
    return Relation(fields, shaping_of_all(relations))


def union_under(relations: Sequence[Relation], condition: Flow, at: int) -> Relation:
    """What any of several branches has left. Data that chose among them decides what they differ in."""
    union = union_by_name(relations)
    if not condition:
        return union

    def is_same(name: str) -> bool:
        first, *others = (lookup(rows, name) for rows in relations)
        return name == STAR or all(
            e is first or (e and first and e.flow and e.flow == first.flow) for e in others
        )

    extra = raised(condition, "conditional", at)
    return union.reshaped(
        [e if is_same(e.name) else e.used("transformation", at, extra) for e in union.fields]
    )


def _united_stars(relations: Sequence[Relation]) -> list[Field]:
    """The first star of each relation is one star, and so is the second."""
    count = max(len(rows.stars) for rows in relations)
    return [either([rows.stars[n] for rows in relations if n < len(rows.stars)]) for n in range(count)]


def _as_in(rows: Relation, name: str) -> Field | None:
    """What one side of a union gives for a name. That a star has it is only assumed."""
    if found := exactly(rows, name):
        return found
    hidden = lookup(rows, name) if is_known(name) else None
    return hidden and hidden.doubted()


def union_by_position(relations: Sequence[Relation], call: Call) -> Relation:
    """Where a star hides the positions on every side, or in the names of the result, names must do."""
    if not is_closed(relations[0]):
        return union_by_name(relations)
    names = [each.name for each in relations[0].fields]
    return union_by_name([by_position(rows, names, call) for rows in relations])


def matching(rows: Relation, fits: Callable[[str], bool]) -> list[Field]:
    """The fields whose names pass a test. Any column behind a star or a pattern may."""
    return [
        relabelled(each, possible(each.name)) if is_open(each) else each
        for each in rows.fields
        if is_open(each) or fits(each.name)
    ]


def any_of(fields: Iterable[Field]) -> list[Field]:
    """Each of these columns as one that may or may not be meant."""
    return [relabelled(each, possible(each.name)) for each in fields]


def of_some_type(rows: Relation, call: Call) -> list[Field]:
    """Types are not known, so any column may be of the one that the code asks for."""
    if tables := [source.table for source in rows.row(call.at).flow]:
        message = "Columns are chosen by their types, which are not known, so all are assumed to be chosen."
        call.activity.doubt(ASSUMED_COLUMNS, message, call.at, tables, remedy="Select the columns by name.")
    return any_of(rows.fields)
