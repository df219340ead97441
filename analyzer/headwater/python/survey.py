"""What a file on disk holds that moves data: its top level and its tasks, each as a capture."""

import ast
import posixpath
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import reduce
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
from headwater.python.limits import (
    MAX_FILE_STEPS,
    MAX_INPUTS,
    MAX_LATE_STEPS,
    MAX_STEPS,
    MAX_STORED_CHARACTERS,
    STEPS_PER_INPUT,
)
from headwater.python.orchestrators.airflow.assets import declared_by
from headwater.python.orchestrators.dagster import assets_of
from headwater.python.orchestrators.tasks import Task
from headwater.python.places import Written
from headwater.python.program import ProgramReader
from headwater.python.stored import ALL_TASKS, ColumnsOf, analyze_program, surveying
from headwater.python.values import UNKNOWN_PART, is_known
from headwater.sql import Slots
from headwater.templates.gaps import dated_families


class TaskId(NamedTuple):
    dag_id: str
    task_id: str
    namespace: str | None  # of its job, where the orchestrator fixes that


class Part(NamedTuple):
    """A task, or with none the file's top level."""

    task: TaskId | None
    capture: Capture
    families: tuple[str, ...] = ()  # of the tables whose names its templates fill with a date


class Survey(NamedTuple):
    parts: list[Part]
    broken: list[str]  # the modules that it imports and that do not parse


_NOTHING = Capture()
_Files = dict[str, ProgramFile | None]  # by path; None for one that was only listed


def survey(entry: ProgramFile, folder: Folder, blank: Program) -> Survey:
    """`blank` has the connections that are known. Raises SyntaxError if the file does not parse."""
    surroundings = surveying(blank)
    with closing(ProgramReader(entry, folder, surroundings)) as reader:
        readings = _Readings(reader, surroundings)
        unread = [Part(_id_of(task), Capture(problems=(_left_unread(task),))) for task in readings.unread]
        program = replace(blank, file=entry.path or "")
        return Survey([*_parts(readings, folder, program), *unread], reader.modules.broken)


class _Readings:
    """What the top level of a file and each of its tasks do, and the files that they need for it."""

    def __init__(self, reader: ProgramReader, surroundings: Surroundings) -> None:
        self._modules = modules = reader.modules
        self.activities: dict[Task | None, Activity] = {None: reader.read(reader.nameless_tasks)}
        self.shared: _Files = _joined({modules.main.file.path or "": modules.main.file}, self._take_files())
        self.own: dict[Task | None, _Files] = {None: {}}
        self.unread: list[Task] = []
        steps, inputs = 0, {path for path, file in self.shared.items() if file}
        for task in [task for name, task in reader.tasks.items() if is_known(name)]:
            is_late = steps > MAX_FILE_STEPS + STEPS_PER_INPUT * min(len(inputs) - 1, MAX_INPUTS)
            imports = modules.import_count
            activity = reader.read_alone(task, surroundings, MAX_LATE_STEPS if is_late else 2 * MAX_STEPS)
            steps, files = steps + reader.steps, self._take_files()
            if modules.import_count > imports:  # a later task finds those modules loaded
                self.shared = _joined(self.shared, files)
            if is_late and reader.steps > MAX_LATE_STEPS:
                self.unread.append(task)
            else:
                self.activities[task], self.own[task] = activity, files
                inputs.update(path for path, file in files.items() if file)

    def _take_files(self) -> _Files:
        """Those that were read or listed since the last time."""
        modules = self._modules
        listed = (posixpath.join(folder, name) for folder, names in modules.listed.items() for name in names)
        files: _Files = {**dict.fromkeys(listed), **modules.needed}
        modules.needed, modules.listed = {}, {}
        return files


def _id_of(task: Task | None) -> TaskId | None:
    return TaskId(str(task.dag_id), str(task.task_id), task.namespace) if task else None


def _joined(files: _Files, more: _Files) -> _Files:
    return files | _beyond(files, more)


def _beyond(files: _Files, more: _Files) -> _Files:
    return {path: file for path, file in more.items() if path not in files or (file and not files[path])}


def _left_unread(task: Task) -> Problem:
    message = "The tasks of this file take too many steps to read, and this one is left."
    return Problem(OPAQUE_PYTHON, message, DECLARE, task.definition.node.lineno, task.definition.file.path)


def _parts(readings: _Readings, folder: Folder, blank: Program) -> Iterator[Part]:
    busy = {task: each for task, each in readings.activities.items() if not each.is_idle}
    in_python = {task: each for task, each in busy.items() if not _is_plain_sql(task, each)}
    shared = _texts(readings.shared, folder) if in_python else ()
    is_too_large = len(in_python) * sum(len(text) for _, text in shared) > MAX_STORED_CHARACTERS
    if is_too_large:
        texts = _texts(reduce(_joined, readings.own.values(), readings.shared), folder)
        yield Part(
            None, Capture(programs=(_for(ALL_TASKS, replace(blank, texts=texts), in_python.values()),))
        )
    for task, activity in readings.activities.items():
        capture = declared_by(task) if task else _NOTHING
        if task and task.asset_keys and task in busy:
            capture = replace(capture, mentions=(*capture.mentions, *assets_of(task)))
        if task in in_python and not is_too_large:
            own = _texts(_beyond(readings.shared, readings.own[task]), folder)
            program = replace(blank, texts=shared + own, own_texts=len(own))
            capture = replace(capture, programs=(_for(task.name if task else None, program, [activity]),))
        elif task in busy and task not in in_python:
            capture = replace(capture, scripts=tuple(script_of(e, activity, blank) for e in activity.sent))
        if capture != _NOTHING:
            yield Part(_id_of(task), capture, dated_families(" ".join(each.sql for each in activity.sent)))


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


def _texts(files: _Files, folder: Folder) -> tuple[tuple[str, str], ...]:
    """Of a file that was only listed, the name is enough."""
    return tuple((path, folder.safe_text(file) if file else "") for path, file in files.items())
