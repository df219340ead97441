"""What a statement computes, whatever its layout, spelling, comments and table aliases."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from headwater.sql.text.spelling import AFTER_EXPRESSION, QUOTES, respelled
from headwater.sql.text.words import code_of, tokens

Tokens = tuple[str, ...]

_ENDS_LIST = frozenset(
    {"from", "into", "where", "union", "intersect", "minus", "returning", "group", "order"}
)
_BEFORE_A_NAME = frozenset({"from", "join", "with", "into", "update", "using", "table", "only", "recursive"})
_BEFORE_A_VALUE = _BEFORE_A_NAME | {"select", "distinct", "and", "or", "not", "is", "like", "then", "else"}
_CONSTANTS = frozenset({"null", "true", "false", "current_date", "current_timestamp"})
_MIRRORED = {"=": "=", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
_BEFORE_A_CONDITION = frozenset({"on", "where", "when", "and", "or"})
_AFTER_A_CONDITION = AFTER_EXPRESSION | {"and", "or", ")"}


class Logic:
    """A statement as its items, those of each SELECT list and SET, and the frame around them.

    >>> one = Logic("WITH x AS (SELECT o.a * 2 AS b FROM orders o) SELECT sum(b) AS c FROM x")
    >>> other = Logic("with x as (select a * 3 b from orders) select SUM(b) c from x")
    >>> one.frame == other.frame, one.behind("c") == other.behind("c")
    (True, False)
    """

    def __init__(self, sql: str, dialect: str | None = None) -> None:
        self._dialect = dialect
        self._numbered = _numbered_ctes(tokens(sql, dialect))
        words = self._words(sql)
        self._aliases = _table_aliases(words)
        self._items: dict[str, set[Tokens]] = defaultdict(set)
        self.frame = self._split(_without_head(self._unqualified(words)))

    def computed(self) -> dict[str, set[Tokens]]:
        """By the name that each gives, or "", the items that do more than copy."""
        return {name: set(filter(_computes, items)) for name, items in self._items.items()}

    def behind(self, column: str, expressions: Iterable[str] = ()) -> set[Tokens]:
        """The items that compute a column. Its `expressions` lead to those that go by position."""
        pieces = (self._unqualified(self._words(each)) for each in expressions)
        found = {_named(_item(piece))[1] for piece in pieces} | self._items.get(column.lower(), set())
        waiting, seen = [word for item in found for word in item], {column.lower()}
        while waiting:
            if (name := waiting.pop()) not in seen:
                seen.add(name)
                found |= (items := self._items.get(name, set()))
                waiting += (word for item in items for word in item)
        return set(filter(_computes, found))

    def _words(self, text: str) -> list[str]:
        """A CTE goes by its number wherever its name stands for a table."""
        words = _plain(tokens(text, self._dialect), self._dialect)
        return [
            self._numbered.get(word, word) if before in _BEFORE_A_NAME or after in (".", "(") else word
            for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False)
        ]

    def _unqualified(self, words: list[str]) -> list[str]:
        """Qualifiers stay only where they tell two readings of one table apart."""
        readings = Counter(self._aliases.values())
        repeated = (alias for alias, table in self._aliases.items() if readings[table] > 1 and table != ")")
        kept = {alias: f"alias_{number}" for number, alias in enumerate(repeated)}
        found: list[str] = []
        for word in words:
            if word == "." and found and _is_name(found[-1]) and found[-1] not in kept:
                found.pop()
            elif word in kept or not found or self._aliases.get(word) != found[-1]:
                found.append(word)
        return _with_sides_in_order(_with_on_for_using([kept.get(word, word) for word in found]))

    def _split(self, words: list[str]) -> Tokens:
        frame: list[str] = []
        lists: list[tuple[int, int, str]] = []  # each open one: its depth, its item's start and its verb
        depth = 0
        for place, word in enumerate([*words, ")"]):
            ends = word in _ENDS_LIST and words[place - 1] != "distinct"
            ends |= word in ("select", ")") or (word == "when" and "matched" in words[place : place + 3])
            if lists and lists[-1][0] == depth and (ends or word == ","):
                _, start, verb = lists.pop()
                name, item = _named(words[start:place] if verb == "select" else _item(words[start:place]))
                self._items[name].add(item)
                lists += [] if ends else [(depth, place + 1, verb)]
            frame += [word] * (not lists)
            depth += (word in "([") - (word in ")]")
            if word in ("select", "set"):
                is_distinct = words[place + 1 : place + 2] == ["distinct"]
                frame += ["distinct"] * (is_distinct and not lists)
                lists.append((depth, place + 1 + is_distinct, word))
        return tuple(frame)


def _computes(item: Tokens) -> bool:
    """Whether it does more than copy a column, or all of them."""
    return len(item) > 1 or not (item in ((), ("*",)) or (_is_name(item[0]) and item[0] not in _CONSTANTS))


def _plain(words: Iterable[str], dialect: str | None) -> list[str]:
    """With one spelling for what has several, and with no AS and no quotes around a name."""
    return [_unquoted(word, dialect) for word in respelled(words, dialect) if word != "as"]


def _unquoted(word: str, dialect: str | None) -> str:
    is_quoted = word[0] in QUOTES and _is_name(word.strip(QUOTES)) and not _is_string(word, dialect)
    return word.strip(QUOTES).lower() if is_quoted else word


def _with_sides_in_order(words: list[str]) -> list[str]:
    """The condition `b > a` becomes `a < b`."""
    found = [*words, ""]
    for place in range(2, len(words) - 1):
        before, one, operator, other, after = found[place - 2 : place + 3]
        is_whole = before in _BEFORE_A_CONDITION and after in _AFTER_A_CONDITION
        if operator in _MIRRORED and is_whole and _is_name(one) and _is_name(other) and other < one:
            found[place - 1 : place + 2] = other, _MIRRORED[operator], one
    return found[:-1]


def _with_on_for_using(words: list[str]) -> list[str]:
    """`USING (a)` becomes `ON a = a`, which is what `ON t.a = u.a` is without its qualifiers."""
    found: list[str] = []
    for word in words:
        found.append(word)
        start = len(found) - 2  # then that of the list of names which this word closes
        while word == ")" and start > 1 and _is_name(found[start]) and found[start - 1] == ",":
            start -= 2
        if word == ")" and start > 1 and found[start - 2 : start] == ["using", "("]:
            conditions = [part for name in found[start::2] for part in ("and", name, "=", name)]
            found[start - 2 :] = ["on", *conditions[1:]]
    return found


def _numbered_ctes(words: Tokens) -> dict[str, str]:
    heads = zip(words, words[1:], words[2:], words[3:], strict=False)
    names = (
        name
        for before, name, *after in heads
        if before in ("with", "recursive", ",") and after == ["as", "("]
    )
    return {name.strip(QUOTES).lower(): f"cte_{number}" for number, name in enumerate(names)}


def _is_string(word: str, dialect: str | None) -> bool:
    return code_of(word, dialect) != word


def _table_aliases(words: list[str]) -> dict[str, str]:
    """Each name that qualifies others, and the last word of the table that it stands for."""
    qualifiers = {word for word, after in pairwise(words) if after == "." and _is_name(word)}
    return {
        word: before
        for before, word, after in zip(words, words[1:], [*words[2:], ""], strict=False)
        if word in qualifiers and after != "." and _ends_value(before)
    }


def _without_head(words: list[str]) -> list[str]:
    """How a table is created, and which of its columns an INSERT lists, is no logic."""
    if words[:1] not in (["create"], ["insert"]):
        return words
    return words[next((n for n, word in enumerate(words) if word in ("select", "with")), 0) :]


def _item(words: list[str]) -> list[str]:
    """An assignment, as the item of a SELECT list that means the same."""
    return [*words[2:], words[0]] if words[1:2] == ["="] and _is_name(words[0]) and words[2:] else words


def _named(words: list[str]) -> tuple[str, Tokens]:
    if len(words) > 1 and _is_name(words[-1]) and words[-1] != "end" and _ends_value(words[-2]):
        return words[-1], tuple(words[:-1])
    return "", tuple(words)


def _ends_value(word: str) -> bool:
    return word not in _BEFORE_A_VALUE and (word[-1].isalnum() or word[-1] in "_)]'\"")


def _is_name(word: str) -> bool:
    return word.isidentifier()
