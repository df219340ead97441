"""Sends one plain statement to its reader, by its first words."""

from collections.abc import Callable

from headwater.model.problems import UNSUPPORTED
from headwater.sql.context import Context
from headwater.sql.errors import NotUnderstoodError
from headwater.sql.procedural import constants
from headwater.sql.statements import (
    alter,
    calls,
    change_feeds,
    create,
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
from headwater.sql.syntax.parser import parse


def run(cursor: Cursor, context: Context) -> None:
    word = cursor.word
    if word in WITHOUT_QUERY:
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
    elif word not in HARMLESS:
        if not (context.in_routine and context.rules.name == "oracle"):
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
    if "SET_CONFIG" in cursor.words[:4] and (given := cursor.strings())[:1] == ["search_path"]:
        settings.search_path(given[1:2], context)
    elif context.rules.is_tsql and cursor.ahead().seek("EXEC", "EXECUTE"):
        calls.insert_from_call(cursor, context)
    elif context.rules.is_tsql and cursor.peek(1) == "@" and _only_assigns(cursor.ahead()):
        cursor.skip()
        settings.set_value(cursor, context)
    elif context.rules.is_tsql and output.has_output(cursor):
        output.run(cursor, context)
    elif into := _cut_into(cursor, context):
        query, destination = into
        rows = reading.query(query, context)
        if destination.take_any("OUTFILE", "DUMPFILE"):
            transfer.to_file(rows, destination, context)
        else:
            destination.take("STRICT")
            variables.into([variables.name_of(item) for item in destination.items()], rows, context)
    else:
        dml.query(parse(cursor, context.rules.name), context)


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
    _query(cursor.between(["SELECT"], []), context)
    del context.session.results[first:]


def _explain(cursor: Cursor, context: Context) -> None:
    """EXPLAIN ANALYZE runs its statement."""
    options = cursor.until({*PLAIN_VERBS, "CREATE"})
    if cursor and "ANALYZE" in options.words:
        run(cursor.rest(), context)


def _assert(cursor: Cursor, context: Context) -> None:
    variables.condition(cursor.until({"AS", ","}), context)


_READERS: dict[str, Callable[[Cursor, Context], None]] = {
    "ALTER": _alter,
    "APPLY": change_feeds.apply,
    "ASSERT": _assert,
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
    "FETCH": variables.fetch,
    "GET": _get,
    "IMPORT": transfer.import_table,
    "LET": variables.declare,
    "LOAD": transfer.load,
    "OPEN": variables.open_cursor,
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
