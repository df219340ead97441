"""Finds the sources that a build or a check is to read, and brings the store into line with them."""

import json
import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from headwater.build.changes import ChangeSet
from headwater.build.derive.task_code import JobNamespaces
from headwater.build.events import ingest
from headwater.build.rules import rules_version
from headwater.build.sources.comparison import OnRead, SourceUpdate, Synced, name_taken
from headwater.build.sources.projects import Projects, StoredProject
from headwater.build.sources.similarity import SourceRow
from headwater.config import Project
from headwater.model.digests import number_for
from headwater.model.errors import InputError
from headwater.model.process import Process
from headwater.model.redaction import without_credentials
from headwater.model.runs import Event
from headwater.sources.connections import Login
from headwater.sources.paths import is_beneath
from headwater.sources.selection import Definition, Selected, Selection
from headwater.sources.source import Inputs, ReadContext, Source, Unread

Paths = Iterable[str | os.PathLike[str]]


def raise_if_none_was_read(synced: list[Synced]) -> None:
    if synced and all(each.error for each in synced):
        raise InputError("\n".join(str(each.error) for each in synced))


class _Reading(NamedTuple):
    project: StoredProject
    selected: Selected
    unread: list[Unread]


class Sync:
    """The sources of one build or check. `select` them, take their `events`, `read` them, and `finish`.

    A check reads no logs or events, and takes the likeliest project where a build would refuse to choose.
    """

    def __init__(
        self,
        changes: ChangeSet,
        project: Project,
        dialect: str | None = None,
        namespace: str | None = None,
        *,
        checking: bool = False,
        task_namespace: str | None = None,
    ) -> None:
        self._task_namespace = task_namespace
        self._changes, self._project, self._checking = changes, project, checking
        given = {"dialect": dialect, "namespace": namespace and without_credentials(namespace)}
        self._flags = {name: value for name, value in given.items() if value}
        self._projects = Projects(changes, self._flags, guessing=checking)
        self._selected: list[_Reading] = []
        self._gone: set[str] = set()
        self._ran: dict[str, set[str]] = defaultdict(set)  # by source: its own processes that it has runs of
        self._present: set[str] = set()  # one source may let go of a file that another now gives

    @property
    def sources(self) -> list[Source[Any]]:
        return [each.selected.source for each in self._selected]

    def select(self, paths: Paths = ()) -> None:
        """The sources that the paths mean, with their settings. With no paths, the configured ones."""
        projects, by_root = {}, defaultdict(list)
        for path in map(self._spelled, paths):
            project = self._projects.holding(path, self._project)
            projects[project.root] = project
            by_root[project.root].append(path)
        if not projects and self._project.settings.get("sources"):
            projects[self._project.root] = self._project
        for project in projects.values():
            stored = self._projects.recognize(project, by_root[project.root])
            selection = Selection(project, self._flags, *self._remembered(project, stored))
            chosen = selection.of(by_root[project.root])
            self._selected += [
                _Reading(stored, e, []) for e in chosen if not (self._checking and e.source.accumulates)
            ]
        for stored, (source, definition, error), _ in self._selected:
            is_absent = not os.path.lexists(source.root / source.within)
            if is_absent and (source.within or not definition.entry) and not self._held(stored, source):
                raise InputError(str(error))

    def forget(self, names: Collection[str]) -> None:
        """Remove sources, or whole projects with their settings. They are not read in this build."""
        for name in names:
            sources = self._projects.forget(name, self._project)
            self._gone |= {row.key for each in sources for row in self._projects.files.rows.pop(each, ())}
            self._selected = [each for each in self._selected if each.selected.source.name not in sources]

    def events(self) -> Iterator[Event | ingest.Reject]:
        for _, (source, _, error), unread in self._selected:
            for file in () if error else source.events(ReadContext(unread=unread)):
                for each in ingest.from_items(file.name, file.items, self._changes.now):
                    if isinstance(each, Event) and each.process.startswith(f"{source.name}/"):
                        each = replace(each, process=source.key(each.process.removeprefix(f"{source.name}/")))
                        self._ran[source.name].add(each.process)
                    yield each

    def read(self, urls: Mapping[str, str | Login] = {}, on_read: OnRead = lambda *_: None) -> list[Synced]:
        """A source that cannot be read keeps its processes, and gains one that holds its problem."""
        synced, unclaimed, is_known = [], self._projects.unclaimed_keys(), False
        connections = self._changes.state.naming.connections
        has_graph = bool(self._changes.state.base.number) and not self._checking
        jobs = JobNamespaces(self._changes, self._task_namespace)
        for stored, (source, definition, error), unread in self._selected:
            held, is_listed = self._held(stored, source), bool(definition.entry)
            context = ReadContext(
                connections=connections,
                connection_urls=urls,
                unread=unread,
                learned=dict(definition.learned),
                inputs=_inputs(held, is_listed),
                built=self._attributes(held) if self._checking and not source.divisible else {},
                stored=partial(self._stored, held),
                job_namespace=jobs.namespace_of,
            )
            update = SourceUpdate(self._changes, source, is_listed, context, held, self._checking)
            synced.append(update.apply(error, unclaimed, on_read))
            self._gone |= update.gone
            if not (synced[-1].error or source.accumulates):  # its runs may outlast a node that it has lost
                self._gone |= self._ran[source.name] & self._changes.entries.keys()
            self._present.update(synced[-1].keys)
            is_known |= bool(held) or (is_listed and has_graph)
            if not (synced[-1].error and source.name in stored.sources):
                stored.sources[source.name] = replace(definition.without_secrets(), learned=context.learned)
        if not is_known:  # a mistyped path leaves nothing behind
            raise_if_none_was_read(synced)
        return [each for each in synced if each.read or each.error or each.removed]

    def _stored(self, held: Mapping[str, SourceRow], suffixes: tuple[str, ...]) -> list[Process]:
        paths = {row.key: row.path for row in held.values() if (row.path or "").lower().endswith(suffixes)}
        found = self._changes.stored(map(number_for, paths)) if paths else {}
        return [replace(entry.process, path=paths[key]) for key, entry in found.items()]

    def stored_at(self, path: str | os.PathLike[str]) -> list[str]:
        """The keys of the files that were built at or beneath a path, which need not exist now."""
        place = self._spelled(path)
        stored = self._projects.recognize(self._projects.holding(place, self._project), [place])
        return [
            row.key
            for name in stored.sources
            if (root := stored.location(name))
            for row in self._projects.files.rows.get(name, ())
            if row.kind in ("file", "task") and row.location(root).is_relative_to(place)
        ]

    def finish(self) -> None:
        """Store the settings of the project, and of the sources that are left."""
        if self._project.file:
            self._projects.recognize(self._project)
        changes, rows = self._changes, self._projects.files.rows
        changes.remove(self._gone - self._present)
        replaced = changes.removed | changes.entries.keys()
        left = {name for name, own in rows.items() if any(row.key not in replaced for row in own)}
        self._projects.save(left | {entry.source for entry in changes.entries.values() if entry.source})

    def _attributes(self, held: Mapping[str, SourceRow]) -> dict[str, Any]:
        table = self._changes.state.tables["processes"]
        rows = table.records(
            table.find("process", [number_for(each.key) for each in held.values()]), ("key", "attributes")
        )
        return {row["key"]: json.loads(row["attributes"]) for row in rows}

    def _spelled(self, given: str | os.PathLike[str]) -> Path:
        """As typed if that lies in the project, so that a link inside a source still belongs to it."""
        path = Path(os.path.abspath(Path(given).expanduser()))
        nearest = Project.above(path)
        root = next(
            (r for r in path.parents if r.resolve() in (self._project.root, nearest and nearest.root)), None
        )
        return root.resolve() / path.relative_to(root) if root else path.resolve()

    def _remembered(
        self, project: Project, stored: StoredProject
    ) -> tuple[list[Definition], str, list[Path]]:
        """The definitions that apply to a project, its prefix, and where other projects' sources lie."""
        definitions, foreign = [], []
        for other, name, location in self._neighbours(stored):
            if other is stored:
                definitions.append(other.sources[name])
            elif (
                location
                and (other.settings or other.repository)
                and not project.root.is_relative_to(other.roots[-1])
            ):
                foreign.append(location)
            elif location and not other.sources[name].entry:
                definitions.insert(0, replace(other.sources[name], path=project.label(location)))
        return definitions, self._projects.prefix(stored), foreign

    def _neighbours(self, stored: StoredProject) -> Iterator[tuple[StoredProject, str, Path | None]]:
        """Each source, but for those of other projects that have been built in this one's very folder."""
        for other in self._projects:
            if other is stored or (other.roots and other.roots[-1] != stored.roots[-1]):
                yield from ((other, name, other.location(name)) for name in other.sources)

    def _held(self, stored: StoredProject, source: Source[Any]) -> dict[str, SourceRow]:
        """The processes that reading a source would give, were they still there, by the keys it would give.

        A file that was built under another name, alone or from another folder, belongs to it too.
        """
        rows, start = self._projects.files.rows, source.root / source.within
        held: dict[str, SourceRow] = {}
        if source.name in rows and source.name not in stored.sources:
            raise name_taken(source.name)
        for other, name, root in self._neighbours(stored):
            definition = other.sources[name]
            if name == source.name and (definition.entry or root in (None, source.root)):
                others = [os.path.relpath(each, source.root) for each in source.others]
                held |= {
                    row.key: row
                    for row in rows.get(name, ())
                    if is_beneath(row.path or "", source.within)
                    and not any(is_beneath(row.path or "", each) for each in others)
                }
            elif root and _is_same_kind(definition, source) and _overlap(root, start):
                held = dict(_moved(rows.get(name, ()), root, source)) | held
        return held


def _inputs(held: Mapping[str, SourceRow], is_listed: bool) -> Inputs:
    """Only a process that stays under its key, and as listed or unlisted as it was, may be skipped."""
    same = (row for key, row in held.items() if (key, is_listed) == (row.key, row.configured))
    return Inputs({row.key: row.digest for row in same}, rules_version())


def _is_same_kind(definition: Definition, source: Source[Any]) -> bool:
    """Of a source from release 0.1, only a folder of code has a known kind."""
    return definition.kind == source.settings.kind if definition.kind else not source.divisible


def _overlap(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)


def _moved(rows: Iterable[SourceRow], root: Path, source: Source[Any]) -> Iterator[tuple[str, SourceRow]]:
    """Those of another source's processes that are now this one's, with their keys and paths in it."""
    for row in rows:
        file = row.location(root)
        if not source.divisible and root == source.root and source.settings.path:
            yield source.key(row.key.removeprefix(row.source).lstrip("/")), row
        elif source.divisible and file.is_relative_to(source.root / source.within):
            path = "/".join(file.relative_to(source.root).parts)
            if not any(map(file.is_relative_to, source.others)):
                yield source.key(path) if row.kind == "file" else row.key, row._replace(path=path or row.path)
