"""Events on their way into the inbox and out of it. Each is either usable, or set aside with its reason."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from itertools import islice
from typing import TypeVar

from pydantic_core import to_json

from headwater.emit.scrub import scrub_rejected
from headwater.model import times
from headwater.model.errors import InputError
from headwater.model.runs import Event, Json
from headwater.sources.json_values import JsonItem, read_events
from headwater.sources.openlineage import checked_event, parse_event
from headwater.sources.paths import UNREADABLE, cause_of, read_bytes
from headwater.store import inbox
from headwater.store.files import File, Files

_SET_ASIDE = "headwaterRejected"  # wraps, in the inbox, what `ingest` could not use
_EVENTS_PER_FILE = 5000

T = TypeVar("T")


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


def add_paths(files: Files, paths: Iterable[str | os.PathLike[str]]) -> IngestReport:
    now = times.now()
    found = (_each(checked_event, os.fspath(path), _items_in(path), now) for path in paths)
    return deliver(files, (each for of_file in found for each in of_file))


def add_bodies(files: Files, bodies: Iterable[object]) -> IngestReport:
    return deliver(files, _each(checked_event, "", _numbered(bodies), times.now()))


def deliver(files: Files, received: Iterable[Json | Event | Reject]) -> IngestReport:
    """Put checked events in the inbox, durably, with the rejects, which the next build sets aside."""
    accepted, rejected, rest = 0, [], iter(received)
    while batch := list(islice(rest, _EVENTS_PER_FILE)):
        inbox.add_lines(files, b"".join(map(_line, batch)), scrubbed=True)
        rejected += [each for each in batch if isinstance(each, Reject)]
        accepted += sum(not isinstance(each, Reject) for each in batch)
    return IngestReport(accepted, rejected)


def from_bodies(bodies: Iterable[object]) -> Iterator[Event | Reject]:
    return from_items("", _numbered(bodies), times.now())


def from_items(file: str, items: Iterable[JsonItem], received: int) -> Iterator[Event | Reject]:
    return _each(partial(parse_event, received=received), file, items, received)


def from_inbox(files: Files, names: list[str]) -> Iterator[Event | Reject]:
    for name, file in zip(names, inbox.read(files, names), strict=True):
        yield from from_inbox_file(name, file)


def from_inbox_file(name: str, file: File) -> Iterator[Event | Reject]:
    parse = partial(parse_event, received=file.modified, scrubbed=inbox.is_scrubbed(name))
    received = _each(parse, name, read_events(file.data), file.modified)
    yield next(received, None) or Reject(name, 1, "the file is empty: it was cut short", "", file.modified)
    yield from received


def _items_in(path: str | os.PathLike[str]) -> Iterator[JsonItem]:
    try:
        return read_events(read_bytes(path))
    except UNREADABLE as error:
        raise InputError(
            f"Cannot read {path}: {cause_of(error)}. Give a file of OpenLineage events."
        ) from None


def _numbered(bodies: Iterable[object]) -> Iterator[JsonItem]:
    """An event's line is its place, counted from 1."""
    return (JsonItem(place, "", body) for place, body in enumerate(bodies, 1))


def _each(
    read: Callable[[object], T], file: str, items: Iterable[JsonItem], received: int
) -> Iterator[T | Reject]:
    for item in items:
        try:
            if item.error:
                raise InputError(item.error)
            yield _unwrapped(item.body, received) or read(item.body)
        except InputError as error:
            text = scrub_rejected(item.text or json.dumps(item.body, default=str, skipkeys=True))
            yield Reject(_storable(file), item.line, _storable(str(error)), _storable(text), received)


def _line(received: Json | Event | Reject) -> bytes:
    if isinstance(received, Reject):
        return to_json({_SET_ASIDE: asdict(received)}) + b"\n"
    return to_json(received.body if isinstance(received, Event) else received) + b"\n"


def _unwrapped(body: object, received: int) -> Reject | None:
    match body:
        case {
            "headwaterRejected": {"file": str(file), "line": int(line), "reason": str(why), "text": str(text)}
        }:
            return Reject(_storable(file), line % 2**31, _storable(why), _storable(text), received)
    return None


def _storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
