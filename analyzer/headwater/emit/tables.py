"""Completes an event with the tables, columns and row counts of its SQL.

A task leaves this to the build, or to a process of its own where events are forwarded, as loading the parser
would cost it more than all the rest. No schema is known here: the graph comes from the build's own analysis.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial

from headwater import sql
from headwater.emit import facets
from headwater.emit.events import input_json, output_json, scripts_json
from headwater.emit.facets import Facets, Json
from headwater.emit.observations import Observations
from headwater.model.analysis import Analysis, by_position, without_writes
from headwater.model.dataset import Dataset
from headwater.model.edges import REFRESHING, STAR, Edge, Operation
from headwater.model.process import Script
from headwater.model.runs import FACET

_STATE_CHANGES = {"drop": "DROP", "overwrite": "OVERWRITE", "truncate": "TRUNCATE"}
_SCRIPT_FIELDS = ("sql", "dialect", "namespace", "database", "schema", "file")
_SHARE_OF_WORK = 0.05  # of the analyzer's limit, as a reader does this for every event that waits
_ADDING_ROWS = ("create", "overwrite", "insert", "merge")


def lacks_tables(event: Json) -> bool:
    match event:
        case {"run": {"facets": {"headwater": {"unanalyzed": True}}}}:
            return True
    return False


def with_tables(event: Json) -> Json:
    """One of `run_event`'s events, with what its SQL reads and writes. Others come back as they are."""
    if not lacks_tables(event):
        return event
    ours = dict(event["run"]["facets"][FACET])
    del ours["unanalyzed"]
    found = _tables(map(script_of, ours.get("scripts", ())))
    for dataset, counts in _rows_written(ours.pop("rowCounts", ())).items():
        if dataset in found.outputs and None not in counts:
            found.outputs[dataset].count(sum(filter(None, counts)))
    return event | {
        "run": event["run"] | {"facets": event["run"]["facets"] | {FACET: ours}},
        "inputs": _merged(event.get("inputs", []), (input_json(*each) for each in found.inputs.items())),
        "outputs": _merged(event.get("outputs", []), (output_json(*each) for each in found.outputs.items())),
    }


def fetched_inputs(inputs: Iterable[Dataset], scripts: Iterable[Script]) -> list[Dataset]:
    """The inputs whose rows reached the task's own code: all but those that only fed its SQL's writes."""
    in_sql, selected = set(), set()
    for script in scripts:
        analysis = _analysis(script)
        in_sql |= {_dataset(script, name) for name in analysis.reads}
        selected |= {
            _dataset(script, edge.source) for edge in analysis.edges if not (edge.target or script.target)
        }
    return [dataset for dataset in inputs if dataset in selected or dataset not in in_sql]


def tables_of(observed: Observations) -> Observations:
    """All the datasets that were read and written, those that only the SQL names among them."""
    found = _tables(_scripts_of(observed))
    found.absorb(Observations(observed.uses(False), observed.uses(True), observed.statements))
    return found


def edges_of(observed: Observations) -> Iterator[Edge]:
    """Those of the SQL that lead into a dataset, with keys for names."""
    for script in _scripts_of(observed):
        for edge in _analysis(script).edges:
            if target := (_dataset(script, edge.target) if edge.target else script.target):
                yield edge._replace(source=_dataset(script, edge.source).key, target=target.key)


def _scripts_of(observed: Observations) -> Iterator[Script]:
    return map(script_of, scripts_json(observed.statements))


def script_of(fields: Json) -> Script:
    """One of the `scripts` of the `headwater` facet. A field of the wrong type counts as absent."""
    texts: Json = {name: value for name, value in fields.items() if isinstance(value, str) and value}
    script = Script(**{name: texts[name] for name in _SCRIPT_FIELDS if name in texts})
    script = replace(script, rolled_back=fields.get("rolledBack") is True)
    match fields:
        case {"target": {"namespace": str(namespace), "name": str(name)}}:
            how: Operation = next((each for each in REFRESHING if each == fields.get("operation")), "write")
            columns = fields.get("targetColumns")
            names = tuple(map(str, columns)) if isinstance(columns, list) else None
            return replace(script, target=Dataset(namespace, name), operation=how, target_columns=names)
    return script


@lru_cache(maxsize=1024)
def _analysis(script: Script) -> Analysis:
    analysis = sql.analyze(
        script.sql, script.dialect, None, script.database, script.schema, budget=_SHARE_OF_WORK
    )
    return without_writes(analysis) if script.rolled_back else analysis


def _dataset(script: Script, name: str) -> Dataset:
    return Dataset.from_uri(name, "file" if name in _analysis(script).files else script.namespace)


def _tables(scripts: Iterable[Script]) -> Observations:
    found = Observations()
    for script in scripts:
        analysis, edges = _analysis(script), defaultdict(list)
        for table in analysis.reads:
            found.read(_dataset(script, table))
        if script.target_columns is not None:
            analysis = by_position(analysis, script.target_columns)
        for edge in filter(_has_words, analysis.edges):
            edges[edge.target].append(edge)
        for write in analysis.effects:
            described = facets.column_lineage(edges[write.table], partial(_dataset, script))
            found.write(_dataset(script, write.table), described | _state_change(write.operation))
        if script.target:
            described = facets.column_lineage(edges[None], partial(_dataset, script))
            found.write(script.target, described | _state_change(script.operation))
    return found


def _has_words(edge: Edge) -> bool:
    """Other readers of OpenLineage know no `*` over an unknown schema, and no mere reference."""
    return STAR not in (edge.source_column, edge.target_column) and edge.role != "reference"


def _state_change(operation: str) -> Facets:
    change = _STATE_CHANGES.get(operation)
    return facets.facet("lifecycleStateChange", lifecycleStateChange=change) if change else {}


def _rows_written(counted: Iterable[Json]) -> dict[Dataset, list[int | None]]:
    """A driver gives one count for a batch of statements, and does not say whose it is."""
    written = defaultdict(list)
    for fields in counted:
        analysis = _analysis(script := script_of(fields))
        is_alone = len(analysis.statements) == len(analysis.effects) == 1
        for write in analysis.effects:
            if write.operation in _ADDING_ROWS:
                written[_dataset(script, write.table)].append(fields.get("rows") if is_alone else None)
    return written


def _merged(stated: list[Json], found: Iterable[Json]) -> list[Json]:
    """Where both have a facet, the one that the event stated stands."""
    by_name = {(each["namespace"], each["name"]): each for each in stated}
    for each in found:
        known = by_name.get((each["namespace"], each["name"]), {})
        groups = {name: each[name] | known.get(name, {}) for name in each if name.lower().endswith("facets")}
        by_name[each["namespace"], each["name"]] = each | groups
    return list(by_name.values())
