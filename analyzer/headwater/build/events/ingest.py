"""From files of events to events that can be used, and those that are set aside."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from itertools import islice

from pydantic_core import to_json

from headwater.model import times
from headwater.model.errors import InputError
from headwater.model.runs import Event
from headwater.sources.openlineage import JsonItem, parse_event, read_events, scrub_rejected
from headwater.sources.paths import UNREADABLE, cause_of, read_bytes
from headwater.store import inbox
from headwater.store.files import File, Files

_SET_ASIDE = "headwaterRejected"  # wraps, in the inbox, what `ingest` could not use
_EVENTS_PER_FILE = 5000


@dataclass(frozen=True)
class Reject:
    """Text that is no usable event. It is kept, without its credentials."""

    file: str
    line: int
    reason: str
    text: str
    received: int


@dataclass(frozen=True)
class IngestReport:
    accepted: int
    rejected: list[Reject]


def from_inbox(files: Files, names: list[str]) -> Iterator[Event | Reject]:
    for name, file in zip(names, inbox.read(files, names), strict=True):
        yield from from_file(name, file)


def from_file(name: str, file: File) -> Iterator[Event | Reject]:
    received = parsed(name, read_events(file.data), file.modified, inbox.is_scrubbed(name))
    yield next(received, None) or Reject(name, 1, "the file is empty: it was cut short", "", file.modified)
    yield from received


def from_paths(paths: Iterable[str | os.PathLike[str]]) -> Iterator[Event | Reject]:
    for path in paths:
        try:
            data = read_bytes(path)
        except UNREADABLE as error:
            raise InputError(
                f"Cannot read {path}: {cause_of(error)}. Give a file of OpenLineage events."
            ) from None
        yield from parsed(os.fspath(path), read_events(data), times.now())


def from_bodies(bodies: Iterable[object]) -> Iterator[Event | Reject]:
    """A reject's line is the place of its event, counted from 1."""
    return parsed("", (JsonItem(place, "", body) for place, body in enumerate(bodies, 1)), times.now())


def deliver(files: Files, received: Iterable[Event | Reject]) -> IngestReport:
    """Put it all in the inbox, durably. The next build sets the rejects aside."""
    accepted, rejected, rest = 0, [], iter(received)
    while batch := list(islice(rest, _EVENTS_PER_FILE)):
        bodies = (each.body if isinstance(each, Event) else {_SET_ASIDE: asdict(each)} for each in batch)
        inbox.add_lines(files, b"".join(to_json(body) + b"\n" for body in bodies), scrubbed=True)
        rejected += [each for each in batch if isinstance(each, Reject)]
        accepted += sum(isinstance(each, Event) for each in batch)
    return IngestReport(accepted, rejected)


def parsed(
    file: str, items: Iterable[JsonItem], received: int, scrubbed: bool = False
) -> Iterator[Event | Reject]:
    for item in items:
        try:
            if item.error:
                raise InputError(item.error)
            yield _unwrapped(item.body, received) or parse_event(item.body, received, scrubbed)
        except InputError as error:
            text = scrub_rejected(item.text or json.dumps(item.body, default=str))
            yield Reject(_storable(file), item.line, _storable(str(error)), _storable(text), received)


def _unwrapped(body: object, received: int) -> Reject | None:
    match body:
        case {
            "headwaterRejected": {"file": str(file), "line": int(line), "reason": str(why), "text": str(text)}
        }:
            return Reject(_storable(file), line % 2**31, _storable(why), _storable(text), received)
    return None


def _storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
