"""Settles, before a statement is parsed, the names in it that only the session knows."""

from itertools import compress, count

from sqlglot.tokenizer_core import Token
from sqlglot.tokenizer_core import TokenType as T

from headwater.flow.relations import UNKNOWN
from headwater.sql.context import Context
from headwater.sql.procedural import constants
from headwater.sql.syntax.cursor import Cursor
from headwater.sql.syntax.keywords import BEFORE_BRACKET
from headwater.sql.syntax.verbatim import mark_calls


def settled(cursor: Cursor, context: Context) -> Cursor:
    session = context.session
    if session.variables and "$1" in session.variables and "$" in cursor.text:
        cursor = _with_parameters(cursor)
    if session.variables and ("IDENTIFIER" in cursor.words or context.rules.name == "snowflake"):
        cursor = _with_identifiers(cursor, context)
    if not session.library.is_empty:
        mark_calls(cursor, lambda word: _is_defined(word, context))
    return cursor


def _is_defined(word: str, context: Context) -> bool:
    """A script may define a function that sqlglot knows from some other dialect."""
    return (
        word not in BEFORE_BRACKET
        and word.isidentifier()
        and bool(context.session.library.named(word.lower()))
    )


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
    """`IDENTIFIER(expression)` and Snowflake's `TABLE($name)`, with the one text that they can have."""
    tokens = cursor.tokens
    for index in reversed(list(compress(count(), map(("IDENTIFIER", "TABLE").__contains__, cursor.words)))):
        rest = cursor.part(index + 1, len(cursor.tokens))
        if rest.word != "(" or (cursor.words[index] == "TABLE" and rest.peek(1)[:1] not in ("$", ":")):
            continue
        inside = rest.bracket()
        context.session.history.dynamic_runs += 1
        if inside and len(texts := constants.texts_of(inside, context)) == 1 and UNKNOWN not in texts[0].text:
            first, last = inside.tokens[0], inside.tokens[-1]
            name = Token(T.STRING, texts[0].text, first.line, first.col, first.start, last.end)
            tokens = [*tokens[: index + 2], name, *tokens[index + 2 + len(inside.tokens) :]]
            cursor = Cursor(tokens, cursor.text)
    return cursor
