"""Variables and cursors carry sources from the query that fills them to the statement that uses them."""

from headwater.flow.relations import Field, Relation, by_position, members_of, raised
from headwater.sql.call_stack import ResultSet
from headwater.sql.context import Context
from headwater.sql.errors import NotUnderstoodError
from headwater.sql.procedural import constants, expressions
from headwater.sql.query.scope import NOTHING
from headwater.sql.statements import create, execute, reading, targets
from headwater.sql.syntax.cursor import Cursor
from headwater.sql.syntax.signatures import is_plain, type_name
from headwater.sql.variables import Assignment, Constant, Variable

INTO = ("INTO", "BULK COLLECT INTO")
_GIVES_VALUE = (":=", "=", "DEFAULT")


def name_of(cursor: Cursor) -> str:
    """Step over a variable's name. A colon or a dollar that marks its use is no part of it."""
    return cursor.name().lower().lstrip(":$").strip('"`')


def declare(cursor: Cursor, context: Context) -> None:
    """One declaration, less any DECLARE before it."""
    cursor.take("OR", "REPLACE")
    cursor.take_any("VARIABLE", "VAR")
    held = context.session.variables
    if cursor.word in ("TYPE", "SUBTYPE", "PRAGMA") or cursor.peek(1) in (
        "HANDLER",
        "CONDITION",
        "EXCEPTION",
    ):
        return
    if cursor.peek(1) == "ALIAS":
        held[name_of(cursor)] = held.get(cursor.tokens[-1].text.lower()) or Variable(NOTHING)
    elif "CURSOR" in cursor.words:
        _declare_cursor(cursor, context)
    else:
        _declare_values(cursor, context)


def _declare_cursor(cursor: Cursor, context: Context) -> None:
    cursor.take("CURSOR")
    name = name_of(cursor)
    context.session.variables[name] = Variable(NOTHING)
    cursor.until({"(", "FOR", "IS"})
    for parameter in cursor.bracket().items():
        context.session.variables[name_of(parameter)] = Variable(NOTHING)
    if cursor.seek("FOR", "IS"):
        hold_rows(name, cursor, context)


def _declare_values(cursor: Cursor, context: Context) -> None:
    names: list[str] = []
    for item in cursor.items():
        if "TABLE" in (item.peek(2), item.peek(3)) and item.word == "@":
            item.index = item.words.index("TABLE") + 1
            create.table(Cursor([*item.tokens[:2], *item.rest().tokens], item.text), set(), "table", context)
            continue
        names.append(name_of(item))
        context.session.variables[names[-1]] = Variable(
            _record(item.ahead(), context), history=(Assignment(None, []),), is_plain=_is_plain(item.ahead())
        )
        if item.seek(*_GIVES_VALUE):
            for name in names[-1:] if names[-1].startswith("@") else names:  # DECLARE a, b INT64 DEFAULT 0
                _set(name, item.ahead(), context)


def _is_plain(kind: Cursor) -> bool:
    kind.take_any("AS", "CONSTANT")
    return is_plain(type_name(kind.until({*_GIVES_VALUE, "NOT"})))


def _record(kind: Cursor, context: Context) -> Field:
    """The empty value of a type. That of a table's rows has the table's columns, if they are known."""
    kind = kind.until(_GIVES_VALUE)
    is_row = "ROWTYPE" in kind.words or (context.rules.is_postgres and kind.words[1::2] == ["."])
    names = reading.table(kind.until({"%"}), context).names if is_row and kind.peek(1) else None
    return Relation([NOTHING.named(name) for name in names]).row(context.at) if names else NOTHING


def assignment(cursor: Cursor, context: Context) -> None:
    """`a := value`, `a += value` or `(a, b) = (query)`. A setting that looks like one does no harm."""
    left = cursor.until({":=", "="})
    if not left or not cursor.take_any(":=", "="):
        return
    if left.word == "(":
        value = expressions.value_of(cursor, context)
        into([name_of(item) for item in left.bracket().items()], value.members or Relation([value]), context)
    elif left.words[-1] in ("+", "||"):
        _set(
            name_of(left.part(0, len(left.tokens) - 1)),
            Cursor(left.tokens + cursor.rest().tokens, cursor.text),
            context,
        )
    else:
        _set(_assigned_name(left), cursor, context)


def _assigned_name(left: Cursor) -> str:
    """`name`, `record.field` or, for a field of a collection's element, `collection.field`."""
    name = name_of(left).rstrip("+-*/|")
    if left.word == "(":
        left.skip()
    return f"{name}.{name_of(left)}" if left.take(".") else name


def _set(name: str, value: Cursor, context: Context) -> None:
    inside = value.ahead().bracket() if value.is_one_bracket() else value.ahead()
    if inside.word in ("EXECUTE", "CALL", "CURSOR"):  # Snowflake's result sets, and T-SQL's cursor variables
        if inside.word == "CURSOR":
            inside.seek("FOR")
        hold_rows(name, inside, context)
        return
    earlier, texts = context.session.variables.get(name), constants.texts_of(value, context)
    _give(name, expressions.value_of(value, context), context)
    if "." not in name:
        constants.assign(name, texts, earlier, context)


def take_output(name: str, output: Variable, context: Context) -> None:
    """Give a variable what a procedure has put in an OUT parameter."""
    if name:
        earlier, texts = context.session.variables.get(name), constants.current(output, context)
        _give(name, context.value_of(output), context)
        constants.assign(name, [Constant(each.text, {}) for each in texts], earlier, context)


def hold_rows(name: str, query: Cursor, context: Context) -> None:
    """Bind a cursor or a loop's record to the rows of a query, of another cursor, or of an array."""
    if query.word in ("EXECUTE", "CALL"):
        rows = execute.rows(query, context) or Relation([])
    elif query.at_query() or query.word in ("INSERT", "UPDATE", "DELETE"):
        rows = reading.query(query, context)
    else:
        if query and (held := context.session.variables.get(name_of(query.ahead()))):
            _give(name, context.value_of(held), context)
        return
    context.assign(name, rows.row(context.at), rows.shaping)


def loop(names: list[str], source: Cursor, context: Context) -> None:
    """FOR record IN query, FOR a, b IN query, or FOREACH a IN ARRAY."""
    if not names:
        raise NotUnderstoodError("Expected the name of a loop's variable.")
    if source.take("ARRAY"):
        _give(
            names[0],
            expressions.value_of(source.ahead(), context).used("transformation", context.at),
            context,
        )
        constants.assign(names[0], constants.elements_of(source, context), None, context)
        return
    hold_rows(names[0], source, context)
    if len(names) > 1:
        rows = members_of(context.value_of(context.session.variables.pop(names[0])))
        into(names, rows, context)


def into(names: list[str], rows: Relation, context: Context) -> None:
    """SELECT ... INTO and FETCH ... INTO: a row into one record, or its values into a variable each."""
    if len(names) == 1 and (len(rows.fields) != 1 or rows.stars):
        _give(names[0], rows.row(context.at), context, rows)
    elif len(names) == 1:  # a scalar, or a record of one field
        _give(names[0], rows.fields[0], context, rows)
        if held := context.session.variables.get(names[0]):
            held.only_field = rows.fields[0].name
    else:
        for value in by_position([*rows.fields, *[NOTHING] * (len(names) * (not rows.fields))], names):
            _give(value.name, value, context, rows)


def fetch(cursor: Cursor, context: Context) -> None:
    source = cursor.until(INTO)
    last = source.words[-1].lower() if source else ""
    held = context.session.variables.get(last) or context.session.variables.get(f"@{last}")
    if cursor.seek(*INTO):
        names = [name_of(item) for item in cursor.until({"LIMIT"}).items()]
        into(names, members_of(context.value_of(held)) if held and held.value.flow else Relation([]), context)


def open_cursor(cursor: Cursor, context: Context) -> None:
    name = name_of(cursor)
    if not cursor.seek("FOR"):
        return
    if cursor.at_query() or cursor.word == "EXECUTE":
        hold_rows(name, cursor, context)
    elif rows := execute.rows(cursor, context):
        context.assign(name, rows.row(context.at), rows.shaping)


def condition(cursor: Cursor, context: Context) -> None:
    """The test of an IF or a loop, as a query of its own that returns nothing."""
    if flow := expressions.value_of(cursor, context).flow:
        context.write(None, "write", [], raised(flow, "filter", context.at))


def returned(cursor: Cursor, context: Context) -> None:
    """RETURN, and whatever else hands an expression or a query to the caller."""
    cursor.take_any("QUERY", "NEXT", "ROW")
    is_query = (
        cursor.at_query() and (cursor.word != "(" or cursor.is_one_bracket()) and cursor.word != "TABLE"
    )
    if cursor.word == "EXECUTE":
        rows = execute.rows(cursor, context)
    elif is_query:
        rows = reading.query(cursor, context)
    elif cursor and cursor.words[cursor.index :] not in (["NEW"], ["OLD"]):
        cursor.take("TABLE")
        rows = Relation([expressions.value_of(cursor, context)])
    else:
        return
    if rows is None:
        return
    is_value = not is_query and len(rows.fields) == 1 and not rows.shaping
    shown = rows.fields[0].members.fields if is_value and rows.fields[0].members else rows.fields
    shown = [each.named(each.name or "value") for each in shown]
    change = context.write(None, "write", shown, rows.shaping) if context.named else None
    for frame in context.session.frames[-1:]:
        frame.returned.append(ResultSet(rows, change, is_value))


def _give(name: str, value: Field, context: Context, rows: Relation | None = None) -> None:
    record, _, member = name.partition(".")
    held = context.session.variables.get(record)
    value = value if held and held.row_of else context.guarded(value)
    if member and held and held.row_of:  # a trigger sets a column of the new row
        if value.flow or rows:
            column = targets.column_in(held.row_of, member, context, context.at)
            context.write(held.row_of, "update", [value.named(column)], rows.shaping if rows else None)
    elif member and held and (value.flow or rows):
        others = members_of(held.value).fields if held.value.flow or held.value.members else []
        is_listed = any(each.name == member for each in others)
        fields = [value.named(member) if each.name == member else each for each in others]
        row = Relation(fields if is_listed else [*fields, value.named(member)]).row(context.at)
        context.assign(record, row, rows.shaping if rows else {})
    elif value.flow or rows:
        own, given = held and held.value.members, value.members
        if own and given and not (own.stars or given.stars) and len(own.fields) == len(given.fields):
            value = Relation(by_position(given.fields, [each.name for each in own.fields])).row(context.at)
        context.assign(record, value, rows.shaping if rows else {})
