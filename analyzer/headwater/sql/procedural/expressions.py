"""The expressions of procedural code, which stand outside any query."""

from itertools import pairwise

from headwater.flow.relations import Field
from headwater.sql.context import Context
from headwater.sql.query import values
from headwater.sql.query.scope import NOTHING, QueryScope
from headwater.sql.session import Session
from headwater.sql.syntax.cursor import Cursor
from headwater.sql.syntax.keywords import BEFORE_BRACKET
from headwater.sql.syntax.parser import parse_expression
from headwater.sql.variables import named_in


def may_read(code: Cursor, session: Session) -> bool:
    """Whether an expression runs SQL, or has a variable that holds what some has given."""
    has_parameter = "$1" in session.variables and "$" in code.written()
    has_sources = any(each.named for each in named_in(code.words, session.variables).values())
    return has_parameter or has_sources or runs_sql(code, session) or _may_name_package(code, session)


def _may_name_package(code: Cursor, session: Session) -> bool:
    qualifiers = (word.lower() for word, after in pairwise(code.words) if after == ".")
    return session.rules.name == "oracle" and any(map(session.library.named, qualifiers))


def runs_sql(code: Cursor, session: Session) -> bool:
    """Whether an expression has a subquery, or calls a function that some script defines."""
    called = {word for word, after in pairwise(code.words) if after == "(" and word.isidentifier()}
    names = [word.lower() for word in sorted(called - BEFORE_BRACKET)]
    unknown = [name for name in names if not session.library.named(name)]
    session.library.missed.update(unknown if session.frames else ())
    return "SELECT" in code.words or len(unknown) < len(names)


def value_of(cursor: Cursor, context: Context) -> Field:
    """The value of an expression of procedural code. One that cannot lead to a table is not even parsed."""
    rest = cursor.rest()
    if not may_read(rest, context.session):
        return NOTHING
    if rest.at_query() and rest.word != "(":
        rest = rest.between(["("], [")"])
    around, context.in_routine = context.in_routine, True  # so any other name is a variable
    value = values.value_of(parse_expression(rest, context.rules.name), QueryScope(context))
    context.in_routine = around
    return value
