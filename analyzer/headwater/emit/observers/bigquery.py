"""Observes BigQuery's client. Each kind of job is put as the SQL that would do the same."""

from collections.abc import Mapping
from dataclasses import replace
from types import ModuleType
from typing import Any

from headwater.emit.observations import Executed
from headwater.emit.observers.calls import ObservedCall, after
from headwater.model.dataset import Dataset
from headwater.model.edges import Operation
from headwater.model.naming.resolver import Connection
from headwater.sql.text.steps import steps

JobFields = Mapping[str, Any]

_MAKING_JOBS = ("query", "copy_table", "extract_table", "load_table_from_file", "load_table_from_uri")


def statements_of_job(
    configuration: JobFields, project: str | None, connection_id: str = ""
) -> list[Executed]:
    """`configuration` is a job's, as the REST API takes it. `project` is the one in which it runs."""
    place = Connection(connection_id, "bigquery", project, dialect="bigquery")
    match configuration:
        case {"dryRun": True}:
            return []
        case {"query": {"query": str()} as job}:
            return [_query(job, place)]
        case {"load": job}:
            return [_load(job, place)]
        case {"copy": job}:
            sources = job.get("sourceTables") or [job["sourceTable"]]
            return [_into(job, _select_all(table, place)) for table in sources]
        case {"extract": {"sourceTable": table} as job}:
            targets = map(Dataset.from_uri, job.get("destinationUris") or [job["destinationUri"]])
            return [replace(_select_all(table, place), target=each, operation="write") for each in targets]
    return []


def _query(job: JobFields, place: Connection) -> Executed:
    """The server also gives a destination to DML, its own target, and a hidden one to a bare query."""
    default = job.get("defaultDataset") or {}
    located = replace(
        place, database=default.get("projectId") or place.database, schema=default.get("datasetId")
    )
    query, table = Executed(located, job["query"]), job.get("destinationTable")
    if (
        table
        and not table["datasetId"].startswith("_")
        and [each.kind for each in steps(query.sql, "bigquery")] == ["read"]
    ):
        return _into(job, query, place)
    return query


def _load(job: JobFields, place: Connection) -> Executed:
    table = _name(job["destinationTable"], place).partition("$")[0]
    how = "OVERWRITE" if _operation(job) == "overwrite" else "INTO"
    if uris := job.get("sourceUris"):
        listed = ", ".join(f"'{uri}'" for uri in ([uris] if isinstance(uris, str) else uris))
        return Executed(place, f"LOAD DATA {how} `{table}` FROM FILES (uris = [{listed}])")
    emptying = f"TRUNCATE TABLE `{table}`; " if how == "OVERWRITE" else ""
    return Executed(place, f"{emptying}INSERT INTO `{table}` VALUES (?)")


def _select_all(table: JobFields, place: Connection) -> Executed:
    return Executed(place, f"SELECT * FROM `{_name(table, place).partition('$')[0]}`")


def _into(job: JobFields, query: Executed, place: Connection | None = None) -> Executed:
    target = Dataset("bigquery", _name(job["destinationTable"], place or query.connection))
    return replace(query, target=target, operation=_operation(job))


def _operation(job: JobFields) -> Operation:
    """Replacing one partition is not replacing the table."""
    is_whole = "$" not in job["destinationTable"]["tableId"]
    is_replacing = str(job.get("writeDisposition")).startswith("WRITE_TRUNCATE")
    return "overwrite" if is_whole and is_replacing else "insert"


def _name(table: JobFields, place: Connection) -> str:
    return ".".join(
        filter(None, (table.get("projectId") or place.database, table["datasetId"], table["tableId"]))
    )


def install(module: ModuleType) -> None:
    for name in _MAKING_JOBS:
        after(module.Client, name, _made_job, whole=True)
    after(module.Client, "query_and_wait", _queried, whole=True)
    after(module.Client, "list_rows", _listed_rows, whole=True)
    after(module.Client, "insert_rows_json", _inserted_rows, whole=True)


def _made_job(call: ObservedCall) -> None:
    """It has only started. Whether it fails is known if the task waits for it."""
    job, recorder = call.result, call.recorder
    found = statements_of_job(job.to_api_repr()["configuration"], job.project)

    def finish() -> None:
        for statement in () if job.error_result else found:
            recorder.note(statement)

    recorder.at_stop.append(finish)


def _queried(call: ObservedCall) -> None:
    client = call.args[0]
    given = call.kwargs.get("job_config") or client.default_query_job_config
    configuration = given.to_api_repr() if given else {}
    configuration = {
        **configuration,
        "query": {**configuration.get("query", {}), "query": call.argument(1, "query")},
    }
    for statement in statements_of_job(configuration, call.kwargs.get("project") or client.project):
        call.recorder.note(statement)


def _listed_rows(call: ObservedCall) -> None:
    columns = ", ".join(f"`{each.name}`" for each in call.argument(2, "selected_fields") or ())
    _used_table(call, f"SELECT {columns or '*'} FROM", "")


def _inserted_rows(call: ObservedCall) -> None:
    _used_table(call, "INSERT INTO", " VALUES (?)")


def _used_table(call: ObservedCall, before: str, rest: str) -> None:
    table = call.argument(1, "table")
    name = table if isinstance(table, str) else f"{table.project}.{table.dataset_id}.{table.table_id}"
    if "._" not in name:  # the hidden result of a query
        place = Connection("", "bigquery", call.args[0].project, dialect="bigquery")
        call.recorder.note(Executed(place, f"{before} `{name}`{rest}"))
