"""Queries whose rows are written out, such as the list of tables that a loop runs dynamic SQL on."""

from headwater.sql.context import Context
from headwater.sql.limits import MAX_TEXTS
from headwater.sql.procedural import constants
from headwater.sql.syntax.cursor import Cursor
from headwater.sql.variables import Constant

Columns = dict[str, list[Constant]]


def columns_of(query: Cursor, context: Context) -> Columns:
    """The texts of each column, by its name. Empty for a query of any other kind."""
    query = query.ahead()
    while query.is_one_bracket():
        query = query.bracket()
    if query.word == "VALUES":
        return _values(query, [], context)
    if not query.take("SELECT"):
        return {}
    listed = query.until({"FROM"})
    if not query.take("FROM"):
        return _unnested(listed, context) if listed.word == "UNNEST" else _union(listed, context)
    if query.word == "UNNEST":
        found = _unnested(query, context)
    elif query.peek(1) == "VALUES":
        rows = query.bracket()
        query.take("AS")
        query.skip()
        found = _values(rows, [each.word.lower() for each in query.bracket().items()], context)
    else:
        return {}
    names = [
        each.words[-1].lower() if len(each.words) == 1 or each.peek(1) == "." else ""
        for each in listed.items()
    ]
    if query:  # a join or a filter follows
        return {}
    return found if names == ["*"] else {n: found[n] for n in names} if found.keys() >= {*names} else {}


def _unnested(call: Cursor, context: Context) -> Columns:
    call.skip()
    texts = constants.elements_of(call.bracket(), context)
    call.take("AS")
    name = call.name().lower() if call else "unnest"
    return {call.bracket().word.lower() or name: texts} if texts else {}


def _values(rows: Cursor, names: list[str], context: Context) -> Columns:
    rows.take("VALUES")
    return _by_column([list(row.bracket().items()) for row in rows.items()], names, context)


def _union(rest: Cursor, context: Context) -> Columns:
    rows: list[list[Cursor]] = []
    while rest:
        rows.append(list(rest.until({"UNION"}).items()))
        rest.seek("SELECT")
        rest.index += rest.word == "UNION"
    names = [each.words[-1].lower() for each in rows[0]] if rows else []
    return _by_column([[each.until({"AS"}) for each in row] for row in rows], names, context)


def _by_column(rows: list[list[Cursor]], names: list[str], context: Context) -> Columns:
    """Each row is a branch of its own, so that its texts are used together."""
    if len(rows) > MAX_TEXTS or not any(each.at_string() for row in rows for each in row):
        return {}
    columns: Columns = {}
    for row, branch in zip(rows, constants.alternatives(len(rows)), strict=True):
        for place, cell in enumerate(row):
            name = names[place] if place < len(names) else f"column{place + 1}"
            texts = (Constant(each.text, branch.conditions()) for each in constants.texts_of(cell, context))
            columns.setdefault(name, []).extend(texts)

    return columns
