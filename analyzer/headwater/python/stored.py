"""Analyzes a program as a store keeps it. Tables are named by their keys, and files by their paths."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from headwater.model.analysis import Analysis
from headwater.model.dataset import Dataset
from headwater.model.process import Program
from headwater.model.routines import RoutineLookup
from headwater.python.activity import Activity, Surroundings
from headwater.python.connections import candidates_for, connection_for, seen_names
from headwater.python.files import GivenFiles
from headwater.python.program import ProgramReader
from headwater.sql.tables import Schemas

ALL_TASKS = "*"
ColumnsOf = Callable[[Dataset], Any]


def analyze_program(
    program: Program,
    columns_of: ColumnsOf,
    routines: Callable[[str], RoutineLookup | None] = lambda namespace: None,
) -> Analysis:
    def schemas(namespace: str) -> Schemas:
        named = (
            partial(Dataset.from_uri, namespace="file")
            if namespace == "file"
            else partial(Dataset, namespace)
        )
        return lambda name: columns_of(named(name))

    surroundings = replace(
        surveying(program),
        schemas=schemas,
        seen_names=partial(seen_names, program),
        candidates=partial(candidates_for, program=program),
        routines=routines,
        reads_sql=True,
    )
    return activity_of(program, surroundings).finish()


def activity_of(program: Program, surroundings: Surroundings) -> Activity:
    if not program.task or program.task == ALL_TASKS:
        reader = _reader(program, surroundings)
        return reader.read(reader.tasks.values() if program.task else reader.nameless_tasks)
    reader = _defined(Program(program.file, program.texts, settings=program.settings))
    if reader.has_idle_top_level:
        return reader.read_alone(reader.tasks[program.task], surroundings)
    reader = _reader(program, surroundings, is_muted=True)  # what its top level reads may reach the task
    return reader.read([reader.tasks[program.task]])


def surveying(program: Program) -> Surroundings:
    """Enough to learn which tasks there are, and which files they need."""
    connect, settings = partial(connection_for, program=program), json.loads(program.settings)
    return Surroundings(connect, lambda namespace: None, reads_sql=False, **settings)


@lru_cache(maxsize=32)
def _defined(program: Program) -> ProgramReader:
    """The tasks of one file share the reading of its top level."""
    return _reader(program, surveying(program))


def _reader(program: Program, surroundings: Surroundings, is_muted: bool = False) -> ProgramReader:
    files = GivenFiles(dict(program.texts))
    entry = files.read(program.file)
    assert entry
    return ProgramReader(entry, files, surroundings, is_muted)
