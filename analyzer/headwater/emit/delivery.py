"""Send events on time, spool those that cannot go, and send what was spooled before."""

import contextlib
import fcntl
import json
import logging
import os
import socket
import threading
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from headwater.emit.destinations import Destination, is_refusal
from headwater.emit.facets import Json
from headwater.emit.tables import lacks_tables, with_tables
from headwater.emit.timeouts import Deadline, in_subprocess, in_thread
from headwater.model.errors import StoreError
from headwater.model.redaction import without_credentials
from headwater.model.runs import FACET
from headwater.store import spool

SPOOL_SECONDS = 1.0  # for writing to the spool, and for working off its backlog
SPOOL_LIMIT = 20_000  # events for each destination
_SHARE_FOR_TABLES = 2 / 3  # of the time, where events are forwarded

log = logging.getLogger(__name__)


def deliver(events: Sequence[Json], targets: Sequence[Destination], seconds: float) -> None:
    """Returns within those seconds and the time allowed for spooling. Faults are only logged."""
    deadline = Deadline(seconds)
    if any(target.needs_tables for target in targets):
        events = [_completed(event, deadline.left * _SHARE_FOR_TABLES) for event in events]
    backlogs = {target.queue: _backlog(target.queue) for target in targets}
    lines = _encode(events, undelivered=len(backlogs.get(spool.STORE, ())))
    for done, target in enumerate(targets):
        share = Deadline(deadline.left / (len(targets) - done))
        if target.needs_tables and any(map(lacks_tables, events)):
            _keep(target, target.queue, lines, TimeoutError("the tables of its SQL are not known yet"))
        elif _send(target, lines, share) and (backlog := backlogs[target.queue]):
            with contextlib.suppress(Exception):  # whatever is not sent stays in the spool
                in_thread(partial(_work_off, target, backlog, share), share.left)


class BackgroundSender:
    """Calls `send` from a thread, so that a scheduler or a server never waits.

    The thread lives only while there is work, and a process that exits lets it finish.
    """

    def __init__(self, send: Callable[[list[Json]], None]) -> None:
        self._send = send
        self._reset()
        os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        self._lock = threading.Lock()
        self._events: list[Json] = []
        self._is_busy = False

    def submit(self, events: Sequence[Json]) -> None:
        with self._lock:
            self._events += events
            if not self._is_busy:
                threading.Thread(target=self._work, name="headwater-sender", daemon=False).start()
                self._is_busy = True

    def _work(self) -> None:
        while events := self._take():
            try:
                self._send(events)
            except Exception:
                log.warning("Headwater lost %d lineage events.", len(events), exc_info=True)

    def _take(self) -> list[Json]:
        with self._lock:
            events, self._events = self._events, []
            self._is_busy = bool(events)
        return events


def _completed(event: Json, seconds: float) -> Json:
    """In a process, because the compiled parser would not let a waiting thread wake."""
    try:
        return in_subprocess(partial(with_tables, event), seconds) if lacks_tables(event) else event
    except Exception as error:
        log.info("Headwater could not analyze this task's SQL in time: %r", error)
        return event


def _backlog(queue: str) -> list[Path]:
    """A spool that cannot be read is reported when an event has to go there."""
    with contextlib.suppress(StoreError, ValueError):
        return spool.waiting(queue)
    return []


def _encode(events: Sequence[Json], undelivered: int) -> list[bytes]:
    """Each event also tells `headwater doctor` how many earlier ones wait on this machine."""
    sender = {"host": socket.gethostname(), "undelivered": undelivered}
    for event in events:
        event.get("run", {}).get("facets", {}).get(FACET, {}).update(sender)
    return list(map(_line, events))


def _line(event: Json) -> bytes:
    return json.dumps(event, separators=(",", ":"), default=str).encode() + b"\n"


def _send(target: Destination, lines: list[bytes], deadline: Deadline) -> bool:
    """False if the destination is out of reach."""
    for start in range(0, len(lines), target.batch):
        batch = lines[start : start + target.batch]
        try:
            in_thread(partial(target.send, b"".join(batch), deadline.left), deadline.left)
        except Exception as error:
            if not is_refusal(error):
                _keep(target, target.queue, lines[start:], error)
                return False
            _keep(target, spool.REFUSED, batch, error)
    return True


def _keep(target: Destination, queue: str, lines: list[bytes], cause: Exception) -> None:
    reason = without_credentials(str(cause)).rstrip(".")
    fault = f"Headwater could not deliver lineage to {target.title}: {reason}."
    try:
        in_thread(partial(_spool, queue, lines), SPOOL_SECONDS + len(lines) / 100)
    except Exception as error:
        events = b"".join(lines).decode()
        log.warning("%s Nor could it spool it: %s Give this to `headwater ingest`: %s", fault, error, events)
    else:
        fate = (
            "and will not be sent again" if queue == spool.REFUSED else "and will be sent with a later event"
        )
        log.warning("%s It is spooled in %s, %s.", fault, spool.folder() / queue, fate)


def _spool(queue: str, lines: list[bytes]) -> None:
    if len(spool.waiting(queue)) >= SPOOL_LIMIT:
        raise StoreError(f"{spool.folder() / queue} already holds {SPOOL_LIMIT:,} events.")
    for line in lines:
        spool.add(queue, line)


def _work_off(target: Destination, backlog: list[Path], deadline: Deadline) -> None:
    """One process at a time does this. The others fail to get the lock, and move on."""
    window = Deadline(min(SPOOL_SECONDS, deadline.left))
    with open(spool.folder() / f".{target.queue}.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        while backlog and window.left:
            batch, backlog = backlog[: target.batch], backlog[target.batch :]
            lines = b"".join(file.read_bytes() for file in batch)
            if target.needs_tables:  # a second try, after which the event goes as it is
                lines = b"".join(
                    _line(_completed(json.loads(each), deadline.left / 2)) for each in lines.splitlines()
                )
            try:
                target.send(lines, deadline.left)
            except Exception as error:
                if not is_refusal(error):
                    raise
                _spool(spool.REFUSED, [lines])
            for file in batch:
                file.unlink()
