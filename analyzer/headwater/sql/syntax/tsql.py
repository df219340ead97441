"""T-SQL needs no semicolons, so a statement ends where the next one can only begin."""

from headwater.sql.syntax.cursor import Cursor
from headwater.sql.syntax.keywords import DML_VERBS, TSQL_STARTS

_BEFORE_QUERY = {"UNION", "ALL", "EXCEPT", "INTERSECT", "AS", "FOR"}
_STOPS = TSQL_STARTS | {":", "DISABLE", "ENABLE", "RECONFIGURE"}


def next_statement(cursor: Cursor) -> Cursor:
    """Step over the statement, or the condition of an IF, that starts here."""
    start, verb = cursor.index, cursor.word
    if cursor.peek(1) == "SCHEMA" and verb == "CREATE" and _has_elements(cursor.ahead()):
        return cursor.rest()
    cursor.skip()
    while True:
        passed = cursor.until(_STOPS)
        if cursor.word == ":" and _is_label(cursor) and cursor.index > start + 1:
            cursor.index -= 1
            return cursor.part(start, cursor.index)
        if verb == "INSERT" and (
            "VALUES" in passed.words or (passed.words[-1:] == [")"] and "SELECT" in passed.words)
        ):
            verb = ""
        if not cursor or not _continues(verb, cursor):
            return cursor.part(start, cursor.index)
        if cursor.word == "WITH":
            verb = "WITH" if _starts_cte(cursor.ahead()) else verb
        elif verb in ("WITH", "INSERT", "UPDATE", "RETURN"):
            verb = cursor.word
        cursor.index += 1


def _has_elements(schema: Cursor) -> bool:
    """Whether the tables and views that follow CREATE SCHEMA are part of it."""
    schema.skip()
    schema.until(_STOPS)
    return schema.word == "CREATE" and schema.peek(1) in ("TABLE", "VIEW")


def _continues(verb: str, cursor: Cursor) -> bool:
    """Whether the keyword here belongs to the statement so far, whose pending verb is given."""
    word, before, after = cursor.word, cursor.peek(-1), cursor.peek(1)
    if before == "@" or (verb in ("GRANT", "DENY", "REVOKE") and before in (verb, ",", "WITH")):
        return True
    if word in (":", "DISABLE", "ENABLE"):
        return (
            word == ":"
            or after != "TRIGGER"
            or (verb == "ALTER" and "ON" not in map(cursor.peek, range(3, 6)))
        )
    if word == "WITH":
        return before in ("AS", "RETURN", "FOR") or not _starts_cte(cursor.ahead())
    if word == "SELECT":
        return before in _BEFORE_QUERY or before == "RETURN" or verb in ("WITH", "INSERT")
    if word in DML_VERBS:
        return (
            verb == "WITH"
            or before in ("THEN", "FOR", "BULK", "AFTER", "BEFORE")
            or (before == "ON" and verb in ("ALTER", "CREATE") and word in ("DELETE", "UPDATE"))
            or after in ("(", "JOIN")
        )
    if word == "SET":
        return verb == "UPDATE" or before in ("UPDATE", "DELETE") or (verb == "ALTER" and after == "(")
    if word in ("EXEC", "EXECUTE"):
        return verb == "INSERT"
    if word == "IF":
        return (
            verb in ("DROP", "ALTER", "CREATE")
            and after in ("EXISTS", "NOT")
            and "(" not in (cursor.peek(2), cursor.peek(3))
        )
    if word in ("DROP", "ALTER"):
        return before == "OR" or (verb == "ALTER" and after in ("COLUMN", "CONSTRAINT", "MEMBER", "PERIOD"))
    return (word == "FETCH" and before in ("ROW", "ROWS")) or (word == "ROLLBACK" and before == "WITH")


def _is_label(cursor: Cursor) -> bool:
    """Whether the colon here follows a word at the start of a line."""
    name = cursor.tokens[cursor.index - 1]
    is_first = cursor.index > 1 and cursor.tokens[cursor.index - 2].line < name.line
    return is_first and cursor.peek(-1).isidentifier() and cursor.peek(1) in TSQL_STARTS


def _starts_cte(cursor: Cursor) -> bool:
    cursor.index += 2
    if cursor.word == "(":
        cursor.skip()
    return cursor.take("AS", "(")
