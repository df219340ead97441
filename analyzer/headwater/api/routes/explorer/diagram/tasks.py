"""The tasks that a tab in Airflow draws, though its layer shows only datasets."""

from collections import defaultdict
from collections.abc import Iterable

from headwater.catalog import ids
from headwater.catalog.entities import Relationship
from headwater.catalog.neighbourhood import EntityGraph


def through_tasks(graph: EntityGraph, among: Iterable[str]) -> list[Relationship]:
    """The reads and writes of the tasks whose inputs no edge joins to their outputs.

    A task that has only ever failed is one, and so is one whose code has not been read. Without the task
    between them, its datasets would look unrelated.
    """
    tasks = [id for id in among if ids.parse(id).kind == ids.PROCESS]
    reads, writes = defaultdict(list), defaultdict(list)
    for each in graph.relationships(tasks, "inputs", False):
        reads[each.target].append(each)
    for each in graph.relationships(tasks, "outputs", False):
        writes[each.source].append(each)
    written = {each.target for group in writes.values() for each in group}
    sources = defaultdict(set)
    for each in graph.relationships(written, "inputs", False):
        sources[each.target].add(each.source)

    found = []
    for task in tasks:
        inputs, outputs = {each.source for each in reads[task]}, {each.target for each in writes[task]}
        if inputs - outputs and outputs and not any(sources[each] & inputs for each in outputs):
            found += [*reads[task], *writes[task]]
    return found
