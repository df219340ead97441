"""The events that were set aside, as problems."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from headwater.graph.graph import Graph
from headwater.model import times
from headwater.model.problems import Problem
from headwater.sources.openlineage.fields import child, moment, text

_REMEDY = (
    "Mend its producer, or mend the event, which the store's `rejects` table keeps, and ingest it again. "
    "`headwater dismiss rejected_event` clears it."
)
_COLUMNS = ("file", "line", "reason", "received", "text")


def rejected_events(graph: Graph, only_new: bool = False) -> list[Problem]:
    """One is mended once its job has succeeded since. `only_new` gives those that are in no version yet."""
    rejects = graph.state.history["rejects"]
    parts = rejects.tail if only_new else [rejects.whole(*_COLUMNS)]
    return [
        each for part in parts for row in part.select(_COLUMNS).to_pylist() for each in _unmended(graph, row)
    ]


def _unmended(graph: Graph, row: dict[str, Any]) -> Iterator[Problem]:
    body: dict[str, Any] = {}
    with suppress(ValueError, RecursionError):
        body = parsed if isinstance(parsed := json.loads(row["text"]), dict) else {}
    time = min(row["received"], moment(body, "eventTime") or row["received"])
    job = "/".join(filter(None, (text(child(body, "job"), part) for part in ("namespace", "name"))))
    process = graph.processes.get(job)
    if not (process and process.last_run_state == "complete" and (process.last_run_time or 0) >= time):
        said = {"of": job, "from": text(body, "producer"), "received at": times.to_iso(row["received"])}
        about = "".join(f" {word} {value[:200]}" for word, value in said.items() if value)
        message = f"An event{about} was set aside: {row['reason']}"
        yield Problem("rejected_event", message, _REMEDY, row["line"], row["file"])
