"""A process, as the explorer's cards show it."""

from headwater.api.replies import Reply
from headwater.catalog.imported import process_subtype
from headwater.graph.facts import ProcessInfo
from headwater.model import times
from headwater.model.runs import RunState


class ProcessBrief(Reply):
    key: str
    subtype: str
    name: str
    place: str
    owner: str | None
    last_run_state: RunState | None
    last_run_time: str | None
    last_run_error: str | None


def briefly(process: ProcessInfo) -> ProcessBrief:
    return ProcessBrief(
        key=process.key,
        subtype=process_subtype(process.kind),
        name=process.task_id or process.name,
        place=process.dag_id or process.source or "",
        owner=process.attributes.get("owner"),
        last_run_state=process.last_run_state,
        last_run_time=times.to_iso(process.last_run_time),
        last_run_error=process.last_run_error,
    )
