"""What a picture is asked to be about."""

import re
from collections import defaultdict
from dataclasses import dataclass

from pydantic import Field

from headwater.api.routes.filtered_view import FilteredView, ViewQuery
from headwater.api.routes.picture.comparison import Comparison
from headwater.api.routes.picture.expansion import Opening
from headwater.api.routes.picture.run_graph import RunGraph
from headwater.api.routes.runs import AirflowPlace
from headwater.api.scopes import Scope
from headwater.catalog import ids
from headwater.catalog.entities import Entity, Relationship
from headwater.client.runs import is_among
from headwater.graph.facts import Node
from headwater.graph.search import EdgeFilter, Way
from headwater.model.errors import InputError, NotFoundError

_OPENING = re.compile(r"([\w-]+)\.([a-z]+)\.([0-9]{1,9})(?:\.(.*))?", re.DOTALL)
_KEPT = re.compile(r"([\w-]+)\.([a-z]+)\.(.+)", re.DOTALL)
_MOST_CHANGED_WITH_NEIGHBOURS, _MOST_RUNS = 8, 2000


class PictureQuery(ViewQuery, AirflowPlace):
    """It is about the pivot; without one, a place in Airflow, or else what has changed."""

    pivot: str | None = Field(None, description="A dataset's key, or any entity's id or name.")
    to: str | None = Field(None, description="The subject is every path between `pivot` and this dataset.")
    via: str | None = Field(None, description="With `to`: the subject is this one relationship instead.")
    depth: int | None = Field(
        None, ge=0, le=20, description="By default two hops, or one where that is many."
    )
    open: list[str] = Field([], description="Each is `BOX.SIDE.COUNT`, and perhaps `.TEXT` to search for.")
    keep: list[str] = Field(
        [], description="`BOX.SIDE.BOX` shows a neighbour, and `BOX.fields.COLUMN` a struct's fields."
    )
    column: str | None = None
    of: str | None = Field(None, description="The column's dataset, if that is not the pivot.")

    def openings(self) -> dict[tuple[str, str], Opening]:
        kept = defaultdict(set)
        for box, side, neighbour in (each.groups() for each in map(_KEPT.fullmatch, self.keep) if each):
            kept[box, side].add(neighbour)
        found = {place: Opening(kept=frozenset(names)) for place, names in kept.items()}
        for box, side, size, find in (each.groups() for each in map(_OPENING.fullmatch, self.open) if each):
            found[box, side] = Opening(int(size), find or "", frozenset(kept[box, side]))
        return found


@dataclass(frozen=True)
class Subject:
    seeds: list[str]  # the ids of the entities that it opens on
    depth: int | None
    pivots: tuple[Entity, ...] = ()  # those that are shown whatever the filters say
    relationship: Relationship | None = None
    featured: tuple[str, ...] = ()  # the ids of the datasets whose cards start open
    run_graph: RunGraph | None = None
    notes: tuple[str, ...] = ()


def subject_of(query: PictureQuery, filtered: FilteredView, comparison: Comparison | None) -> Subject:
    if query.pivot and query.to:
        ends = filtered.resolve(query.pivot), filtered.resolve(query.to)
        if not query.via:
            return _paths_between(filtered, ends, query.depth or 0)
        relationship = _relationship(filtered, ids.Triple(ends[0].id, query.via, ends[1].id))
        return Subject([end.id for end in ends], query.depth or 0, ends, relationship)
    if query.pivot:
        pivot = filtered.resolve(query.pivot)
        return Subject([pivot.id], query.depth, (pivot,), featured=(pivot.id,))
    if query.dag:
        is_run = query.run and filtered.now.caller.can(Scope.RUNS, Scope.PROCESSES)
        return (_of_runs if is_run else _of_tasks)(filtered, query)
    changed = sorted(map(ids.dataset, comparison.datasets)) if comparison else []
    usual_depth = int(len(changed) <= _MOST_CHANGED_WITH_NEIGHBOURS)
    return Subject(changed, usual_depth if query.depth is None else query.depth)


def _relationship(filtered: FilteredView, triple: ids.Triple) -> Relationship:
    for view in filter(None, (filtered.now, filtered.before)):
        for side in ("outputs", "children"):
            for each in view.directory.relationships([triple.source], side):
                if each.id == triple.id:
                    return each
    raise NotFoundError(
        f"There is no relationship {triple.subtype!r} from {triple.source} to {triple.target}."
    )


def _paths_between(filtered: FilteredView, ends: tuple[Entity, Entity], depth: int) -> Subject:
    """In either direction, the datasets of the shortest paths first."""
    if any(end.kind != ids.DATASET for end in ends):
        raise InputError("Paths are found between two datasets.")
    follow = EdgeFilter(usage=filtered.shows_usage, expired=filtered.shows_expired)

    def distances(start: Entity, way: Way) -> dict[str, int]:
        links = filtered.now.walk([Node(str(start.key))], way, follow=follow).links
        return {link.far[0]: link.depth for link in reversed(links)}

    lengths: dict[str, int] = {}
    for first, last in (ends, ends[::-1]):
        after = distances(first, "downstream")
        if last.key in after:
            before = distances(last, "upstream") | {str(last.key): 0}
            lengths |= {ids.dataset(key): after[key] + before[key] for key in after.keys() & before.keys()}
    hint = "" if follow.usage and follow.expired else " through the edges that are switched on"
    notes = () if lengths else (f"No path joins these two datasets{hint}",)
    seeds = [*(end.id for end in ends), *sorted(lengths, key=lambda id: (lengths[id], id))]
    return Subject(seeds, depth, ends, notes=notes)


def _of_runs(filtered: FilteredView, query: PictureQuery) -> Subject:
    runs, total = filtered.now.runs(query.run_filter(), _MOST_RUNS)
    graph = RunGraph(filtered.now.directory, runs)
    notes = (f"Only {len(runs):,} of {total:,} tries are drawn",) if total > len(runs) else ()
    seeds = [*graph.written, *graph.touched]
    return Subject(
        seeds, query.depth or 0, featured=_if_alone(list(graph.written)), run_graph=graph, notes=notes
    )


def _of_tasks(filtered: FilteredView, query: PictureQuery) -> Subject:
    """What they write; then what they read, and the tasks themselves."""
    view = filtered.now
    in_dag = view.processes(str(each.key) for each in view.directory.tasks_of(str(query.dag)))
    tasks = sorted(
        ids.make(ids.PROCESS, each.key) for each in in_dag if is_among(each, query.task, query.group)
    )
    written = list(dict.fromkeys(each.target for each in view.directory.relationships(tasks, "outputs")))
    read = [each.source for each in view.directory.relationships(tasks, "inputs")]
    seeds = [*written, *read, *(tasks if written or read else ())]
    return Subject(seeds, query.depth or 0, featured=_if_alone(written))


def _if_alone(written: list[str]) -> tuple[str, ...]:
    return tuple(written) if len(written) == 1 else ()
