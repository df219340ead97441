"""OpenLineage's HTTP API."""

import json
from collections.abc import Callable
from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel

from headwater.api.dependencies import RawBody, StoreDep, needs
from headwater.api.scoped.store import ScopedStore
from headwater.api.scopes import Scope
from headwater.build.events.ingest import Reject
from headwater.model.errors import InputError
from headwater.model.runs import Event

router = APIRouter(prefix="/lineage", tags=["OpenLineage"], dependencies=needs(Scope.EVENTS))

EVENT_SCHEMA = {"type": "object", "description": "An OpenLineage RunEvent, JobEvent or DatasetEvent."}
_MAX_BATCH = 50_000


class Receipt(BaseModel):
    run_id: str


class BatchSummary(BaseModel):
    received: int
    successful: int
    failed: int
    retriable: int
    non_retriable: int


class FailedEvent(BaseModel):
    index: int
    reason: str
    retriable: bool


class BatchReceipt(BaseModel):
    status: Literal["success", "partial_success"]
    summary: BatchSummary
    failed_events: list[FailedEvent]


def takes(schema: dict[str, Any]) -> dict[str, Any]:
    """The OpenAPI of a body that the route parses itself, off the event loop and whatever its media type."""
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


def add_one(store: ScopedStore, event: object) -> Event:
    (received,) = store.add_events([event])
    if isinstance(received, Reject):
        raise InputError(f"The event cannot be used: {received.reason}")
    return received


@router.post("", status_code=201, openapi_extra=takes(EVENT_SCHEMA))
def add_event(store: StoreDep, body: RawBody) -> Receipt:
    """Add one event. Once this answers, the event is durable and every read shows it."""
    event = parse_json(body)
    if isinstance(event, list):
        raise InputError("body: it is an array. Send several events to /api/v1/lineage/batch.")
    return Receipt(run_id=add_one(store, event).run_id)


@router.post(
    "/batch",
    response_model=BatchReceipt,
    responses={204: {"description": "Every event was taken."}},
    openapi_extra=takes({"type": "array", "items": EVENT_SCHEMA, "maxItems": _MAX_BATCH}),
)
def add_events(store: StoreDep, body: RawBody) -> BatchReceipt | Response:
    """Add an array of events. The answer is 204, or 200 with those that could not be used."""
    events = parse_json(body)
    if not isinstance(events, list) or len(events) > _MAX_BATCH:
        raise InputError(f"body: it must be a JSON array of at most {_MAX_BATCH:,} events.")
    failed = [
        FailedEvent(index=index, reason=each.reason, retriable=False)
        for index, each in enumerate(store.add_events(events))
        if isinstance(each, Reject)
    ]
    if not failed:
        return Response(status_code=204)
    summary = BatchSummary(
        received=len(events),
        successful=len(events) - len(failed),
        failed=len(failed),
        retriable=0,
        non_retriable=len(failed),
    )
    return BatchReceipt(status="partial_success", summary=summary, failed_events=failed)


def parse_json(body: bytes, parse_float: Callable[[str], float] = float) -> object:
    try:
        return json.loads(body, parse_float=parse_float)
    except ValueError as error:
        raise HTTPException(400, f"body: it is not JSON. {error}.") from None
    except RecursionError:
        raise HTTPException(400, "body: it is nested too deeply.") from None
