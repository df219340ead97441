"""What hooks have told Airflow's lineage collector."""

from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from headwater.emit import Observations
from headwater_airflow import connections, internals
from headwater_airflow.assets import dataset_of

_SENDING_JOBS = ("AthenaHook", "BigQueryHook", "RedshiftDataHook")


class HookStatement(NamedTuple):
    """A statement that a hook ran. Its bound parameters are left behind."""

    hook: Any
    sql: str
    rows: int | None = None
    database: str | None = None
    schema: str | None = None
    job_id: str | None = None

    @property
    def is_from_database_hook(self) -> bool:
        return hasattr(self.hook, "get_records")

    def was_seen(self, watched_ids: Container[str]) -> bool:
        """Whether it went through a driver that is observed, or is a job of an observed hook."""
        if any(kind.__name__ in _SENDING_JOBS for kind in type(self.hook).__mro__):
            return self.job_id is not None
        return connections.id_of(self.hook) in watched_ids


@dataclass
class HookReports:
    assets: Observations = field(default_factory=Observations)
    statements: list[HookStatement] = field(default_factory=list)
    gap: str | None = None  # why there may be more


class HookObserver:
    """Reports only what is new since it was made: `airflow dags test` has one collector for all tasks."""

    def __init__(self) -> None:
        lists = _lists(internals.collected_lineage())
        self._counts = [[entry.count for entry in entries] for entries in lists]

    def reports(self) -> HookReports:
        now, found = internals.collected_lineage(), HookReports()
        inputs, outputs, extras = map(_grown, _lists(now), self._counts)
        for is_output, entries in ((False, inputs), (True, outputs)):
            for entry, _ in entries:
                found.assets.use(dataset_of(entry.asset.uri), is_output)
        jobs = [(entry, times) for entry, times in extras if entry.key == "sql_job"]
        found.statements = [_statement(*job) for job in jobs if isinstance(job[0].value["sql"], str)]
        if len(found.statements) < len(jobs):
            found.gap = "A hook has run SQL that is not text"
        if internals.is_full(now):
            found.gap = "Airflow's lineage collector is full (its limits are under [lineage])"
        return found


def _lists(collected: Any) -> list[list[Any]]:
    return [collected.inputs, collected.outputs, collected.extra]


def _grown(entries: list[Any], counts: list[int]) -> list[tuple[Any, int]]:
    """The collector appends new entries, and counts repeats of old ones."""
    earlier = dict(enumerate(counts))
    repeats = ((entry, entry.count - earlier.get(index, 0)) for index, entry in enumerate(entries))
    return [(entry, times) for entry, times in repeats if times]


def _statement(entry: Any, times: int) -> HookStatement:
    job = entry.value
    rows = None if job.get("row_count") is None else job["row_count"] * times
    return HookStatement(
        entry.context, job["sql"], rows, job.get("default_db"), job.get("default_schema"), job.get("job_id")
    )
