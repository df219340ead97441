"""Keeps the views of a store, and brings the latest up to date at the cost of what is new."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, TypeVar

from headwater.client.view import View
from headwater.graph.graph import Graph
from headwater.model.errors import MissingFileError
from headwater.store import inbox, manifest
from headwater.store.files import Files
from headwater.store.state import State, fetch, load
from headwater.store.versions import Versions, VersionSummary

if TYPE_CHECKING:
    from headwater.build.overlay import Overlay

_ATTEMPTS = 20
_OLD_VIEWS = 3
_SELDOM_READ = ("dependencies", "spellings", "routine_lookups")  # only to derive a process

T = TypeVar("T")


class Reader:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._lock = threading.Lock()
        self._latest: tuple[View, frozenset[str]] | None = None  # with the inbox files that are in it
        self.last_listed = Versions(files, manifest.Listing([], 0))
        self._old = lru_cache(_OLD_VIEWS)(self._load_old)
        self._overlay: Overlay | None = None

    def latest(self) -> View:
        """The inbox is listed first: a file that goes after that is in a version, which is then seen."""

        def read() -> View:
            names, versions, latest = self._files.names(inbox.FOLDER), self._listed(), self._latest
            if latest and latest[0].version == versions.latest.number and latest[1].issuperset(names):
                return latest[0]
            with self._lock:
                return self._refreshed(versions, names)

        return _retried(read)

    def at(self, choose: Callable[[Versions], int]) -> View:
        """The version whose number is chosen."""

        def read() -> View:
            versions = self._listed()
            with self._lock:
                return self._old(choose(versions), versions.latest.redacted, versions.listing.vacuumed)

        return _retried(read)

    def lineage_at(self, number: int) -> Graph:
        """A version of the last listing, without its runs. It fetches tables as they are used."""
        stored = self.last_listed.as_stored(number)
        tables = {name: file for name, file in stored.tables.items() if name != "materializations"}
        base = replace(stored, tables=tables, history={})
        return Graph(
            load(self._files, base, self._latest[0].state if self._latest else None, later=base.tables)
        )

    def summaries(self) -> list[VersionSummary]:
        return _retried(lambda: self._listed().summaries)

    def _listed(self) -> Versions:
        listing, known = manifest.listing(self._files), self.last_listed
        if known.listing != listing:
            known = self.last_listed = Versions(self._files, listing)
        return known

    def _load_old(self, number: int, *_last_upkeep: int) -> View:
        """`_last_upkeep` keys the cache, so that no view outlives a redaction or a vacuum."""
        reusing = self._latest[0].state if self._latest else None
        return View(load(self._files, self.last_listed.manifest(number), reusing, _SELDOM_READ))

    def _refreshed(self, versions: Versions, names: list[str]) -> View:
        view, held = self._latest or (None, frozenset())
        if view is None or view.version != versions.latest.number:
            state = load(self._files, versions.latest, view.state if view else None, _SELDOM_READ)
            held = frozenset(_taken(self._files, state)).intersection(names) if names else frozenset()
            view = View(state, latest=True)
        if new := [name for name in names if name not in held]:
            view = View(self._laid_over(view.state, new), view.pending + len(new), latest=True)
        self._latest = view, held.union(names)
        return view

    def _laid_over(self, state: State, names: list[str]) -> State:
        from headwater.build.overlay import Overlay

        self._overlay = self._overlay or Overlay(self._files)
        return self._overlay.laid_over(state, names)


def _retried(read: Callable[[], T]) -> T:
    """A file that has gone was superseded by a version that the next attempt sees."""
    for _ in range(_ATTEMPTS):
        with suppress(MissingFileError):
            return read()
    return read()


def _taken(files: Files, state: State) -> list[str]:
    """The inbox files that a version took in, which its build may not have deleted yet."""
    file = state.base.tables.get("inbox")
    return list(fetch(files, file).arrow("file").to_pylist()) if file else []
