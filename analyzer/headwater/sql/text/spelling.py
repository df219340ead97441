"""One spelling for the SQL that formatters write in several ways.

It works on tokens, so it also takes a part of a statement, or one that no parser reads. What it does not know
it leaves as written: two spellings may then count as different, but two meanings never count as one.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import groupby, pairwise

from headwater.sql.dialects import MYSQL, TSQL, dialect_name
from headwater.sql.text.words import code_of

QUOTES = '"`[]'


class _Binding(IntEnum):
    """How tightly an operator binds, as far as all dialects agree."""

    NONE = 0
    OR = 1
    AND = 2
    NOT = 3
    COMPARISON = 4
    SUM = 5
    PRODUCT = 6
    OPERAND = 7


_AND_OF_BETWEEN = "between-and"
_COMPARING = ("=", "!=", "<", ">", "<=", ">=", "is", "in", "like", "ilike", "between", _AND_OF_BETWEEN, "not")
_BINDINGS = {
    "or": _Binding.OR,
    "and": _Binding.AND,
    **dict.fromkeys(_COMPARING, _Binding.COMPARISON),
    **dict.fromkeys("+-", _Binding.SUM),
    **dict.fromkeys("*/%", _Binding.PRODUCT),
}
_ENDS_CLAUSE = frozenset(
    {"from", "into", "where", "group", "having", "qualify", "window", "order", "limit", "offset", "fetch"}
    | {"union", "intersect", "except", "minus", "returning", "on", "for", "with"}
)
_BEFORE_EXPRESSION = frozenset(
    {"", ",", "select", "distinct", "where", "on", "having", "qualify", "by", "when", "then", "else"}
)
AFTER_EXPRESSION = _ENDS_CLAUSE | {
    *("", ",", "as", "asc", "desc", "nulls", "when", "then", "else"),
    *("join", "inner", "left", "right", "full", "cross"),
}
_IN_A_TYPE = frozenset({"precision", "varying", "with", "without", "local", "time", "zone", "(", "[", "."})
_OPERATOR_CHARACTERS = frozenset("+-*/%<>=!|&^~@#")
_OPERATOR = re.compile(r".*[^-+%@]|.")  # a sign or a placeholder's mark at the end is not a part of it
_CLOSERS = {"(": ")", "[": "]", "case": "end"}
_SYNONYMS = {"ifnull": "coalesce", "nvl": "coalesce"}


@dataclass
class _Group:
    """What lies in brackets, or between CASE and END."""

    opener: str
    parts: list["_Part"]


_Part = str | _Group


def respelled(tokens: Iterable[str], dialect: str | None) -> list[str]:
    """
    >>> from headwater.sql import tokens
    >>> " ".join(respelled(tokens("SELECT (CAST(a AS int) * 2) + 1, (a + b) * 2 FROM t GROUP BY 1"), None))
    'select a ::int * 2 + 1 , ( a + b ) * 2 from t group by a ::int * 2 + 1'
    """
    dialect, groups = dialect_name(dialect), [_Group("", [])]
    for word in _with_whole_operators(tokens):
        is_keyword = groups[-1].parts[-1:] != ["."]
        if is_keyword and word in _CLOSERS:
            groups.append(_Group(word, []))
        elif is_keyword and word == _CLOSERS.get(groups[-1].opener):
            group = groups.pop()
            groups[-1].parts.append(_Group(group.opener, _plain(group.parts, dialect)))
        else:
            groups[-1].parts.append(_single_quoted(word, dialect))
    unclosed = (part for group in groups[1:] for part in (group.opener, *group.parts))
    return list(_flat([*_plain(groups[0].parts, dialect), *unclosed]))


def _with_whole_operators(tokens: Iterable[str]) -> Iterator[str]:
    for is_operator, run in groupby(tokens, _OPERATOR_CHARACTERS.__contains__):
        if is_operator:
            yield from ("!=" if each == "<>" else each for each in _OPERATOR.findall("".join(run)))
        else:
            yield from run


def _single_quoted(word: str, dialect: str | None) -> str:
    is_string = re.fullmatch(r""""[^"'\\]*\"""", word) and code_of(word, dialect) != word
    return f"'{word[1:-1]}'" if is_string else word


def _plain(parts: list[_Part], dialect: str | None) -> list[_Part]:
    """The groups among the parts are plain already."""
    parts = _with_plain_calls(_with_plain_keywords(_with_whole_types(parts)), dialect)
    return _with_keys_written_out(_without_idle_brackets(parts, dialect))


def _with_whole_types(parts: list[_Part]) -> list[_Part]:
    """A `::` and its type become one token."""
    found: list[_Part] = []
    for part in parts:
        if found[-2:] == [":", ":"]:
            found[-2:] = [_cast_to([part])]
        elif found and _is_cast(last := _word(found[-1])) and (_word(part) in _IN_A_TYPE or last[-1] == "."):
            found[-1] = " ".join(_flat([found[-1], part]))
        else:
            found.append(part)
    return found


def _with_plain_keywords(parts: list[_Part]) -> list[_Part]:
    found: list[_Part] = []
    open_betweens = 0
    for before, part, after in zip(["", *parts], parts, [*parts[1:], ""], strict=False):
        if part == "and" and open_betweens:
            part = _AND_OF_BETWEEN
        open_betweens += (part == "between") - (part == _AND_OF_BETWEEN)
        is_optional = (part in ("inner", "outer") and after == "join") or part == "asc"
        if not (is_optional or (before, part) == ("union", "distinct")):
            found.append(part)
    return found[:-2] if found[-2:] == ["else", "null"] else found


def _with_plain_calls(parts: list[_Part], dialect: str | None) -> list[_Part]:
    found: list[_Part] = []
    for part in parts:
        name = _word(found[-1]) if found and found[-2:-1] != ["."] else ""
        if not (isinstance(part, _Group) and part.opener == "("):
            found.append(part)
        elif name == "cast" and len(sides := _split(part.parts, "as")) == 2:
            found[-1:] = _cast(sides[0], sides[1], dialect)
        elif name == "convert" and dialect in TSQL and len(sides := _split(part.parts, ",")) == 2:
            found[-1:] = _cast(sides[1], sides[0], dialect)
        elif name == "count" and part.parts in (["0"], ["1"]):
            found.append(_Group("(", ["*"]))
        elif name in _SYNONYMS:
            found[-1:] = [_SYNONYMS[name], part]
        else:
            found.append(part)
    return found


def _cast(value: list[_Part], type: list[_Part], dialect: str | None) -> list[_Part]:
    return _without_idle_brackets([_Group("(", value), _cast_to(type)], dialect)


def _cast_to(type: list[_Part]) -> str:
    return "::" + " ".join(_flat(type))


def _without_idle_brackets(parts: list[_Part], dialect: str | None) -> list[_Part]:
    found: list[_Part] = []
    for place, part in enumerate(parts):
        if isinstance(part, _Group) and _is_idle(part, found[-2:], parts[place + 1 : place + 3], dialect):
            found += part.parts
        else:
            found.append(part)
    return found


def _is_idle(group: _Group, before: list[_Part], after: list[_Part], dialect: str | None) -> bool:
    """Whether they are brackets around an expression that holds together without them."""
    if group.opener != "(" or (own := _binding_within(group.parts, dialect)) is None:
        return False
    left, right = _binding_before(before), _binding_after(after)
    if left is None or after[:1] == ["."]:
        return False
    if own is _Binding.OPERAND or left is right is _Binding.NONE:
        return True
    return (own > left or own is left in (_Binding.OR, _Binding.AND)) and (
        own > right or own is right not in (_Binding.COMPARISON, _Binding.NONE)
    )


def _binding_within(parts: list[_Part], dialect: str | None) -> _Binding | None:
    """That of the loosest operator; None for a list or a query."""
    words = [_word(each) for each in parts]
    if not words or not {",", "select", "values", "table", "as"}.isdisjoint(words) or words[0] == "from":
        return None
    if "xor" in words or (dialect in MYSQL and not {"||", "&&", ":"}.isdisjoint(words)):
        return _Binding.NONE
    found = [_Binding.NOT if words[0] == "not" else _Binding.OPERAND]
    for before, word in pairwise(["", *words]):
        starts_operand = before in ("", ".", ":") or before in _BINDINGS
        if word in _BINDINGS:
            found.append(_BINDINGS[word])
        elif word[0] in _OPERATOR_CHARACTERS or not (
            starts_operand or word in (".", ":", "(", "[") or _is_cast(word)
        ):
            found.append(_Binding.COMPARISON)  # any other operator binds at least as tightly
    return min(found)


def _binding_before(parts: list[_Part]) -> _Binding | None:
    """None where the brackets belong to what precedes them, as those of a call do."""
    earlier, word = ["", "", *map(_word, parts)][-2:]
    if word == "in" or (earlier == "." and word.isidentifier()) or (earlier, word) == ("distinct", "on"):
        return None
    if word in _BEFORE_EXPRESSION:
        return _Binding.NONE
    if word == "not" and earlier != "is":
        return _Binding.NOT
    if word in ("+", "-") and (earlier in _BINDINGS or earlier[:1] in _OPERATOR_CHARACTERS):
        return _Binding.OPERAND  # a sign
    return _BINDINGS.get(word, _Binding.OPERAND if word[0] in _OPERATOR_CHARACTERS else None)


def _binding_after(parts: list[_Part]) -> _Binding:
    word, later = [*map(_word, parts), "", ""][:2]
    is_alias = word.isidentifier() and word not in ("isnull", "notnull") and later in ("", ",", "from")
    if word in AFTER_EXPRESSION or is_alias:
        return _Binding.NONE
    return _BINDINGS.get(word, _Binding.OPERAND)


def _with_keys_written_out(parts: list[_Part]) -> list[_Part]:
    """In GROUP BY and ORDER BY, the expression for each position or alias of the SELECT list."""
    if "select" not in parts or "by" not in parts:
        return parts
    starts = [n for n, part in enumerate(parts) if _starts_clause(part, parts[n - 1])]
    lists: list[list[list[_Part]]] = []
    found: list[_Part] = []
    for start, end in pairwise([0, *starts, len(parts)]):
        clause = parts[start:end]
        if clause[:1] == ["select"]:
            lists.append(_split(_without_quantifier(clause[1:]), ","))
        elif lists and clause[:2] in (["group", "by"], ["order", "by"]):
            is_grouping = clause[0] == "group"
            items = lists[-1] if is_grouping else lists[0]  # the first query of a UNION names its columns
            keys = (_written_out(key, items, is_grouping) for key in _split(clause[2:], ","))
            clause = [*clause[:2], *(part for key in keys for part in (*key, ","))][:-1]
        found += clause
    return found


def _starts_clause(part: _Part, before: _Part) -> bool:
    return part == "select" or (
        _word(part) in _ENDS_CLAUSE and before not in (".", "as", "distinct", "within")
    )


def _without_quantifier(parts: list[_Part]) -> list[_Part]:
    parts = parts[1:] if parts[:1] in (["distinct"], ["all"]) else parts
    return parts[2:] if parts[:1] in (["on"], ["top"]) else parts


def _written_out(key: list[_Part], items: list[list[_Part]], is_grouping: bool) -> list[_Part]:
    if not key or key[1:2] not in ([], ["desc"], ["nulls"]):
        return key
    wanted, is_counted = _name(key[0]), True
    for position, item in enumerate(items, 1):
        is_counted &= item[:1] != ["*"] and (".", "*") not in pairwise(item)
        value, alias = _value_and_alias(item)
        # GROUP BY takes a name for the table's column, if there is one.
        is_named = alias == wanted and not (is_grouping and wanted in map(_name, _flat(value)))
        if is_named or (is_counted and key[0] == str(position)):
            return [*value, *key[1:]]
    return key


def _value_and_alias(item: list[_Part]) -> tuple[list[_Part], str | None]:
    before, last = ["", "", *map(_word, item)][-2:]
    if before == "as":
        return item[:-2], _name(last)
    is_operand = before in ("", ".", ":") or before in _BINDINGS or before[0] in _OPERATOR_CHARACTERS
    is_alias = isinstance(item[-1] if item else None, str) and _name(last).isidentifier() and not is_operand
    return (item[:-1], _name(last)) if is_alias else (item, None)


def _split(parts: list[_Part], separator: str) -> list[list[_Part]]:
    cuts = [-1, *(place for place, part in enumerate(parts) if part == separator), len(parts)]
    return [parts[start + 1 : end] for start, end in pairwise(cuts)]


def _flat(parts: list[_Part]) -> Iterator[str]:
    waiting = parts[::-1]
    while waiting:
        if isinstance(part := waiting.pop(), str):
            yield part
        else:
            waiting += [_CLOSERS[part.opener], *reversed(part.parts), part.opener]


def _word(part: _Part) -> str:
    return part if isinstance(part, str) else part.opener


def _name(part: _Part) -> str:
    return _word(part).strip(QUOTES).lower()


def _is_cast(word: str) -> bool:
    return word.startswith("::")
