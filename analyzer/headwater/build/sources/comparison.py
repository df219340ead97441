"""Compares what one source now holds with what the store has of it.

Losing an edge takes evidence: a process retires only when its own place has been read and it is not there.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from headwater.build import codecs
from headwater.build.changes import ChangeSet, ProcessEntry
from headwater.build.sources.membership import name_taken
from headwater.build.sources.stored_files import UNREAD_MARK, SourceRow
from headwater.model.digests import number_for
from headwater.model.errors import InputError
from headwater.model.problems import UNREADABLE_SOURCE, Problem
from headwater.model.process import Capture, Process, Sighting
from headwater.model.redaction import without_credentials
from headwater.sources.connections import DatabaseSettings
from headwater.sources.paths import is_beneath
from headwater.sources.source import ReadContext, Source, Unread

OnRead = Callable[[str, int], None]  # told of a source, and how many of its processes have been read


@dataclass
class SourceReport:
    name: str
    read: int = 0
    changed: int = 0
    removed: int = 0
    keys: tuple[str, ...] = ()
    error: str | None = None  # why none of it could be read


@dataclass
class SourceUpdate:
    """Compares one source with the store, and notes the differences."""

    changes: ChangeSet
    source: Source[Any]
    configured: bool
    context: ReadContext
    members: dict[str, SourceRow]  # its processes in the store, by the keys that it would now give them
    checking: bool
    gone: set[str] = field(default_factory=set)  # the stored keys that it no longer has

    def apply(self, error: str | None, unclaimed: Mapping[str, str], on_read: OnRead) -> SourceReport:
        notices = {key for key in self.members if key.endswith(UNREAD_MARK)}
        known = self.members.keys() - notices
        try:
            processes = [] if error else list(self._read(unclaimed, on_read))
        except InputError as fault:
            processes, error = [], str(fault)
        keys = [*sorted(self.context.inputs.unchanged), *(each.key for each in processes)]
        if error := error or self._emptied(keys, known):
            processes, keys, self.context.unread[:] = [], [], [Unread(self.source.within, error)]
        changed = self._put(processes)
        missing = known.difference(keys)
        kept = {key for key in missing if self.source.accumulates or self._is_unread(self.members[key])}
        new_notices = list(self._notices(kept | (changed & known), notices, error))
        self._put(new_notices)
        self.gone |= {row.key for key, row in self.members.items() if key not in kept or key != row.key}
        self._rename(kept)
        present = *keys, *(each.key for each in new_notices)
        return SourceReport(self.source.name, len(keys), len(changed), len(missing - kept), present, error)

    def _read(self, unclaimed: Mapping[str, str], on_read: OnRead) -> Iterator[Process]:
        for number, process in enumerate(self.source.read(self.context), 1):
            if process.key in unclaimed:
                raise name_taken(unclaimed[process.key])
            on_read(self.source.name, number)
            yield process

    def _emptied(self, keys: list[str], known: set[str]) -> str | None:
        """Why a source that gave nothing, or nothing that it gave before, is not believed."""
        source = self.source
        if not keys and (faults := [each for each in self.context.unread if not each.may_be_meant]):
            return self._message(faults[0])
        if not known or source.accumulates or source.within:
            return None
        if (keys or self.checking) if source.divisible else not known.isdisjoint(keys):
            return None
        return (
            f"The source {source.name!r} now has none of the {len(known):,} processes that the store has of "
            f"it. If they are gone for good, run `headwater build --forget {source.name}`."
        )

    def _put(self, processes: list[Process]) -> set[str]:
        """Take those that differ from the stored ones into the change, and give their keys."""
        source, changed = self.source, {}
        is_whole = source.divisible or source.accumulates or not self.context.unread
        for process in processes:
            row, digest = self.members.get(process.key), self.context.inputs.noted.get(process.key)
            digest = digest or number_for(codecs.encode(process) + " " * (not is_whole))
            is_same = row and (row.key, row.digest, row.configured) == (process.key, digest, self.configured)
            if not is_same:
                changed[process.key] = ProcessEntry(process, source.name, self.configured, digest)
        old_keys = {self.members[key].key: key for key in changed.keys() & self.members.keys()}
        for old_key, old in self.changes.stored(map(number_for, old_keys)).items():
            entry = changed[old_keys[old_key]]
            source.carry_over(entry.process, old.process, self.context)
            if old_key != entry.process.key:
                continue
            entry.fingerprint = self.changes.entries.get(old_key, old).fingerprint  # new rules void it
            if self.checking and _meaning(entry.process) == _meaning(old.process):
                del changed[old_key]
        for entry in changed.values():
            self.changes.put(entry)
        return set(changed)

    def _is_unread(self, row: SourceRow) -> bool:
        return any(
            not self.source.divisible or is_beneath(row.path or "", u.path) for u in self.context.unread
        )

    def _rename(self, kept: set[str]) -> None:
        """What a source no longer gives but keeps, such as last month's queries, follows its new name."""
        renamed = {self.members[key].key: key for key in kept if self.members[key].key != key}
        for old_key, entry in self.changes.stored(map(number_for, renamed)).items():
            process = replace(entry.process, key=renamed[old_key], path=self.members[renamed[old_key]].path)
            process.sightings = [each for each in process.sightings if not each.is_of_runs]
            self.changes.put(ProcessEntry(process, self.source.name, self.configured))

    def _notices(self, at_stake: set[str], earlier: set[str], error: str | None) -> Iterator[Process]:
        """A process for each part that was not read, to hold its problem until it is."""
        source = self.source
        remedy = (
            "Its last edges are kept. Mend it, or delete it. If the whole source is gone for "
            f"good, run `headwater build --forget {source.name}`."
        )
        for unread in self.context.unread:
            key = source.key(unread.path if source.is_folder else "") + UNREAD_MARK
            paths = (self.members[each].path or "" for each in at_stake)
            matters = any(not source.divisible or is_beneath(each, unread.path) for each in paths)
            if not unread.may_be_meant or (not source.accumulates and (matters or key in earlier)):
                file = source.file(unread.path, "").shown if source.settings.path else None
                message = error or self._message(unread)
                problem = Problem(
                    UNREADABLE_SOURCE, message, remedy, file=file, namespaces=self._namespaces()
                )
                sightings = [Sighting(Capture(problems=(problem,)))]
                yield Process(key, "metadata", file or source.name, sightings, unread.path or None)

    def _namespaces(self) -> tuple[str, ...]:
        """Where what was not read may use any table; none for anywhere, as code may open any database."""
        settings = self.source.settings
        if self.source.divisible or not isinstance(settings, DatabaseSettings):
            return ()
        known = self.context.connections.get(settings.connection or "")
        namespace = without_credentials(settings.namespace or "") or (known and known.namespace)
        return (namespace,) if namespace else ()

    def _message(self, unread: Unread) -> str:
        return f"Cannot read {self.source.file(unread.path, '').shown}: {unread.cause}."


def _meaning(process: Process) -> Process:
    """Without its times, its runs and its notes, which are no change to a check."""
    sightings = [Sighting(each.capture) for each in process.sightings if not each.is_of_runs]
    return replace(process, sightings=sightings, attributes={}, fallback=None, path=None, idle_files=())
