"""Splits a build's analysis between machines.

A shard only fills a cache, whose entries the committing build checks against the schemas it knows. So a
shard that is missing, stale or run twice costs time, and cannot change the graph.
"""

import re
import uuid
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from headwater.build import builder, codecs
from headwater.build.changes import ChangeSet, ProcessEntry
from headwater.build.derive.analyses import AnalysisCache, CachedAnalysis
from headwater.build.options import BuildOptions
from headwater.build.report import BuildReport
from headwater.build.rows.processes import fingerprint
from headwater.build.schedule import order
from headwater.build.update import update
from headwater.model.errors import InputError, MissingFileError
from headwater.model.process import Process
from headwater.sql import may_select_star
from headwater.store import inbox
from headwater.store.compaction import SHARDS
from headwater.store.files import Files
from headwater.store.state import load_latest

_LEAST = 25  # scripts that are worth a task of their own


@dataclass(frozen=True)
class ShardPlan:
    id: str
    shards: int  # numbered from 0; none if there is no SQL to analyze
    processes: int


@dataclass(frozen=True)
class _ShardWork:
    settings: dict[str, Any]
    processes: list[Process]


@dataclass(frozen=True)
class _Done:
    analyses: list[CachedAnalysis]


def plan(files: Files, request: builder.Request, count: int) -> ShardPlan:
    """Write each shard's SQL into the store, so that its worker needs none of the sources."""
    if count < 1:
        raise InputError("The number of shards must be 1 or more.")
    names = files.names(inbox.FOLDER)
    try:
        changes = builder.gather(files, load_latest(files), names, request, BuildOptions()).changes
    except MissingFileError:  # a build has just taken the inbox
        changes = builder.gather(files, load_latest(files), [], request, BuildOptions()).changes
    processes = {
        k: e.process for k, e in sorted(changes.entries.items()) if e.fingerprint != fingerprint(e.process)
    }
    parents = order.parents({key: order.guess(p, changes.state.naming) for key, p in processes.items()})
    keys = [key for key in _parents_near(parents) if any(_scripts(processes[key]))]
    count, plan_id = min(count, -(-len(keys) // _LEAST) if len(keys) > count else len(keys)), uuid.uuid4().hex
    for index in range(count):
        own = keys[len(keys) * index // count : len(keys) * (index + 1) // count]
        work = _ShardWork(
            dict(changes.state.settings), [processes[key] for key in _with_definers(own, parents, processes)]
        )
        files.replace(_path(plan_id, index, "work"), zlib.compress(codecs.encode(work).encode(), 1))
    return ShardPlan(plan_id, count, len(keys))


def analyze(files: Files, plan_id: str, index: int) -> int:
    work = codecs.decode(_ShardWork, zlib.decompress(files.read(_path(plan_id, index, "work"))))
    before, analyses = load_latest(files), AnalysisCache()
    entries = {process.key: ProcessEntry(process) for process in work.processes}
    update(ChangeSet(before.changed(settings=work.settings), entries), before, BuildOptions(analyze=analyses))
    done = _Done(analyses.remembered())
    files.replace(_path(plan_id, index, "done"), zlib.compress(codecs.encode(done).encode(), 1))
    return len(done.analyses)


def build(files: Files, request: builder.Request, options: BuildOptions, plan_id: str) -> BuildReport:
    paths, known = files.names(_folder(plan_id)), []
    for path in paths:
        if path.endswith(".done"):
            with suppress(MissingFileError, ValueError, zlib.error):
                known += codecs.decode(_Done, zlib.decompress(files.read(path))).analyses
    analyses = AnalysisCache(known)
    report = builder.build(files, request, replace(options, workers=1, analyze=analyses))
    files.delete(paths)
    return replace(report, from_shards=analyses.hits)


def discard(files: Files) -> None:
    """Empty every plan. Their tasks still succeed, and their builds do the analysis themselves."""
    paths = [each.path for each in files.entries(SHARDS)]
    for path in (path for path in paths if path.endswith(".work")):
        files.replace(path, zlib.compress(codecs.encode(_ShardWork({}, [])).encode()))
    files.delete([path for path in paths if path.endswith(".done")])


def _folder(plan_id: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{32}", plan_id):
        raise InputError(f"{plan_id!r} is not the id of a plan. Use the one that `plan_shards` gave.")
    return f"{SHARDS}/{plan_id}"


def _path(plan_id: str, index: int, part: str) -> str:
    return f"{_folder(plan_id)}/{index:d}.{part}"


def _scripts(process: Process) -> Iterable[str]:
    return (script.sql for sighting in process.sightings for script in sighting.capture.scripts)


def _parents_near(parents: dict[str, set[str]]) -> list[str]:
    """Every key, each near those it reads, so that a slice of the list needs little from outside it."""
    ordered: dict[str, None] = {}
    for key in parents:
        stack = [key]
        while stack:
            if (key := stack.pop()) not in ordered:
                ordered[key] = None
                stack += sorted(parents[key])
    return list(ordered)


def _with_definers(own: list[str], parents: dict[str, set[str]], processes: dict[str, Process]) -> list[str]:
    """A shard's processes, with those that define what they read; and theirs, where a `*` depends on it."""
    chosen, stack = set(own), list(own)
    while stack:
        new = parents[stack.pop()] - chosen
        chosen |= new
        stack += [key for key in new if any(map(may_select_star, _scripts(processes[key])))]
    return sorted(chosen)
