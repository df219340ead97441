"""What a file on disk holds that moves data: its top level and its tasks, each as a capture."""

import ast
import posixpath
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from headwater.model.analysis import Analysis
from headwater.model.problems import OPAQUE_PYTHON, Problem
from headwater.model.process import Capture, Program, Script
from headwater.model.redaction import without_secrets
from headwater.python.activity import DECLARE, Activity, Sent, Surroundings
from headwater.python.connections import connection_for
from headwater.python.files import SETTINGS_SUFFIXES, ProgramFile
from headwater.python.folder import Folder
from headwater.python.limits import MAX_FILE_STEPS, MAX_LATE_STEPS, MAX_STORED_CHARACTERS
from headwater.python.orchestrators.airflow.assets import declared_by
from headwater.python.orchestrators.dagster import assets_of
from headwater.python.orchestrators.tasks import Task
from headwater.python.places import Written
from headwater.python.program import ProgramReader
from headwater.python.stored import ALL_TASKS, ColumnsOf, analyze_program, surveying
from headwater.python.values import UNKNOWN_PART, is_known
from headwater.sql import Slots
from headwater.templates.gaps import dated_families


class Part(NamedTuple):
    """A task, or with none the file's top level."""

    task: Task | None
    capture: Capture
    families: tuple[str, ...] = ()  # of the tables whose names its templates fill with a date


class Survey(NamedTuple):
    parts: list[Part]
    broken: list[str]  # the modules that it imports and that do not parse


def survey(entry: ProgramFile, folder: Folder, blank: Program) -> Survey:
    """`blank` has the connections that are known. Raises SyntaxError if the file does not parse."""
    surroundings = surveying(blank)
    with closing(ProgramReader(entry, folder, surroundings)) as reader:
        activities = _read_tasks(reader, surroundings)
        named = (task for name, task in reader.tasks.items() if is_known(name))
        unread = [
            Part(task, Capture(problems=(_left_unread(task),))) for task in named if task not in activities
        ]
        return Survey([*_parts(activities, entry, reader, folder, blank), *unread], reader.modules.broken)


def _read_tasks(reader: ProgramReader, surroundings: Surroundings) -> dict[Task | None, Activity]:
    activities: dict[Task | None, Activity] = {None: reader.read(reader.nameless_tasks)}
    named = [task for name, task in reader.tasks.items() if is_known(name)]
    steps = 0
    for task in named:
        if steps <= MAX_FILE_STEPS:
            activities[task] = reader.read_alone(task, surroundings)
        else:
            _read_if_short(task, reader, surroundings, activities)
        steps += reader.steps
    return activities


def _read_if_short(
    task: Task, reader: ProgramReader, surroundings: Surroundings, activities: dict[Task | None, Activity]
) -> None:
    """The SQL and settings that only a task which is left has needed are not stored."""
    modules = reader.modules
    needed, listed = dict(modules.needed), dict(modules.listed)
    activity = reader.read_alone(task, surroundings, MAX_LATE_STEPS)
    if reader.steps <= MAX_LATE_STEPS:
        activities[task] = activity
    else:
        modules.needed = needed | {
            path: each for path, each in modules.needed.items() if path.endswith(".py")
        }
        modules.listed = listed


def _left_unread(task: Task) -> Problem:
    message = f"The tasks of this file take more than {MAX_FILE_STEPS:,} steps to read, and this one is left."
    return Problem(OPAQUE_PYTHON, message, DECLARE, task.definition.node.lineno, task.definition.file.path)


def _parts(
    activities: dict[Task | None, Activity],
    entry: ProgramFile,
    reader: ProgramReader,
    folder: Folder,
    blank: Program,
) -> Iterator[Part]:
    busy = {task: each for task, each in activities.items() if not each.is_idle}
    in_python = {task: each for task, each in busy.items() if not _is_plain_sql(task, each)}
    texts = tuple(_texts(entry, reader, folder)) if in_python else ()
    program = replace(blank, file=entry.path or "", texts=texts)
    is_too_large = len(in_python) * sum(len(text) for _, text in texts) > MAX_STORED_CHARACTERS
    if is_too_large:
        yield Part(None, Capture(programs=(_for(ALL_TASKS, program, in_python.values()),)))
    for task, activity in activities.items():
        capture = declared_by(task) if task else Capture()
        if task and task in busy:
            capture = replace(capture, mentions=(*capture.mentions, *assets_of(task)))
        if task in in_python:
            own = _for(task.name if task else None, program, [activity])
            capture = capture if is_too_large else replace(capture, programs=(own,))
        elif task in busy:
            capture = replace(capture, scripts=tuple(script_of(e, activity, blank) for e in activity.sent))
        if capture != Capture():
            yield Part(task, capture, dated_families(" ".join(each.sql for each in activity.sent)))


def _for(task: str | None, program: Program, activities: Iterable[Activity]) -> Program:
    used = {endpoint.connection for activity in activities for endpoint in activity.endpoints}
    return replace(
        program, task=task, connections=tuple(each for each in program.connections if each.id in used)
    )


def analyze_task(
    file: Path, root: Path, task: str, columns_of: ColumnsOf, run: Program | None = None
) -> Analysis:
    """One task of a file on disk, such as `assets.orders`, with tables named by their keys.

    Its imports are sought beneath `root`. `run` holds the connections and the datasets that its run has seen.
    """
    folder = Folder(root, "", lambda path: path.read_text(encoding="utf-8-sig"))
    entry, blank = folder.read(file.relative_to(root).as_posix()), run or Program("")
    parts = survey(entry, folder, blank).parts if entry else []
    programs = [each for part in parts for each in part.capture.programs if each.task == task]
    return analyze_program(programs[0], columns_of) if programs else Analysis()


def _is_plain_sql(task: Task | None, activity: Activity) -> bool:
    """An operator's SQL needs none of the Python around it, if it is known and stands in one place."""
    return bool(task and task.is_sql and activity.has_only_sent) and all(
        _stands_alone(e.sql) for e in activity.sent
    )


def _stands_alone(sql: str) -> bool:
    origins, slots = getattr(sql, "origins", ()), Slots(sql, None)
    if getattr(sql, "defaults", ()) or any(
        slots.at(*e.span()) != "literal" for e in UNKNOWN_PART.finditer(sql)
    ):
        return False
    match origins:
        case [Written(node=ast.expr() as node)]:
            return (node.end_lineno or 0) - node.lineno == sql.count("\n")
        case [Written(file=file)]:
            return not str(file.path).endswith(SETTINGS_SUFFIXES)
    return not origins


def script_of(sent: Sent, activity: Activity, blank: Program) -> Script:
    found = connection_for(sent.endpoint, blank)
    file, line = activity.places.start_of(getattr(sent.sql, "origins", ()), sent.at)
    place = found.namespace, found.database, found.schema
    return Script(
        without_secrets(str(sent.sql)), found.dialect, *place, file, line, connection=sent.endpoint.connection
    )


def _texts(entry: ProgramFile, reader: ProgramReader, folder: Folder) -> Iterator[tuple[str, str]]:
    """Of a file that was only listed, the name is enough."""
    needed = {entry.path or "": entry, **reader.modules.needed}
    yield from ((path, folder.safe_text(file)) for path, file in needed.items())
    for listed, names in reader.modules.listed.items():
        paths = (posixpath.join(listed, name) for name in names)
        yield from ((path, "") for path in paths if path not in needed)
