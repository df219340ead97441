"""The words of a text, told apart from its strings and comments."""

import re
from collections.abc import Iterator
from functools import cache

from headwater.sql.dialects import dialect_name
from headwater.sql.text.lexicon import lexicon


@cache
def _pattern(dialect: str | None, rest: str) -> re.Pattern[str]:
    string, name, comment = lexicon(dialect_name(dialect) or "")
    return re.compile(f"(?P<comment>{comment})|(?P<string>{string})|(?P<name>{name}){rest}", re.DOTALL)


@cache
def _finders(dialect: str | None) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Of any comment, string or quoted name, and of a name. With no groups, a search skips ahead quickly."""
    string, name, comment = lexicon(dialect_name(dialect) or "")
    return re.compile(f"{comment}|{string}|{name}", re.DOTALL), re.compile(name, re.DOTALL)


def tokens(sql: str, dialect: str | None = None) -> tuple[str, ...]:
    """Equal for texts that differ only in layout, comments, semicolons and the letter case outside quotes.

    >>> tokens("SELECT a -- all of them\\nFROM t WHERE b = 'X';")
    ('select', 'a', 'from', 't', 'where', 'b', '=', "'X'")
    """
    found = _pattern(dialect, r"|(?P<bare>\w+|[^\s;])").finditer(sql)
    return tuple(each[0].lower() if each["bare"] else each[0] for each in found if not each["comment"])


def literal_spans(sql: str, dialect: str | None = None) -> Iterator[tuple[int, int]]:
    """Where its strings and comments lie. A body between dollar quotes is code, and so is looked into."""
    (pattern, name), position = _finders(dialect), 0
    while found := pattern.search(sql, position):
        position = found.end()
        if found[0].startswith("$"):
            position = sql.index("$", found.start() + 1) + 1
        elif not name.match(sql, found.start()):
            yield found.span()


def code_of(sql: str, dialect: str | None = None) -> str:
    """The text with a space for each comment, and an empty string for each string."""
    parts: list[str] = []
    done = 0
    for start, end in literal_spans(sql, dialect):
        parts += (sql[done:start], "''" if sql[start] in "'\"" else " ")
        done = end
    return "".join(parts) + sql[done:]


def without_line_comments(sql: str, dialect: str | None = None) -> str:
    """Every line stays where it was."""
    parts, done = [], 0
    for start, end in literal_spans(sql, dialect):
        if sql.startswith(("--", "#", "//"), start):
            parts.append(sql[done:start])
            done = end
    return "".join(parts) + sql[done:]


def with_constants(sql: str, dialect: str | None = "postgres") -> str:
    """A constant for each `$1`, which pg_stat_statements puts even where SQL allows none: `interval $1`."""
    pattern = _pattern(dialect, r"|(?P<parameter>(?<![\w$])\$\d+\b(?!\$))")
    return pattern.sub(lambda found: "'?'" if found["parameter"] else found[0], sql)


def with_rows_apart(sql: str) -> str:
    """An INSERT that ends at VALUES, as ClickHouse logs it, in the form that says its rows came apart."""
    insert = re.fullmatch(r"(\s*insert\b.*)\bvalues\s*", sql, re.IGNORECASE | re.DOTALL)
    return f"{insert[1]}FORMAT Values" if insert else sql


def may_select_star(sql: str) -> bool:
    return bool(re.search(r"(?:select|distinct|[,.])\s*\*", sql, re.IGNORECASE))


def starts_as_statement(text: str) -> bool:
    """Whether a text starts with one of the main verbs of SQL, and has at least two more words."""
    verbs = "select|with|insert|update|delete|merge|create"
    return bool(re.match(rf"(?i)(?:\s|--.*\n|\()*(?:{verbs})\s+\S+\s+\S", text))


def may_qualify(name: str, sql: str) -> bool:
    """Whether the name stands before a dot somewhere in the text."""
    return bool(re.search(rf"(?i)\b{re.escape(name)}`?\.", sql))
