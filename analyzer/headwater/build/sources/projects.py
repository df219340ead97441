"""The projects that share a store: which of them a folder is, and what each has built and configured.

A file is known by its project and its path there. A project is known by its name, its git repository, its
folder or, failing those, its files. docs/sources.md gives the rules.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count
from pathlib import Path

from pydantic import TypeAdapter

from headwater.build.changes import ChangeSet
from headwater.build.sources import format_1
from headwater.build.sources.graph_settings import GraphSettings
from headwater.build.sources.stored_files import Similarity, StoredFiles, undecided
from headwater.config import FILE_NAME, Project, git_top
from headwater.model.errors import NotFoundError
from headwater.sources.selection import DAGS_SOURCE, Definition, Flags, Selection, configured
from headwater.store.state import State

_ROOTS_KEPT = 8
_FEW = 3  # files that a few commits may remove or rewrite in a project of any size


@dataclass
class StoredProject:
    name: str
    is_named: bool = False  # by its headwater.toml, and not after its folder
    prefix: str | None = None  # of its sources' names and keys; settled by its first source
    repository: str | None = None
    is_checkout: bool = False  # whether the folder of its last build was in git
    roots: list[str] = field(default_factory=list)  # where it has been built, the latest last
    sources: dict[str, Definition] = field(default_factory=dict)  # by their names in the store
    settings: dict[str, GraphSettings] = field(default_factory=dict)  # by the name of their file

    def location(self, source: str) -> Path | None:
        """Where a source was last read, if that is known."""
        path = self.sources[source].path
        return Path(*self.roots[-1:], path) if path and (self.roots or os.path.isabs(path)) else None

    def found_at(self, project: Project) -> None:
        self.name, self.is_named = project.name or self.name, bool(project.name) or self.is_named
        self.repository = project.repository or self.repository
        self.is_checkout = bool(git_top(project.root))
        earlier = [each for each in self.roots if each != str(project.root)]
        self.roots = [*earlier[1 - _ROOTS_KEPT :], str(project.root)]

    def is_other_repository(self, project: Project) -> bool:
        return bool(self.repository and project.repository and self.repository != project.repository)

    def may_be_deployed(self, project: Project) -> bool:
        """Whether just one of the two is in git, as with a checkout and its deployed copy."""
        return bool(self.repository or self.is_checkout) != bool(git_top(project.root))


# The first in a store is nameless, and holds what no project has claimed.
_STORED = TypeAdapter(list[StoredProject])


class Projects:
    """`guessing` takes the likeliest project where a build would refuse to choose."""

    def __init__(self, changes: ChangeSet, flags: Flags, guessing: bool = False) -> None:
        self._changes, self._flags, self._guessing = changes, flags, guessing
        self.files = StoredFiles(changes)
        self._enough = Similarity.NAMES if guessing else Similarity.COPY
        if stored := changes.state.settings.get("projects"):
            self._unclaimed, *self._all = _STORED.validate_python(stored)
        else:
            settings = GraphSettings.stored(changes.state.settings)
            sources, own = format_1.definitions(self.files), {FILE_NAME: settings} if settings else {}
            self._unclaimed, self._all = StoredProject("", sources=sources, settings=own), []
        self._recognized: dict[Path, StoredProject] = {}

    def __iter__(self) -> Iterator[StoredProject]:
        return iter((self._unclaimed, *self._all))

    def holding(self, path: Path, current: Project) -> Project:
        """The project that a path belongs to, wherever the command was run."""
        nearest = Project.above(path)
        if current.file and any(
            d.path and path.is_relative_to(current.root / d.path) for d in configured(current)
        ):
            return current
        if current.settings or current.file:
            is_nearest = not nearest or current.root.is_relative_to(nearest.root)
            if is_nearest and path.is_relative_to(current.root):
                return current
        root = nearest.root if nearest else self._root_of(path, current.root)
        return nearest or (current if root == current.root else Project(root))

    def recognize(self, project: Project, paths: Sequence[Path] = ()) -> StoredProject:
        """What the store knows of a project; a blank record for a new one."""
        stored = self._recognized.get(project.root) or self._find(project) or self._add(project)
        self._recognized[project.root] = stored
        stored.found_at(project)
        claimed = dict(format_1.claims(self._unclaimed.sources, self.files, project, paths, self._enough))
        stored.sources = claimed | stored.sources
        for name in claimed:
            del self._unclaimed.sources[name]
        if project.file:
            own = stored.settings[project.file.name] = GraphSettings.of(project)
            earlier = self._unclaimed.settings.get(FILE_NAME)
            if earlier and (earlier.overlaps(own) or any(each.entry for each in claimed.values())):
                self._unclaimed.settings.clear()
        return stored

    def _prefix(self, stored: StoredProject) -> str:
        """The first project in a store has none."""
        if stored.prefix is None:
            taken = {each.prefix for each in self._all}
            is_first = "" not in taken and bool(stored.sources or not self._unclaimed.sources)
            word = re.sub(r"[^\w.-]+", "-", stored.name)
            stored.prefix = "" if is_first else _unused(word, {each[:-1] for each in taken if each}) + ":"
        return stored.prefix

    def selection(self, project: Project, stored: StoredProject) -> Selection:
        """With the definitions that the store remembers for a project, and the places of others' sources."""
        remembered, foreign = [], []
        for other, name, location in self.sources_beside(stored):
            is_apart = other.settings or other.repository
            if other is stored:
                remembered.append(other.sources[name])
            elif location and is_apart and not project.root.is_relative_to(other.roots[-1]):
                foreign.append(location)
            elif location and not other.sources[name].entry:
                remembered.insert(0, replace(other.sources[name], path=project.label(location)))
        return Selection(project, self._flags, remembered, self._prefix(stored), foreign)

    def sources_beside(self, stored: StoredProject) -> Iterator[tuple[StoredProject, str, Path | None]]:
        """Each source with its place, but for those of other projects in this one's folder."""
        for other in self:
            if other is stored or (other.roots and other.roots[-1] != stored.roots[-1]):
                yield from ((other, name, other.location(name)) for name in other.sources)

    def unclaimed_keys(self) -> dict[str, str]:
        """The sources of the processes that no project has claimed, by key."""
        return {row.key: name for name in self._unclaimed.sources for row in self.files.rows.get(name, ())}

    def forget(self, name: str, project: Project) -> list[str]:
        """The sources that a name means: the project's own, one with its prefix, or all of a project's."""
        own, rows = self.recognize(project).prefix or "", self.files.rows
        if own + name in rows:
            return [own + name]
        if (":" in name and name in rows) or name in self._unclaimed.sources:
            return [name]
        for stored in (each for each in self._all if each.name == name):
            self._all.remove(stored)
            return list(stored.sources)
        known = [*sorted(rows), *(f"the project {each.name}" for each in self._all if len(self._all) > 1)]
        raise NotFoundError(f"This project has no source {name!r}." + " The store has:" * bool(known), known)

    def save(self, sources: Iterable[str]) -> None:
        """Write the projects into the version's settings. `sources` are those that still have a process."""
        changes, kept = self._changes, set(sources)
        for each in self:
            each.sources = {name: each.sources[name] for name in sorted(each.sources.keys() & kept)}
        projects = [self._unclaimed, *(p for p in self._all if p.sources or any(p.settings.values()))]
        before = changes.state.settings.get("projects", [])
        after = _STORED.dump_python(projects, mode="json", exclude_defaults=True)
        if not (changes.entries or changes.removed) and _placeless(before) == _placeless(after):
            return  # a build in another folder is not worth a version
        merged = GraphSettings.merged(each for project in projects for each in project.settings.values())
        changes.state = changes.state.changed(
            settings={**changes.state.settings, **merged, "projects": after}
        )

    def _root_of(self, path: Path, here: Path) -> Path:
        """With no headwater.toml above the path: where the store has seen it or a copy, else a likely top."""
        for stored in self._all:
            listed = (stored.location(name) for name, each in stored.sources.items() if each.entry)
            if any(each and path.is_relative_to(each) for each in listed):
                return Path(stored.roots[-1])
        top = git_top(path)
        folders = [
            each for each in (path, *path.parents) if each.is_dir() and each.is_relative_to(top or each)
        ]
        alone = ({name: each} for name, each in self._unclaimed.sources.items())
        known = [*(each.sources for each in self._all), *alone]
        roots = {root for each in self._all for root in each.roots}
        for folder in folders:
            if str(folder) in roots or any(
                self.files.similarity(each, folder) >= self._enough for each in known
            ):
                return folder
        if top or path.is_relative_to(here):
            return top or here
        return path.parent if path.is_dir() else here

    def _find(self, project: Project) -> StoredProject | None:
        if named := [each for each in self._all if each.name == project.name]:
            return named[0]
        others = [
            each
            for each in self._all
            if not (project.name and each.is_named) and not any(each is e for e in self._recognized.values())
        ]
        if same := [each for each in others if project.repository and each.repository == project.repository]:
            return same[0]
        here = [e for e in others if str(project.root) in e.roots and not e.is_other_repository(project)]
        is_home = len(here) == 1 and not self.files.are_replaced(here[0].sources, project.root)
        if is_home and not self._may_be_fork(here[0], project):
            return here[0]
        if project.name:
            return None
        rated = [(self._similarity(each, project), each) for each in others]
        best = max((similarity for similarity, _ in rated), default=Similarity.NONE)
        alike = [each for similarity, each in rated if similarity == best]
        if best >= self._enough and (len(alike) == 1 or self._guessing):
            return alike[0]
        if (best >= Similarity.PARTIAL or here) and not self._guessing:
            name = (alike if best >= Similarity.PARTIAL else here)[0].name
            raise undecided(project, f"project {name!r}", f'write project = "{name}" there')
        return None

    def _similarity(self, stored: StoredProject, project: Project) -> Similarity:
        listed = {each.name: each for each in configured(project)}
        similarity = self.files.similarity(stored.sources, project.root)
        if not self.files.has_any(stored.sources):  # it has only logs, databases or aliases to be known by
            equal = [
                d.name in listed and listed[d.name].without_secrets().entry == d.entry
                for d in stored.sources.values()
            ]
            if not equal and project.file:
                equal = [GraphSettings.of(project) == each for each in stored.settings.values()]
            similarity = (
                Similarity.NONE if not any(equal) else Similarity.COPY if all(equal) else Similarity.PARTIAL
            )
        if stored.is_other_repository(project) and similarity < Similarity.COPY:
            return Similarity.NONE
        has_moved = stored.is_other_repository(project) and str(project.root) not in stored.roots
        if has_moved or any(self._is_elsewhere(d, listed.get(d.name)) for d in stored.sources.values()):
            return min(similarity, Similarity.PARTIAL)
        return (
            Similarity.PARTIAL
            if similarity == Similarity.COPY and self._may_be_fork(stored, project)
            else similarity
        )

    def _may_be_fork(self, stored: StoredProject, project: Project) -> bool:
        """Whether a build here would take more from another folder's edges than a resemblance can justify."""
        root, is_deployed = str(project.root), stored.may_be_deployed(project)
        if self._guessing or root in (stored.roots if is_deployed else stored.roots[-1:]):
            return False
        drift = self.files.drift(stored.sources, project.root)
        is_far = len(drift.lost) > max(_FEW, drift.total // 4)
        is_rewritten = drift.rewritten > 0.5
        if is_deployed:
            return is_far or (is_rewritten and drift.rewritten * drift.total > _FEW)
        has_own = drift.has_new and bool(drift.lost)
        return (
            is_far or is_rewritten or has_own or any(Path(*stored.roots[-1:], e).exists() for e in drift.lost)
        )

    def _is_elsewhere(self, old: Definition, new: Definition | None) -> bool:
        """Whether the same files now run in another database, as a second tenant's would."""
        before, now = {**old.entry, **old.flags}, {**(new.entry if new else {}), **self._flags}
        return any(
            before.get(n) and now.get(n, before[n]) != before[n]
            for n in ("namespace", "connection", "database")
        )

    def _add(self, project: Project) -> StoredProject:
        name = project.name or _unused(project.root.name or "project", {each.name for each in self._all})
        self._all.append(StoredProject(name))
        return self._all[-1]


def missing_sources(state: State, project: Project) -> list[str]:
    """Its sources of code that have been moved, deleted or taken out of its `headwater.toml`.

    Where none of them is at hand, the project is built elsewhere, and none is missing.
    """
    projects = Projects(ChangeSet(state), {}, guessing=True)
    stored = projects.recognize(projects.holding(project.root, project))
    listed = {each.path for each in configured(project)}
    has_one_file = project.file and list(stored.settings) == [project.file.name]

    def is_missing(name: str, source: Definition) -> bool:
        is_unlisted = source.entry and source.path not in listed and source.name != DAGS_SOURCE
        return bool(has_one_file and is_unlisted) or not os.path.exists(stored.location(name) or os.curdir)

    code = {name: each for name, each in stored.sources.items() if each.kind in ("sql", "dbt")}
    missing = sorted(name for name, each in code.items() if is_missing(name, each))
    return missing if len(missing) < len(code) else []


def _unused(name: str, taken: set[str]) -> str:
    return next(each for each in chain([name], (f"{name}-{n}" for n in count(2))) if each not in taken)


def _placeless(projects: list[dict[str, object]]) -> list[dict[str, object]]:
    places = "roots", "repository", "is_checkout"
    return [{name: value for name, value in each.items() if name not in places} for each in projects]
