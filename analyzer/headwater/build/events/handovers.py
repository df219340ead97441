"""Data that one task hands to another, as by XCom: the receiver has read what the sender has read."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from headwater.build.events.history import stored_events, stored_runs
from headwater.emit.tables import fetched_inputs
from headwater.model.dataset import Dataset
from headwater.model.runs import FACET, Event
from headwater.sources.openlineage.facets import RunFacets
from headwater.sources.openlineage.fields import Json, child, children, dataset, text
from headwater.sources.openlineage.scripts import plugin_scripts
from headwater.store.state import State


def with_received_inputs(events: Sequence[Event], state: State) -> list[Event]:
    """A sender's run is looked for in the same DAG run, among these events and the stored ones."""
    receivers = [event for event in events if _senders(event)]
    if not receivers:
        return list(events)
    wanted = {sender for event in receivers for sender in _senders(event)}
    runs = stored_runs(state, "dag_run_id", filter(None, map(_dag_run, receivers)))
    stored = stored_events(state, (run_id for run_id, process in runs if process in wanted))
    sent: dict[tuple[str, str | None], list[Event]] = defaultdict(list)
    completed: dict[str, Event] = {}
    for event in sorted([*stored, *events], key=lambda each: (each.time, each.digest)):
        event = completed.setdefault(event.digest, _completed(event, sent))
        if event.type == "COMPLETE" and event.process in wanted:
            sent[event.process, _dag_run(event)].append(event)
    return [completed[event.digest] for event in events]


def _completed(event: Event, sent: dict[tuple[str, str | None], list[Event]]) -> Event:
    senders = _senders(event)
    if not senders:
        return event
    inputs = {(each["namespace"], each["name"]): each for each in children(event.body, "inputs")}
    unseen = children(_ours(event), "unseen")
    for sender in senders:
        endings = sent.get((sender, _dag_run(event)), ())
        for fetched in chain.from_iterable(map(_fetched, endings)):
            inputs.setdefault(fetched, fetched._asdict())
        if not endings:
            unseen.append({"what": f"data from {sender.partition('/')[2]}"})
    ours = {name: value for name, value in _ours(event).items() if name != "received"} | {"unseen": unseen}
    run = event.body["run"] | {"facets": event.body["run"]["facets"] | {FACET: ours}}
    return replace(event, body=event.body | {"run": run, "inputs": list(inputs.values())})


def _fetched(event: Event) -> list[Dataset]:
    inputs = filter(None, map(dataset, children(event.body, "inputs")))
    return fetched_inputs(inputs, plugin_scripts(RunFacets.of([event.body])))


def _ours(event: Event) -> Json:
    return child(event.body, "run", "facets", FACET)


def _senders(event: Event) -> list[str]:
    received = _ours(event).get("received")
    return [each for each in received if isinstance(each, str)] if isinstance(received, list) else []


def _dag_run(event: Event) -> str | None:
    return text(_ours(event), "dagRunId")
