"""The one writer of OpenLineage events."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from typing import Literal

from headwater.emit import facets
from headwater.emit.facets import Facets, Json, facet
from headwater.emit.observations import Executed, Observations, Use
from headwater.emit.redaction import Redactor
from headwater.model.dataset import Dataset
from headwater.model.naming.jobs import job_name
from headwater.model.redaction import redacted
from headwater.sql import without_literals

EventType = Literal["START", "RUNNING", "COMPLETE", "ABORT", "FAIL"]

SQL_LIMIT = 2_000_000  # characters in one event
_BETWEEN_STATEMENTS = "\n;\n"  # on a line of its own, as a statement may end in a comment

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class TaskRun:
    """One try of a task or, with no `task_id`, one run of its DAG: the job that tasks belong to."""

    orchestrator: str  # as it spells itself, such as "Airflow"
    version: str | None = None
    namespace: str  # of the job
    dag_id: str
    task_id: str | None = None
    run_id: str  # a UUID
    parent_run_id: str | None = None  # of a task: the `run_id` of its DAG's run
    dag_run_id: str  # as the orchestrator shows it
    groups: tuple[str, ...] = ()  # that hold the task, where its id does not show them
    code_location: str | None = None  # tells apart the projects whose jobs share a namespace
    try_number: int = 1
    map_index: int = -1
    logical_date: datetime | None = None
    interval_start: datetime | None = None
    interval_end: datetime | None = None
    backfill: bool = False

    @property
    def job_name(self) -> str:
        return job_name(self.dag_id, self.task_id)


def run_event(
    kind: EventType,
    run: TaskRun,
    observed: Observations | None = None,
    redactor: Redactor | None = None,
    *,
    error: BaseException | str | None = None,
    time: datetime | None = None,
    **flags: bool,
) -> Json:
    """The event as JSON, with no secret and no run-time literal.

    `flags` go in the `headwater` run facet: `skipped`, `marked` and the others of docs/events.md. The event
    holds the task's SQL but not the tables in it, which `with_tables` adds outside the task.
    """
    observed = observed or Observations()
    redactor = (redactor or Redactor()).sparing_names(observed)
    sql = _sql_fields(observed, redactor)
    run_facets = redactor.json(observed.run_facets) | _run_facets(run)
    run_facets |= facets.ours(**_identity(run), **_stated({**_findings(observed), **sql, **flags}))
    if error is not None:
        message = redactor.error(error, (each.sql for each in observed.statements))
        run_facets |= facet("errorMessage", message=message, programmingLanguage="python")
    job_facets = _job_facets(run, observed, sql["scripts"], redactor)
    event = _event(
        "RunEvent",
        time,
        eventType=kind,
        run={"runId": run.run_id, "facets": run_facets},
        job={"namespace": run.namespace, "name": run.job_name, "facets": job_facets},
        inputs=[redactor.json(input_json(*each)) for each in observed.uses(False).items()],
        outputs=[redactor.json(output_json(*each)) for each in observed.uses(True).items()],
    )
    return dict(redacted(event))


def job_event(
    job: Dataset, job_facets: Facets, inputs: Iterable[Dataset], outputs: Mapping[Dataset, Facets]
) -> Json:
    """What a job does, apart from any run. A job is named like a dataset."""
    return _event(
        "JobEvent",
        job={**job._asdict(), "facets": job_facets},
        inputs=[each._asdict() for each in inputs],
        outputs=[{**dataset._asdict(), "facets": described} for dataset, described in outputs.items()],
    )


def dataset_event(dataset: Dataset, described: Facets) -> Json:
    return _event("DatasetEvent", dataset={**dataset._asdict(), "facets": described})


def input_json(dataset: Dataset, use: Use) -> Json:
    return {**dataset._asdict(), "facets": use.facets, "inputFacets": use.own_facets}


def output_json(dataset: Dataset, use: Use) -> Json:
    counted = facet("outputStatistics", **use.statistics) if use.statistics else {}
    return {**dataset._asdict(), "facets": use.facets, "outputFacets": use.own_facets | counted}


def _event(definition: str, time: datetime | None = None, **body: object) -> Json:
    schema = facets.DEFINITIONS + definition
    return {
        "eventTime": _iso(time or datetime.now(UTC)),
        "producer": facets.PRODUCER,
        "schemaURL": schema,
        **body,
    }


def _run_facets(run: TaskRun) -> Facets:
    found = facet("processing_engine", name=run.orchestrator, version=run.version) if run.version else {}
    if start := run.interval_start or run.logical_date:
        found |= facet("nominalTime", nominalStartTime=_iso(start), nominalEndTime=_iso(run.interval_end))
    if run.parent_run_id:
        names = {"run": {"runId": run.parent_run_id}, "job": {"namespace": run.namespace, "name": run.dag_id}}
        found |= facet("parent", **names, root=names)
    return found


def _identity(run: TaskRun) -> Json:
    fields: Json = {"dagId": run.dag_id, "dagRunId": run.dag_run_id, "logicalDate": _iso(run.logical_date)}
    if run.task_id:
        fields |= {"taskId": run.task_id, "tryNumber": run.try_number, "mapIndex": run.map_index}
    return fields | _stated(
        {"backfill": run.backfill, "taskGroups": list(run.groups), "codeLocation": run.code_location}
    )


def _findings(observed: Observations) -> Json:
    return {
        "connections": [_stated(asdict(each)) for each in sorted(observed.connections, key=repr)],
        "received": sorted(observed.received),
        "unseen": [_stated(each._asdict()) for each in sorted(observed.unseen, key=repr)],
        "watched": observed.watched and not observed.partial,
        "partial": observed.partial,
    }


def _sql_fields(observed: Observations, redactor: Redactor) -> Json:
    """The scripts, and the row counts of their statements."""
    kept: list[Executed] = []
    room, is_cut = SQL_LIMIT, False
    for statement in observed.statements:
        sql = redactor.sql(statement.sql, statement.connection.dialect)
        if len(sql) <= room:
            kept.append(replace(statement, sql=sql))
            room -= len(sql)
        else:
            is_cut = True
    if is_cut:
        log.warning("Headwater leaves out some statements: a task's SQL may have %d characters.", SQL_LIMIT)
    return {
        "scripts": scripts_json(kept),
        "rowCounts": [] if is_cut else [_row_count(each, redactor) for each in observed.counted],
        "unanalyzed": bool(kept),
        **({"partial": True} if is_cut else {}),
    }


def scripts_json(statements: Iterable[Executed]) -> list[Json]:
    """One script for each place in which SQL ran."""
    by_place: dict[object, list[Executed]] = defaultdict(list)
    for statement in statements:
        by_place[_place(statement)].append(statement)
    return [_script(each) for each in by_place.values()]


def _place(statement: Executed) -> object:
    """A query that has a target is a script of its own."""
    return statement if statement.target else (statement.connection, statement.session, statement.rolled_back)


def _script(statements: list[Executed]) -> Json:
    """`fromSource` tells the store that the literals which are left may be kept."""
    first, sql = statements[0], _BETWEEN_STATEMENTS.join(each.sql for each in statements)
    fields = _stated({**asdict(first.connection), "id": None, "file": None if statements[1:] else first.file})
    if first.rolled_back:
        fields["rolledBack"] = True
    if first.target:
        fields |= {"target": first.target._asdict(), "operation": first.operation}
    if first.target_columns is not None:
        fields["targetColumns"] = list(first.target_columns)
    return {"sql": sql, **fields, "fromSource": True}


def _row_count(statement: Executed, redactor: Redactor) -> Json:
    sql = redactor.text(without_literals(statement.sql, statement.connection.dialect))
    return _script([replace(statement, sql=sql)]) | {"rows": statement.rows}


def _job_facets(run: TaskRun, observed: Observations, scripts: list[Json], redactor: Redactor) -> Facets:
    found: Facets = redactor.json(observed.job_facets)
    job_type = "TASK" if run.task_id else "DAG"
    found |= facet("jobType", processingType="BATCH", integration=run.orchestrator.upper(), jobType=job_type)
    if scripts:
        found |= facet("sql", query=_BETWEEN_STATEMENTS.join(script["sql"] for script in scripts))
    elif reported := found.get("sql"):
        reported["query"] = redactor.sql(str(reported.get("query")), reported.get("dialect"))
    return found


def _stated(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value}


def _iso(moment: datetime | None) -> str | None:
    return moment.isoformat() if moment else None
