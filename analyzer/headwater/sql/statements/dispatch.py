"""Sends one plain statement to its reader, by its first words."""

from collections.abc import Callable

from headwater.model.problems import UNSUPPORTED
from headwater.sql.context import Context
from headwater.sql.dialects import MYSQL
from headwater.sql.errors import NotUnderstoodError
from headwater.sql.procedural import constants
from headwater.sql.statements import (
    alter,
    calls,
    change_feeds,
    create,
    cursors,
    dml,
    moves,
    output,
    reading,
    settings,
    transfer,
    variables,
)
from headwater.sql.syntax.cursor import Cursor
from headwater.sql.syntax.keywords import HARMLESS, PLAIN_VERBS, QUERY_STARTS, UNTRACED, WITHOUT_QUERY
from headwater.sql.syntax.names import written_table
from headwater.sql.syntax.parser import parse

_MESSAGES = ("RAISE", "SIGNAL")


def run(cursor: Cursor, context: Context) -> None:
    word = cursor.word
    if word in WITHOUT_QUERY and not (word == "SET" and "CURSOR" in cursor.words):
        _refuse_more(cursor.ahead())
    if word == "REPLACE" and cursor.peek(1) in ("VIEW", "TABLE", "RECURSIVE"):
        create.create(cursor, context)
    elif (word in QUERY_STARTS and cursor.peek(1) != ":=") or _is_locking_query(cursor, context):
        _query(cursor, context)
    elif _is_assignment(cursor, context):
        variables.assignment(cursor, context)
    elif reader := _READERS.get(word):
        cursor.skip()
        reader(cursor, context)
    elif word in UNTRACED:
        raise NotUnderstoodError(f"{word} may move data, and is not supported.", code=UNSUPPORTED)
    elif word in _MESSAGES:
        _message(cursor, context)
    elif word not in HARMLESS and word.partition(" ")[0] not in HARMLESS:  # such as LOCK TABLES
        if not _may_be_call(cursor, context):
            start = "a literal" if cursor.at_string() or word[:1].isdigit() else repr(cursor.token.text[:40])
            raise NotUnderstoodError(f"No statement starts with {start}.")
        calls.call(cursor, context)


def _refuse_more(cursor: Cursor) -> None:
    cursor.skip()
    while cursor:
        if cursor.word == "SELECT":
            raise NotUnderstoodError("Expected a semicolon before SELECT.", cursor.token.start)
        reading.refuse_second_statement(cursor)
        cursor.skip()


def _may_be_call(cursor: Cursor, context: Context) -> bool:
    """PL/SQL calls a procedure by its bare name, and so does T-SQL at the start of a batch."""
    if context.rules.is_tsql and (cursor.word.isidentifier() or not (cursor.word or cursor.at_string())):
        parts = written_table(cursor.ahead().name(), context.rules)
        return len(parts) > 1 or parts[0].startswith("sp_") or bool(context.session.library.find(parts))
    return context.in_routine and context.rules.name == "oracle"


def _message(cursor: Cursor, context: Context) -> None:
    """A message moves no rows, but the subqueries in it read some."""
    cursor.skip()
    while "SELECT" in cursor.words[cursor.index :]:
        if cursor.word == "(" and cursor.peek(1) == "SELECT":
            variables.condition(cursor.bracket(), context)
        else:
            cursor.index += 1


def _is_locking_query(cursor: Cursor, context: Context) -> bool:
    return context.rules.name == "teradata" and cursor.word in ("LOCK", "LOCKING")


def _is_assignment(cursor: Cursor, context: Context) -> bool:
    if not context.in_routine:
        return cursor.peek(1) == ":="
    left = cursor.ahead()
    left.take(":")
    left.skip()
    while left.word in (".", "[", "("):
        left.take(".")
        left.skip()
    return left.word in (":=", "=")


def _query(cursor: Cursor, context: Context) -> None:
    is_tsql = context.rules.is_tsql
    if "SET_CONFIG" in cursor.words[:4] and (given := cursor.strings())[:1] == ["search_path"]:
        settings.search_path(given[1:2], context)
    elif is_tsql and cursor.ahead().seek("EXEC", "EXECUTE"):
        calls.insert_from_call(cursor, context)
    elif is_tsql and cursor.peek(1) == "@" and _only_assigns(cursor.ahead()):
        cursor.skip()
        settings.set_value(cursor, context)
    elif is_tsql and output.has_output(cursor):
        output.run(cursor, context)
    elif (
        context.rules.name == "teradata" and cursor.word in ("UPDATE", "UPD") and cursor.ahead().seek("ELSE")
    ):
        _query(cursor.until({"ELSE"}), context)
        cursor.skip()
        _query(cursor.rest(), context)
    elif into := _cut_into(cursor, context):
        _select_into(*into, context)
    else:
        with variables.keeping_texts(_assigned_items(cursor) if is_tsql else {}, context):
            dml.query(parse(cursor, context.rules.name), context)


def _select_into(query: Cursor, destination: Cursor, context: Context) -> None:
    if destination.take_any("OUTFILE", "DUMPFILE"):
        transfer.to_file(reading.query(query, context), destination, context)
        return
    destination.take("STRICT")
    names = [variables.name_of(item) for item in destination.items()]
    assigned = dict(zip(names, _selected(query), strict=False))
    context.selected_into = {name for name, item in assigned.items() if item.words == [name.upper()]}
    with variables.keeping_texts(assigned, context):
        rows = reading.query(query, context)
        variables.into(names, rows, context, context.rules.name not in MYSQL or dml.is_one_row(rows))


def _selected(query: Cursor) -> list[Cursor]:
    """The items of a plain SELECT's list."""
    query = query.ahead()
    if not query.take("SELECT"):
        return []
    query.take("DISTINCT")
    if query.take("TOP"):
        query.skip()
    return list(query.until({"FROM"}).items())


def _assigned_items(query: Cursor) -> dict[str, Cursor]:
    """The expression for each variable of T-SQL's `SELECT @a = x, @b += y`."""
    assigned = {}
    for item in _selected(query) if "@" in query.words[:7] else ():
        left = item.until({"="})
        if left.word == "@" and item.take("="):
            kept = left.tokens if left.words[-1] == "+" else []
            assigned[f"@{left.peek(1).lower()}"] = Cursor([*kept, *item.rest().tokens], item.text)
    return assigned


def _only_assigns(query: Cursor) -> bool:
    """`SELECT @a = value`, with no table."""
    return query.word == "SELECT" and "=" in query.words[3:5] and not query.seek("FROM", "WHERE")


def _cut_into(cursor: Cursor, context: Context) -> tuple[Cursor, Cursor] | None:
    """An INTO that names variables or a file, which sqlglot does not read: the rest, and what it names."""
    if not (context.in_routine or context.rules.selects_into_variables) or context.rules.is_tsql:
        return None
    scan = cursor.ahead()
    if not (scan.seek("SELECT", "RETURNING") and scan.seek(*variables.INTO)):
        return None
    if scan.peek(-2) == "ERRORS" or scan.word in ("TEMP", "TEMPORARY", "TABLE", "#"):
        return None
    start = scan.index
    if scan.word in ("OUTFILE", "DUMPFILE"):
        scan.until({"FROM"})
    else:
        scan.take("STRICT")
        scan.name()
        while scan.take(","):
            scan.name()
    return Cursor(scan.tokens[: start - 1] + scan.tokens[scan.index :], scan.text), scan.part(
        start, scan.index
    )


def _alter(cursor: Cursor, context: Context) -> None:
    if cursor.take("SESSION", "SET"):
        settings.set_value(cursor, context)
    else:
        alter.alter(cursor, context)


def _get(cursor: Cursor, context: Context) -> None:
    if cursor.seek("DIAGNOSTICS"):
        for item in cursor.items():
            constants.assign(variables.name_of(item), None, None, context)
    else:
        transfer.put_or_get(cursor, context)


def _perform(cursor: Cursor, context: Context) -> None:
    first = len(context.session.results)
    context.is_run_for_effect = True
    _query(cursor.between(["SELECT"], []), context)
    del context.session.results[first:]


def _explain(cursor: Cursor, context: Context) -> None:
    """EXPLAIN ANALYZE runs its statement."""
    options = cursor.until({*PLAIN_VERBS, "CREATE"})
    if cursor and "ANALYZE" in options.words:
        run(cursor.rest(), context)


def _assert(cursor: Cursor, context: Context) -> None:
    variables.condition(cursor.until({"AS", ","}), context)


def _asynchronous(cursor: Cursor, context: Context) -> None:
    run(cursor.bracket(), context)


_READERS: dict[str, Callable[[Cursor, Context], None]] = {
    "ALTER": _alter,
    "APPLY": change_feeds.apply,
    "ASSERT": _assert,
    "ASYNC": _asynchronous,
    "BULK": transfer.bulk_insert,
    "CACHE": create.cache,
    "CALL": calls.call,
    "COMMENT": create.comment,
    "COPY": transfer.copy,
    "CREATE": create.create,
    "DATABASE": settings.use,
    "DECLARE": variables.declare,
    "DROP": moves.drop,
    "EXCHANGE": moves.exchange,
    "EXPLAIN": _explain,
    "EXPORT": transfer.export,
    "FETCH": cursors.fetch,
    "GET": _get,
    "IMPORT": transfer.import_table,
    "LET": variables.declare,
    "LOAD": transfer.load,
    "OPEN": cursors.open_cursor,
    "PERFORM": _perform,
    "PIPE": variables.returned,
    "PUT": transfer.put_or_get,
    "REFRESH": moves.refresh,
    "RENAME": moves.rename,
    "RETURN": variables.returned,
    "SET": settings.set_value,
    "TRUNCATE": moves.truncate,
    "UNLOAD": transfer.unload,
    "USE": settings.use,
}
