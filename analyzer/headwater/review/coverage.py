"""How much of the estate is fully traced, and the remedies that would add most."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from headwater.catalog.dismissals import without_dismissed
from headwater.catalog.snapshot import Catalog
from headwater.graph.answers import Answer
from headwater.graph.column_use import sourced_columns
from headwater.graph.facts import ProcessInfo
from headwater.graph.graph import Graph
from headwater.graph.readers import dataset_reads
from headwater.model.dataset import is_query
from headwater.model.edges import STAR
from headwater.model.naming.twins import suspected_twins
from headwater.model.problems import Problem
from headwater.review.gaps import DATASETS_ONLY
from headwater.review.problem_index import HIDING_NOTHING
from headwater.review.remedies import Remedy, remedies, twin_problems

_TASKS, _FILES = ("task", "job"), ("file", "model", "test")


@dataclass(frozen=True)
class Share:
    traced: int
    total: int


@dataclass(frozen=True)
class Coverage(Answer):
    tasks: Share
    files: Share
    columns: Share  # of the datasets that are made from others
    problems: int
    dismissed: int  # these are left out of `problems` and `remedies`, but trace nothing
    remedies: list[Remedy]
    version: int

    def _listed(self) -> tuple[Sequence[object], type]:
        return self.remedies, Remedy


def coverage(
    catalog: Catalog, problems: Sequence[Problem], visible: Sequence[Problem] | None = None
) -> Coverage:
    """`visible` are those of the problems that may be listed; by default, all."""
    visible = problems if visible is None else visible
    graph = catalog.graph
    processes = [each for each in graph.processes.all() if not each.expired]
    untraced = {each.process for each in problems if each.code not in HIDING_NOTHING}
    listed = without_dismissed(catalog.edits, visible)
    return Coverage(
        _share((each for each in processes if each.kind in _TASKS), untraced),
        _share((each for each in processes if each.kind in _FILES), untraced),
        _columns(graph, untraced),
        len(listed),
        len(visible) - len(listed),
        remedies(graph, listed),
        graph.version,
    )


def shortfalls(graph: Graph) -> list[Problem]:
    """What keeps lineage from being whole, though no process has a problem with it."""
    return [*_without_columns(graph), *twin_problems(suspected_twins(graph.entities.by_key))]


def _without_columns(graph: Graph) -> list[Problem]:
    """One for each process that makes a dataset from another, and does not show by which columns."""
    keys = [key for key in graph.entities.by_key if not is_query(key)]
    reads = [
        each
        for each in dataset_reads(graph, keys)
        if each.detail in ("datasets", "fetched") and not each.expired
    ]
    troubled = {each.process for each in graph.problems()}
    shown = {
        info.key
        for info in graph.datasets({r.target for r in reads if r.target})
        if info.subtype != "dashboard"
    }
    processes = sorted({each.process for each in reads if each.target in shown} - troubled)
    message = "It makes a dataset from others, and by which of their columns is not known."
    return [replace(DATASETS_ONLY, message=message, process=each) for each in processes]


def _share(processes: Iterable[ProcessInfo], untraced: Collection[str | None]) -> Share:
    traced = [each.key not in untraced for each in processes]
    return Share(sum(traced), len(traced))


def _columns(graph: Graph, untraced: set[str | None]) -> Share:
    """Where all its writers are traced, so is a column without an edge. Unknown columns count as one."""
    sourced, traced, total = sourced_columns(graph), 0, 0
    for info in graph.datasets(sourced):
        if not info.dropped and info.subtype != "dashboard":
            names = {each.name.lower() for each in info.schema or graph.columns(info.key)}
            is_traced = untraced.isdisjoint(info.writers)
            traced += len(names - {STAR} if is_traced else names & sourced[info.key])
            total += len(names) or 1
    return Share(traced, total)
