"""What the words of a routine say it may do. A wrong yes costs only time."""

import re
from functools import lru_cache
from typing import NamedTuple

_WRITE = (
    r"\b(?:insert|update|merge|delete|truncate|copy|unload|export|refresh|execute|exec|call)\b|\binto\s+\#"
)
_WRITES = re.compile(
    rf"(?P<write>{_WRITE}|\b(?:create|alter)\s+(?:\w+\s+){{0,4}}?(?:table|view)\b(?!\s+function)|\bnew\.|\bsqltext\b)"
    r"|\bcreate\s+(?:\w+\s+){0,3}?(?:function|proc|procedure|package)\b",
    re.IGNORECASE,
)
_TEMPORARY = re.compile(r"\b(?:temp|temporary|volatile)\s+(?:table|view)\b|\#\w", re.IGNORECASE)
_WORD = re.compile(r"[#\w]+")
_RUNNING = {"call", "exec", "execute", "identifier", "open", "perform", "prepare", "query_table", "sqltext"}


class Traits(NamedTuple):
    writes: bool
    makes_temporaries: bool
    words: frozenset[str]

    @property
    def runs_texts(self) -> bool:
        return not self.words.isdisjoint(_RUNNING)


def writes_rows(text: str, start: int = 0) -> bool:
    """Whether the routine whose definition starts here may write, or call a procedure, before the next."""
    found = _WRITES.search(text, start + 1)
    return bool(found and found["write"])


@lru_cache(maxsize=4096)
def traits_of(sql: str) -> Traits:
    return Traits(writes_rows(sql), bool(_TEMPORARY.search(sql)), frozenset(_WORD.findall(sql.lower())))
