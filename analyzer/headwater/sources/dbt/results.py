"""What dbt has done: the runs in run_results.json, and the ages of source tables in sources.json."""

import uuid
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, AliasPath, BaseModel, Field, ValidationError

from headwater.model import times
from headwater.model.errors import InputError
from headwater.model.runs import FACET
from headwater.sources.dbt.manifest import load_artifact

RUN_RESULTS, SOURCES = "run_results.json", "sources.json"
# `compile`, `docs generate` and their like also write a success for each model, and run none.
_RUNNING = ("build", "run", "seed", "snapshot", "test", "retry")
_RUN_NODES = ("model.", "seed.", "snapshot.", "test.", "unit_test.")


class _Timing(BaseModel):
    completed_at: datetime | None = None


class Result(BaseModel):
    """Of one node in one invocation."""

    unique_id: str
    status: Annotated[str, AfterValidator(str.lower)]
    message: str | None = None
    timing: list[_Timing] = []
    relation_name: str | None = None
    rows: int | None = Field(None, validation_alias=AliasPath("adapter_response", "rows_affected"))
    max_loaded_at: datetime | None = None
    run_id: str = ""
    time: int = 0
    wrote_at: int | None = None

    @property
    def has_failed(self) -> bool:
        return self.status in ("error", "fail", "runtime error", "partial success")


class _Results(BaseModel):
    results: list[Result]
    generated_at: datetime | None = Field(None, validation_alias=AliasPath("metadata", "generated_at"))
    invocation: str | None = Field(None, validation_alias=AliasPath("metadata", "invocation_id"))
    command: str | None = Field(None, validation_alias=AliasPath("args", "which"))
    is_empty: bool | None = Field(False, validation_alias=AliasPath("args", "empty"))


def read_results(file: Path) -> list[Result]:
    """Those of either file, if it is there. Raises InputError."""
    if not file.is_file():
        return []
    try:
        found = _Results.model_validate(load_artifact(file, file.stem.replace("_", "-")))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise InputError(f"{file} is not as dbt writes it: {where}: {first['msg']}.") from None
    if file.name == RUN_RESULTS and (found.command or "run") not in _RUNNING:
        return []
    for result in found.results:
        ends = [each.completed_at for each in result.timing]
        result.time = max(
            map(times.to_micros, filter(None, ends if any(ends) else [found.generated_at])), default=0
        )
        result.run_id = str(
            uuid.uuid5(uuid.NAMESPACE_URL, f"{found.invocation} {result.time} {result.unique_id}")
        )
        if result.max_loaded_at:  # dbt gives the year 1 for a table with no rows
            result.wrote_at = (
                times.to_micros(result.max_loaded_at) if result.max_loaded_at.year > 1970 else None
            )
        elif result.status == "success" and not found.is_empty:
            result.wrote_at = result.time or None
    return found.results


def run_events(results: list[Result], namespace: str) -> Iterator[dict[str, Any]]:
    """They name no datasets: the node's process has those, from the manifest."""
    for result in (each for each in results if each.time and each.unique_id.startswith(_RUN_NODES)):
        facets: dict[str, Any] = {FACET: {"watched": True, "skipped": result.status in ("skipped", "no-op")}}
        if result.has_failed:
            facets["errorMessage"] = {
                "message": result.message or result.status,
                "programmingLanguage": "SQL",
            }
        yield {
            "eventType": "FAIL" if result.has_failed else "COMPLETE",
            "eventTime": times.to_iso(result.time),
            "run": {"runId": result.run_id, "facets": facets},
            "job": {"namespace": namespace, "name": result.unique_id},
        }
