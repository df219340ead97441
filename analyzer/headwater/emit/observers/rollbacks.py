"""Queries that gave their rows and were then rolled back. They go in a script whose writes do not count."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from headwater.emit.observers.statements import DatabaseAddress, StatementShape
from headwater.sql import Outline

_Place = tuple[DatabaseAddress, str]  # with a session's first setting


class Placed(NamedTuple):
    shape: StatementShape
    rolled_back: bool


def in_scripts(shapes: list[StatementShape]) -> Iterator[Placed]:
    """The script of rolled-back queries repeats what gives their names a meaning: their session's
    settings, and the statements that may have made or filled its temporary tables."""
    committed = {(_place(each), each.sql) for each in shapes if not each.rolled_back}
    shapes = [each for each in shapes if not (each.rolled_back and (_place(each), each.sql) in committed)]
    moved = _only_for_rolled_back(shapes)
    preludes: dict[_Place, list[StatementShape]] = defaultdict(list)
    with_temporary_tables = set()
    for index, shape in enumerate(shapes):
        place = _place(shape)
        if shape.effect == "temporary" or shape.address.in_memory:
            with_temporary_tables.add(place)
        if shape.rolled_back:
            yield from (Placed(each, True) for each in preludes.pop(place, ()))
        elif shape.effect == "setting" or (place in with_temporary_tables and shape.effect != "read"):
            preludes[place].append(shape)
        if index not in moved:
            yield Placed(shape, shape.rolled_back)


def _only_for_rolled_back(shapes: list[StatementShape]) -> set[int]:
    """The indexes of statements whose temporary tables only rolled-back queries read.

    In the committed script nothing would read those tables, and they would count as outputs.
    """
    places = {_place(each) for each in shapes if each.rolled_back}
    places &= {_place(each) for each in shapes if each.effect == "temporary"}
    found = set()
    for place in places:
        rolled_back_words, committed_words = set[str](), set[str]()
        for index, shape in reversed(list(enumerate(shapes))):
            if _place(shape) != place:
                continue
            outline = Outline(shape.sql, shape.address.connection.dialect)
            tables = outline.temporary | outline.fills if shape.effect == "temporary" else set()
            if tables and tables <= rolled_back_words - committed_words:
                found.add(index)
            words = rolled_back_words if shape.rolled_back or index in found else committed_words
            words.update(outline.uses)
    return found


def _place(shape: StatementShape) -> _Place:
    return shape.address, shape.setting
