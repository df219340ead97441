"""Guesses, without parsing, which processes define the tables that others read.

A wrong guess costs only time: the scheduler derives a process again if a schema that it read has changed.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from headwater import sql
from headwater.model.dataset import Dataset
from headwater.model.naming.resolver import Naming, qualified
from headwater.model.process import Process


class Guess(NamedTuple):
    reads: set[str]
    defines: set[str]


def guess(process: Process, naming: Naming) -> Guess:
    """Names are lower-cased, so the identities here are only good for ordering and for `fold`ed look-ups."""
    found = Guess(set(), set())
    for capture in (sighting.capture for sighting in process.sightings):
        found.defines.update(
            naming.resolve(m.dataset).identity.lower() for m in capture.mentions if m.columns
        )
        for script in capture.scripts:
            if script.target:
                found.defines.add(naming.resolve(script.target).identity.lower())
            outline = sql.Outline(script.sql, script.dialect)
            for names, identities in ((outline.reads, found.reads), (outline.defines, found.defines)):
                for name in names:
                    table = Dataset(script.namespace, qualified(name, script.database, script.schema))
                    identities.add(naming.resolve(table).identity.lower())
    return found


def parents(guesses: Mapping[str, Guess]) -> dict[str, set[str]]:
    definers = defaultdict(list)
    for key, each in guesses.items():
        for table in each.defines:
            definers[table].append(key)
    return {
        key: {parent for table in each.reads - each.defines for parent in definers.get(table, ())}
        for key, each in guesses.items()
    }


def waves(guesses: Mapping[str, Guess]) -> Iterator[list[str]]:
    """Groups of processes, each of which reads only what earlier groups define. A cycle is cut anywhere."""
    waiting, children = parents(guesses), defaultdict(list)
    for key, needed in waiting.items():
        for parent in needed:
            children[parent].append(key)
    ready = sorted(key for key, needed in waiting.items() if not needed)
    while waiting:
        wave, ready = ready or [_on_a_cycle(waiting)], []
        yield wave
        for key in wave:
            del waiting[key]
        for key in wave:
            for child in children[key]:
                if needed := waiting.get(child, set()):
                    needed.discard(key)
                    ready += [child] * (not needed)


def _on_a_cycle(waiting: Mapping[str, set[str]]) -> str:
    key, passed = next(iter(waiting)), set()
    while key not in passed:
        passed.add(key)
        key = min(waiting[key])
    return key
