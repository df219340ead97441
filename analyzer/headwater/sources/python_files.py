"""Python files and notebooks: a process for each task that moves data, and for each top level that does."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from headwater.model.acceptances import acceptances_in
from headwater.model.digests import number_for
from headwater.model.naming.resolver import Connection
from headwater.model.problems import PARSE_ERROR, Problem
from headwater.model.process import Capture, Process, Program, Sighting
from headwater.model.redaction import redacted
from headwater.python import files
from headwater.python.folder import CODE_SUFFIXES, Folder
from headwater.python.program import code_of, unreadable
from headwater.python.survey import Part, survey
from headwater.sources.connections import Defaults, known_connections
from headwater.sources.paths import read_text
from headwater.sources.source import ReadContext, SourceFile

if TYPE_CHECKING:
    from headwater.sources.files import CodeFiles

_Note = tuple[str, str, tuple[str, ...]]  # of a file that gave no process, as in `Process.idle_files`


class PythonFiles:
    """A file is read again only if it has changed, or any file that it imports or reads has."""

    def __init__(self, source: "CodeFiles", defaults: Defaults, context: ReadContext) -> None:
        self._source, self._context = source, context
        top = source.top if source.top.is_dir() else source.top.parent
        label = source.project.label(top)
        text_of = partial(read_text, encoding=source.settings.encoding)
        self._folder = Folder(top, "" if label == "." else label, text_of)
        default = Connection("", defaults.namespace, defaults.database, defaults.schema, defaults.dialect)
        given = {"variables": source.settings.vars, "params": source.settings.params}
        settings = json.dumps(redacted({name: each for name, each in given.items() if each}), default=str)
        connections = tuple(known_connections(context))
        self._blank = Program("", default=default, connections=connections, settings=settings)
        self._stored: dict[str | None, list[Process]] = defaultdict(list)
        for process in context.stored(CODE_SUFFIXES):
            self._stored[process.path].append(process)
        self._keys: set[str] = set()
        stored = (each for processes in self._stored.values() for each in processes)
        self._idle = {note[0]: note for each in stored for note in each.idle_files}

    def processes(self, found: Iterable[SourceFile]) -> Iterator[Process]:
        """Files that give no process are remembered by one that does, so as not to be read again."""
        read: list[Process] = []
        idle, remembered = list[_Note](), set[_Note]()
        for file in found:
            if self._is_unchanged(file):
                remembered.update(note for each in self._stored[file.path] for note in each.idle_files)
            elif not self._is_still_idle(file) and (processes := self._read(file)):
                read += processes
            else:
                idle.append(self._idle[file.path])
        if read:
            read[0].idle_files = tuple(note for note in idle if note not in remembered)
        return iter(read)

    def _is_still_idle(self, file: SourceFile) -> bool:
        note = self._idle.get(file.path)
        return note is not None and file.path not in self._stored and note == self._note(file, note[2])

    def _note(self, file: SourceFile, needs: tuple[str, ...]) -> _Note:
        return file.path, f"{self._context.inputs.rules} {self._settings} {self._digest(needs)}", needs

    def _is_unchanged(self, file: SourceFile) -> bool:
        stored, inputs = self._stored.get(file.path, []), self._context.inputs
        keys, digest = {each.key for each in stored}, self._digest(path for p in stored for path in p.needs)
        if keys & self._keys or not all(inputs.are_unchanged(p.key, self._inputs(p, digest)) for p in stored):
            inputs.unchanged -= keys - self._keys
            return False
        self._keys |= keys
        return bool(stored)

    def _digest(self, paths: Iterable[str]) -> int:
        return number_for(repr([(path, self._folder.digest(path)) for path in paths]))

    def _inputs(self, process: Process, digest: int) -> str:
        """All that a process is made from. `digest` is of the files that it needs."""
        namespace = process.dag_id and self._job_namespace(process.dag_id)
        return f"{self._settings} {process.path} {namespace} {digest}"

    @cached_property
    def _settings(self) -> int:
        return number_for(repr((self._blank, self._source.label)))

    def _job_namespace(self, dag_id: str) -> str:
        return self._source.settings.job_namespace or self._context.job_namespace(dag_id)

    def _read(self, file: SourceFile) -> list[Process]:
        if isinstance(text := self._source.text(file), Problem):
            return self._unread(file, text)
        if not text.strip() and file.path in self._stored:  # as a failed copy or a full disk leaves it
            return self._unread(file, self._source.emptied(file.shown))
        self._folder.asked = {file.shown: None}
        try:
            entry = files.ProgramFile(file.shown, code_of(text, file.path.lower().endswith(".ipynb")))
            parts, broken = survey(entry, self._folder, self._blank)
        except (SyntaxError, ValueError) as error:
            return self._unread(file, unreadable(error, file.shown))
        if broken and file.path in self._stored:
            message = f"It imports {broken[0]}, which does not parse."
            return self._unread(file, Problem(PARSE_ERROR, message, "Mend that file.", file=file.shown))
        processes, digest = [self._process(file, part) for part in parts], self._digest(self._folder.asked)
        if not processes:
            self._idle[file.path] = self._note(file, tuple(self._folder.asked))
        acceptances = acceptances_in(self._folder.safe_text(entry)) if acceptances_in(text) else ()
        for each in processes:
            each.acceptances = acceptances
            each.needs = tuple(self._folder.asked) if each is processes[0] else ()
            self._context.inputs.note(each.key, self._inputs(each, digest))
        return processes

    def _process(self, file: SourceFile, part: Part) -> Process:
        """A task has the key of its runs. Of two files that define it, only the first can."""
        task, capture, families = part
        if not task:
            return self._source.process(file, capture)
        key = f"{task.namespace or self._job_namespace(task.dag_id)}/{task.name}"
        self._keys.add(key := f"{key} ({file.shown})" if key in self._keys else key)
        sighting = Sighting(capture, families=families)
        return Process(key, "task", task.name, [sighting], file.path, str(task.dag_id), str(task.task_id))

    def _unread(self, file: SourceFile, problem: Problem) -> list[Process]:
        """What the file gave before stays, with this problem, and so keeps its last edges."""
        capture = Capture(problems=(problem,))
        stored = self._stored.get(file.path) or [self._source.process(file, capture)]
        self._keys |= {each.key for each in stored}
        return [
            replace(
                each, sightings=[Sighting(capture)], attributes={}, fallback=None, needs=(), idle_files=()
            )
            for each in stored
        ]
