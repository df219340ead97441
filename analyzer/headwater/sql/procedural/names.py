"""Settles, before a statement is parsed, the names in it that only the session knows."""

from itertools import compress, count, pairwise

from sqlglot.tokenizer_core import Token
from sqlglot.tokenizer_core import TokenType as T

from headwater.flow.relations import UNKNOWN
from headwater.sql.context import Context
from headwater.sql.dialects import SPARK
from headwater.sql.procedural import constants, packages, unknowns
from headwater.sql.syntax.cursor import Cursor, spelled
from headwater.sql.syntax.keywords import BEFORE_BRACKET
from headwater.sql.syntax.verbatim import mark_calls
from headwater.sql.variables import BLOCK

_TAKE_NAMES = {"IDENTIFIER", "QUERY_TABLE", "TABLE"}
_IN_PIPELINE = {"CHANGES", "FLOW", "LIVE", "MATERIALIZED", "REFRESH", "STREAMING"}
_NAME_TABLES = {"CURSOR", "FROM", "INTO", "JOIN", "SELECT", "TABLE", "UPDATE", "USING", "VIEW"}


def settled(cursor: Cursor, context: Context) -> Cursor:
    session = context.session
    if session.variables and "$1" in session.variables and "$" in cursor.text:
        cursor = _with_parameters(cursor)
    if session.variables and ("IDENTIFIER" in cursor.words or context.rules.name in ("duckdb", "snowflake")):
        cursor = _with_identifiers(cursor, context)
    if context.rules.name in SPARK and "LIVE" in cursor.words:
        cursor = _without_live_schema(cursor)
    if not session.library.is_empty:
        if context.rules.name == "oracle":
            cursor = _with_package_members(cursor, context)
        mark_calls(cursor, lambda word: _is_defined(word, context))
    return cursor


def _is_defined(word: str, context: Context) -> bool:
    """A script may define a function that sqlglot knows from some other dialect."""
    return (
        word not in BEFORE_BRACKET
        and word.isidentifier()
        and bool(context.session.library.named(word.lower()))
    )


def _without_live_schema(cursor: Cursor) -> Cursor:
    """In a Databricks pipeline, `LIVE.name` is the pipeline's own table of that name."""
    words = cursor.words
    if cursor.word not in ("APPLY", "CREATE") or _IN_PIPELINE.isdisjoint(words[1:4]):
        return cursor
    dropped = {
        index + n for index, pair in enumerate(pairwise(words)) if pair == ("LIVE", ".") for n in (0, 1)
    }
    return Cursor([token for index, token in enumerate(cursor.tokens) if index not in dropped], cursor.text)


def _with_package_members(cursor: Cursor, context: Context) -> Cursor:
    """Finds `package.variable`, and gives brackets to the functions that PL/SQL calls without them."""
    session, words, tokens = context.session, cursor.words, list(cursor.tokens)
    is_expression = context.in_routine and _NAME_TABLES.isdisjoint(words)
    own = {word for word, after in pairwise([*words, ""]) if after != "."}  # such as tables and aliases
    for index in reversed(range(cursor.index, len(words))):
        name, before = words[index].lower(), words[max(0, index - 3) : index]
        if not name.isidentifier() or words[index + 1 : index + 2] in (["("], ["."], ["=>"], [":="], ["%"]):
            continue
        if before[-1:] == ["."] and len(before) > 1:
            package = before[-2].lower()
            if before[-2] in own or before[0] in _NAME_TABLES - {"SELECT"} or not package.isidentifier():
                continue
            if session.variables.get(package, BLOCK) is not BLOCK:
                continue
            inside = session.variables if package in session.variables else {}
            if member := inside.get(name) or packages.variables_of(package, context.at, session).get(name):
                session.variables[f"{package}.{name}"] = member
                continue
            parts = [package, name]
        elif is_expression and index and name not in session.variables:
            parts = [name]
        else:
            continue
        found = session.library.find(parts, session.frames[-1].name if session.frames else "")
        if any(each.kind == "function" and each.accepts(0) for each in found):
            tokens[index + 1 : index + 1] = [spelled(sign, tokens[index]) for sign in "()"]
    return Cursor(tokens, cursor.text) if len(tokens) > len(words) else cursor


def _with_parameters(cursor: Cursor) -> Cursor:
    """`$1` is tokenized as an empty string. In a routine it is a variable."""
    tokens = list(cursor.tokens)
    for index, token in enumerate(tokens):
        if token.token_type is T.STRING and not token.text and cursor.text[token.start] == "$":
            end = token.start + 1
            while cursor.text[end : end + 1].isdecimal():
                end += 1
            if end > token.start + 1:
                tokens[index] = Token(
                    T.VAR, cursor.text[token.start : end], token.line, token.col, token.start, end - 1
                )
    return Cursor(tokens, cursor.text)


def _with_identifiers(cursor: Cursor, context: Context) -> Cursor:
    """`IDENTIFIER(expression)` and its like, with the one text that the expression can have."""
    for index in reversed(list(compress(count(), map(_TAKE_NAMES.__contains__, cursor.words)))):
        rest = cursor.part(index + 1, len(cursor.tokens))
        if rest.word != "(" or (cursor.words[index] == "TABLE" and rest.peek(1)[:1] not in ("$", ":")):
            continue
        inside = rest.bracket()
        context.session.history.dynamic_runs += 1
        texts = constants.texts_of(inside, context) if inside else []
        name = unknowns.with_families(texts[0].text, context) if len(texts) == 1 else UNKNOWN
        if UNKNOWN not in name or unknowns.leave_to_callers(unknowns.words_in(name), context):
            first, last, tokens = inside.tokens[0], inside.tokens[-1], cursor.tokens
            string = Token(T.STRING, name, first.line, first.col, first.start, last.end)
            cursor = Cursor(
                [*tokens[: index + 2], string, *tokens[index + 2 + len(inside.tokens) :]], cursor.text
            )
    return cursor
