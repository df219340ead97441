"""SQL as it ran, less the values that only the run knew. What its author wrote stays, line for line."""

import re
from functools import cache, lru_cache

from headwater.model.redaction import without_secrets
from headwater.sql.dialects import dialect_name
from headwater.sql.text.lexicon import lexicon
from headwater.sql.text.literals import without_literals

_NUMBER = r"(?<![\w$@#])[0-9](?:[xX][0-9a-fA-F]+|\d*+(?:\.\d++)?(?:[eE][+-]?\d++)?)(?!\w)"
_MOST_VALUES = 200  # past this many, a statement is mostly data, and its lists are cut too


def without_run_values(sql: str, dialect: str | None, source: str) -> str:
    """Each literal and comment goes unless lineage needs it or it stands in `source`, the author's code.

    >>> without_run_values("SELECT a FROM t WHERE b = 'paid' AND c = 'ann'", None, "b = 'paid' AND c = '{}'")
    "SELECT a FROM t WHERE b = 'paid' AND c = '?'"
    """
    if sql.strip() in source:
        return without_secrets(sql)
    pattern, bare = _pattern(dialect), without_literals(sql, dialect)
    present, needed = _literals(pattern, sql), set(_literals(pattern, bare)) - {"'?'", "0"}
    if len(present) > _MOST_VALUES or not needed <= set(present):  # the latter has code inside strings
        return bare

    def shown(found: re.Match[str]) -> str:
        text = found[0]
        if found["name"] or text in needed or text in (_numbers(source) if found["number"] else source):
            return text
        return ("0" if found["number"] else "'?'" if found["string"] else " ") + "\n" * text.count("\n")

    return without_secrets(pattern.sub(shown, sql))


@cache
def _pattern(dialect: str | None) -> re.Pattern[str]:
    string, name, comment = lexicon(dialect_name(dialect) or "")
    return re.compile(f"{comment}|(?P<string>{string})|(?P<name>{name})|(?P<number>{_NUMBER})", re.DOTALL)


def _literals(pattern: re.Pattern[str], sql: str) -> list[str]:
    return [found[0] for found in pattern.finditer(sql) if found["string"] or found["number"]]


@lru_cache(maxsize=1)
def _numbers(source: str) -> frozenset[str]:
    return frozenset(re.findall(_NUMBER, source))
