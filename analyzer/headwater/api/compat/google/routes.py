"""The methods of `projects.locations`."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Query, Response

from headwater.api.compat.google import link_search, replies, requests
from headwater.api.compat.google.masks import FieldMask
from headwater.api.compat.google.search import StreamingSearch
from headwater.api.compat.google.stream import stream_json
from headwater.api.dependencies import RawBody, StoreDep, needs
from headwater.api.routes.events import EVENT_SCHEMA, add_one, parse_json, takes
from headwater.api.scoped.store import ScopedStore
from headwater.api.scopes import Scope

router = APIRouter(prefix="/v1/projects/{project}/locations", tags=["Google Data Lineage"])


@dataclass(frozen=True)
class _Parent:
    project: str
    location_name: str
    own_store: ScopedStore
    fields: str

    @property
    def name(self) -> str:
        return f"projects/{self.project}/locations/{self.location_name}"

    @property
    def location(self) -> ScopedStore:
        return self.own_store.location(self.location_name)


async def _parent(
    store: StoreDep,
    project: str,
    location: str,
    fields: Annotated[
        str, Query(description="A field mask. The header X-Goog-FieldMask does the same.")
    ] = "",
    system_fields: Annotated[str, Query(alias="$fields", include_in_schema=False)] = "",
    x_goog_fieldmask: Annotated[str, Header(include_in_schema=False)] = "",
) -> _Parent:
    return _Parent(project, location, store, fields or system_fields or x_goog_fieldmask)


Parent = Annotated[_Parent, Depends(_parent)]


@router.post(
    "/{location}:searchLineageStreaming",
    dependencies=needs(Scope.LINEAGE),
    response_model=list[replies.SearchLineageStreamingResponse],
)
async def search_lineage_streaming(body: requests.SearchLineageStreamingRequest, parent: Parent) -> Response:
    """Search breadth first from up to 20 roots. Each element of the array is sent as its level is found."""
    mask = FieldMask(parent.fields, replies.SearchLineageStreamingResponse)
    place = parent.own_store, parent.project, parent.location_name
    return await stream_json(lambda: StreamingSearch(body, mask, *place).chunks())


@router.post(
    "/{location}:searchLinks", dependencies=needs(Scope.LINEAGE), response_model=replies.SearchLinksResponse
)
def search_links(body: requests.SearchLinksRequest, parent: Parent) -> Any:
    """The links that leave a source, or reach a target."""
    mask = FieldMask(parent.fields, replies.SearchLinksResponse)
    return mask.apply(link_search.search_links(parent.location.view(), parent.name, body))


@router.post(
    "/{location}:batchSearchLinkProcesses",
    dependencies=needs(Scope.LINEAGE, Scope.PROCESSES),
    response_model=replies.BatchSearchLinkProcessesResponse,
)
def batch_search_link_processes(body: requests.BatchSearchLinkProcessesRequest, parent: Parent) -> Any:
    """The processes that make up to 100 links, given by the names from searchLinks."""
    mask = FieldMask(parent.fields, replies.BatchSearchLinkProcessesResponse)
    return mask.apply(link_search.search_link_processes(parent.location.view(), parent.name, body))


@router.post(
    "/{location}:processOpenLineageRunEvent",
    dependencies=needs(Scope.EVENTS),
    response_model=replies.ProcessOpenLineageRunEventResponse,
    openapi_extra=takes(EVENT_SCHEMA),
)
def process_open_lineage_run_event(body: RawBody, parent: Parent) -> Any:
    """Add one OpenLineage event. Sending it again changes nothing, with or without a requestId."""
    mask = FieldMask(parent.fields, replies.ProcessOpenLineageRunEventResponse)
    event = add_one(parent.location, parse_json(body, parse_float=_number))
    process = replies.process_name(parent.name, event.process)
    run = f"{process}/runs/{event.run_id}"
    return mask.apply(
        {"process": process, "run": run, "lineageEvents": [f"{run}/lineageEvents/{event.digest}"]}
    )


def _number(text: str) -> float:
    """Google's clients send every number as a float."""
    number = float(text)
    return int(number) if number.is_integer() else number
