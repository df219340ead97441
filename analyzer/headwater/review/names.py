"""Looks for the names of tables and columns in text that was not understood."""

import re
from collections import defaultdict
from collections.abc import Iterable

from headwater.model.dataset import last_part

_WORD = re.compile(r"\w+")


def words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def holds(among: set[str], name: str) -> bool:
    """Whether a text with these words may hold the name."""
    return words(name) <= among


def by_last_part(keys: Iterable[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for key in keys:
        found[last_part(key)].append(key)
    return found
