"""How the later runs of a process leave an earlier run's edges into each dataset."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal, get_args

from headwater.build.derive.lineage import CaptureLineage
from headwater.model.dataset import Dataset, is_query
from headwater.model.edges import INCREMENTAL
from headwater.model.problems import UNREAD
from headwater.model.process import Process, Sighting

Status = Literal["standing", "expired", "retired"]
Statuses = dict[str | None, Status]  # by target; under None, of the sighting as a whole

_ORDER = get_args(Status)


def worst(one: Status, other: Status) -> Status:
    return max(one, other, key=_ORDER.index)


def with_overall(statuses: Statuses) -> Statuses:
    """A sighting stands as long as its edges into any dataset do."""
    of_targets = (status for target, status in statuses.items() if target is not None)
    return statuses | {None: min(of_targets, key=_ORDER.index, default=statuses.get(None, "standing"))}


def statuses_of(
    process: Process, sightings: Sequence[Sighting], lineages: Sequence[CaptureLineage]
) -> list[Statuses]:
    """A run whose SQL could not be read is no evidence against one whose SQL could."""
    pairs = list(zip(sightings, lineages, strict=False))
    runs = [(sighting, lineage) for sighting, lineage in pairs if sighting.run_id]
    if not runs:
        return [dict.fromkeys([None, *each.operations], "standing") for _, each in pairs]
    every = _Runs(process, runs)
    readable = _Runs(process, [pair for pair in runs if not pair[1].count(*UNREAD)])
    return [
        (every if lineage.count(*UNREAD) else readable).statuses(each, lineage) for each, lineage in pairs
    ]


class _Runs:
    """When the full runs of a process last touched each database, and wrote each dataset."""

    def __init__(self, process: Process, runs: Sequence[tuple[Sighting, CaptureLineage]]) -> None:
        self._is_task = process.kind == "task"
        self._last_at = max((sighting.full_run_at or 0 for sighting, _ in runs), default=0)
        self._idle_at = 0  # of a run that touched nothing
        self._touched_at: Counter[str] = Counter()
        self._wrote_at: Counter[str] = Counter()
        self._replaced_at: Counter[str] = Counter()
        self._added_at: Counter[str] = Counter()
        self._declared: set[str] = set()
        for sighting, lineage in runs:
            self._note(sighting.full_run_at or 0, lineage)
        self._still_written = {
            target
            for sighting, lineage in runs
            for target in lineage.operations
            if not self._is_superseded(sighting, lineage, target)
        }

    def statuses(self, sighting: Sighting, lineage: CaptureLineage) -> Statuses:
        found: Statuses = {}
        for target in lineage.operations or [None]:
            is_superseded = self._is_superseded(sighting, lineage, target)
            found[target] = self._fate(sighting.last_seen or 0, target) if is_superseded else "standing"
        return with_overall(found)

    def _note(self, time: int, lineage: CaptureLineage) -> None:
        fed = {edge.target for edge in lineage.edges}
        for target, operation in lineage.operations.items():
            if operation != "ddl" or target in fed:
                _advance(self._added_at if operation in INCREMENTAL else self._replaced_at, [target], time)
        touched = _databases(each.resolved.identity for each in lineage.mentions)
        _advance(self._touched_at, touched, time)
        # A run that copies from production into a development database has not run in production.
        _advance(self._wrote_at, _databases(lineage.operations) or touched, time)
        self._idle_at = self._idle_at if touched else max(self._idle_at, time)
        self._declared |= {each.resolved.identity for each in lineage.mentions if each.mention.declared}

    def _is_superseded(self, sighting: Sighting, lineage: CaptureLineage, target: str | None) -> bool:
        """Whether a later full run has been where this sighting's edges into the target are."""
        seen = sighting.last_seen or 0
        if not sighting.run_id or sighting.in_latest_dag_run or seen >= self._last_at:
            return False
        if target is not None and not is_query(target):
            # Declarations are code, which is the same wherever it runs.
            return seen < max(self._wrote_at[_database(target)], self._idle_at * (target in self._declared))
        fetched = [edge.source for edge in lineage.edges if edge.target == target]
        read = _databases(fetched or lineage.mentioned("input"))
        return not read or any(seen < self._touched_at[each] for each in read)

    def _fate(self, last_seen: int, target: str | None) -> Status:
        if target is None or last_seen < self._replaced_at[target]:
            return "retired"
        if target not in self._still_written and is_query(target):
            return "retired"
        if self._is_task and target not in self._still_written:
            return "retired" if target in self._declared else "expired"
        return "expired" if last_seen < self._added_at[target] else "standing"


def _advance(times: Counter[str], names: Iterable[str], time: int) -> None:
    for name in names:
        times[name] = max(times[name], time)


def _databases(identities: Iterable[str]) -> set[str]:
    return {_database(each) for each in identities if not is_query(each)}


@lru_cache(maxsize=4096)
def _database(identity: str) -> str:
    """A namespace, with the database where it has several: development often lies beside production."""
    dataset = Dataset.from_key(identity)
    database, *rest = dataset.name.split(".")
    return f"{dataset.namespace}/{database}" if len(rest) > 1 and not dataset.is_path else dataset.namespace
