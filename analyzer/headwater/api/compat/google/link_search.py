"""The searches that go one link far: links by an end, and processes by link."""

from collections import defaultdict
from collections.abc import Sequence

from headwater.api.compat.google import replies
from headwater.api.compat.google.links import COPY, OTHER, Ends, by_ends, find_node, link_end, roots_of
from headwater.api.compat.google.replies import NamedLink, ProcessLinkInfo, ProcessLinks
from headwater.api.compat.google.requests import BatchSearchLinkProcessesRequest, SearchLinksRequest
from headwater.api.compat.pagination import pack, page_of, unpack
from headwater.api.scoped.view import ScopedView
from headwater.api.scoped.walk import SeenSpan
from headwater.graph.facts import Evidence
from headwater.model import times
from headwater.model.errors import InputError


def search_links(view: ScopedView, parent: str, request: SearchLinksRequest) -> replies.SearchLinksResponse:
    walk = view.walk(roots_of(view, request.entities), request.way, depth=1)
    found = by_ends(walk)
    page, token = page_of(found, _texts, request.size, request.page_token, "pageToken")
    links = []
    for ends in page:
        source, source_column, target, target_column = ends
        start, end = _span(view, walk.sightings(found[ends]))
        link: NamedLink = {
            "name": f"{parent}/links/{pack(_texts(ends))}",
            "source": link_end(source, source_column),
            "target": link_end(target, target_column),
            "startTime": start,
            "endTime": end,
        }
        if source_column is not None:
            is_copy = [step.role == "identity" for step in found[ends]]
            link["dependencyInfo"] = COPY if all(is_copy) else COPY + OTHER if any(is_copy) else OTHER
        links.append(link)
    return {"links": links, "nextPageToken": token} if token else {"links": links}


def search_link_processes(
    view: ScopedView, parent: str, request: BatchSearchLinkProcessesRequest
) -> replies.BatchSearchLinkProcessesResponse:
    made: dict[str, list[ProcessLinkInfo]] = defaultdict(list)
    for name in dict.fromkeys(request.links):
        by_process = defaultdict(list)
        for each in _evidence_by_name(view, name):
            by_process[replies.process_name(parent, each.process.key)].append(each)
        for process, sightings in by_process.items():
            start, end = _span(view, sightings)
            made[process].append({"link": name, "startTime": start, "endTime": end})
    page, token = page_of(made, lambda name: (name,), request.size, request.page_token, "pageToken")
    found: list[ProcessLinks] = [{"process": name, "links": made[name]} for name in page]
    return {"processLinks": found, "nextPageToken": token} if token else {"processLinks": found}


def _evidence_by_name(view: ScopedView, name: str) -> list[Evidence]:
    """A link's name holds its ends. One that has since gone has no processes."""
    ends = unpack(name.rpartition("/links/")[2])
    if ends is None or len(ends) != 4:
        raise InputError(f"links: {name[:200]!r} is not a name that searchLinks gave.")
    source, target = (
        find_node(view, key, [column] if column else []) for key, column in (ends[:2], ends[2:])
    )
    if source is None or target is None:
        return []
    walk = view.walk([source], "downstream", depth=1)
    return walk.evidence(by_ends(walk).get((*source, *target), []))


def _span(view: ScopedView, sightings: Sequence[SeenSpan | Evidence]) -> tuple[str, str]:
    """A file that is still present was last seen by the latest build."""
    start = min(each.first_seen for each in sightings)
    end = max(start, *(each.last_seen or view.time for each in sightings))
    return str(times.to_iso(start)), str(times.to_iso(end))


def _texts(ends: Ends) -> tuple[str, ...]:
    return tuple(text or "" for text in ends)
