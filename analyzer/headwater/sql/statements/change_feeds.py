"""Databricks' APPLY CHANGES INTO and AUTO CDC INTO, which merge a feed of changes into a table."""

from headwater.flow.relations import Field, Flow, raised
from headwater.sql.context import Context
from headwater.sql.errors import NotUnderstoodError
from headwater.sql.query import expressions, outputs
from headwater.sql.query.scope import Binding, QueryScope
from headwater.sql.statements import common, targets
from headwater.sql.syntax.cursor import Cursor, spelled
from headwater.sql.syntax.parser import parse, parse_expression

_CLAUSES = {"KEYS", "WHERE", "IGNORE", "APPLY", "SEQUENCE", "COLUMNS", "STORED", "TRACK"}
_HISTORY_COLUMNS = ("__start_at", "__end_at")


def apply(cursor: Cursor, context: Context) -> None:
    if not cursor.seek("INTO"):
        raise NotUnderstoodError("Expected APPLY CHANGES INTO.")
    table, dialect, scope = common.table(cursor, context), context.rules.name, QueryScope(context)
    cursor.take("FROM")
    cursor.take("STREAM")
    source = cursor.bracket() if cursor.word == "(" and not cursor.at_query() else cursor.until(_CLAUSES)
    scope.bind(Binding("", common.query(source.between(["SELECT", "*", "FROM"], []), context)))
    listed, order = Cursor([spelled(word, source.token) for word in ("SELECT", "*")], cursor.text), Flow()
    while word := cursor.seek(*_CLAUSES):
        if word == "APPLY":
            cursor.seek("WHEN")
        cursor.take("BY")
        if word == "COLUMNS":
            listed = cursor.until(_CLAUSES).between(["SELECT"], [])
        elif word == "SEQUENCE":
            order = expressions.flow_of(
                parse_expression(cursor.until(_CLAUSES), dialect), scope, "transformation"
            )
            scope.shaping.update(raised(order, "sort", context.at))
        elif word in ("KEYS", "WHERE", "APPLY"):
            condition = parse_expression(cursor.until(_CLAUSES), dialect)
            expressions.collect(condition, scope, scope.shaping, "join" if word == "KEYS" else "filter")
    fields = targets.by_name(
        outputs.projection(parse(listed, dialect).expressions, scope).fields, table, context
    )
    if "SCD TYPE 2" in " ".join(cursor.words):
        fields += [Field(name, order) for name in _HISTORY_COLUMNS]
    context.write(table, "merge", fields, scope.shaping)
