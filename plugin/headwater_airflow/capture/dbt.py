"""Tasks that run dbt: Cosmos and dbt Cloud, which make an event of each model, or a shell."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from headwater import platforms
from headwater.emit import Executed, Observations, checked_facets, facets
from headwater.emit.observations import DbtCommand
from headwater.model.dataset import DEFAULT_NAMESPACE, Dataset
from headwater.model.edges import Edge, Operation
from headwater.model.naming.resolver import Connection
from headwater.model.process import Sighting
from headwater_airflow import connections, settings
from headwater_airflow.capture.sql import ConnectionLookup

_KEPT_FACETS = ("documentation", "dataQualityAssertions")  # its schemas list only the documented columns


def of_cosmos(task: Any, found: Observations, lookup: ConnectionLookup) -> None:
    """The models stand for all else: dbt's statements, its process, and the assets that Cosmos makes."""
    if events := getattr(task, "openlineage_events_completes", None):
        found.statements, found.counted, found.unseen, found.opened = [], [], set(), set()
        found.inputs = {dataset: use for dataset, use in found.inputs.items() if use.is_declared}
        found.outputs = {dataset: use for dataset, use in found.outputs.items() if use.is_declared}
        found.absorb(of_models(events))


def of_commands(commands: list[DbtCommand]) -> Observations:
    """The models that those commands have built, named as a build of their project names them."""
    from headwater.sources import ReadContext
    from headwater.sources.selection import Selection

    found, since = Observations(), min(each.started for each in commands)
    folders = {each.artifacts for each in commands if (each.artifacts / "run_results.json").is_file()}
    for source, definition, _ in Selection(settings.project(), {}).of(sorted(folders)) if folders else ():
        fetched = filter(None, map(connections.fetch, filter(None, [definition.entry.get("connection")])))
        context = ReadContext({each.conn_id: connections.describe(each) for each in fetched})
        for process in source.read(context) if definition.kind == "dbt" else ():
            if process.kind == "model" and (process.sightings[0].wrote_at or 0) >= since:
                _add_model(process.sightings[0], found)
    return found


def _add_model(model: Sighting, found: Observations) -> None:
    """Unless nothing says which server it is on."""
    for output in (each for each in model.outputs if each.dataset.namespace != DEFAULT_NAMESPACE):
        found.write(output.dataset).count(output.rows)
        for script in model.capture.scripts:
            operation: Operation = "ddl" if script.operation == "ddl" else "write"
            found.statements.append(replace(Executed.of(script), operation=operation))


def of_models(events: Iterable[Any]) -> Observations:
    """Each output is tied to its own model's inputs, and through the model's SQL to their columns."""
    found = Observations()
    for event in events:
        inputs = {_dataset(each).key: _dataset(each) for each in event.inputs or ()}
        for each in event.inputs or ():
            found.read(_dataset(each), _facets(each))
        for output in event.outputs or ():
            table, edges = _dataset(output), [Edge(key, None, None, None) for key in inputs]
            found.write(table, _facets(output) | facets.dataset_lineage(edges, inputs.__getitem__))
            if sql := getattr((event.job.facets or {}).get("sql"), "query", None):
                place = Connection("", table.namespace, dialect=platforms.dialect_of(table.platform))
                found.statements.append(Executed(place, sql, target=table, operation="write"))
    return found


def _dataset(given: Any) -> Dataset:
    platform, _, path = given.namespace.partition("://")
    namespace = platforms.describe_file(platform, path).namespace if platform == "duckdb" else given.namespace
    return Dataset(namespace, given.name)


def _facets(given: Any) -> facets.Facets:
    return checked_facets(
        {name: facet for name, facet in (given.facets or {}).items() if name in _KEPT_FACETS}
    )
