"""Takes in events. Requests that arrive while a file is being written share the next one."""

import threading
from concurrent.futures import Future
from dataclasses import dataclass, field

from headwater.build.events import ingest
from headwater.build.events.ingest import Reject
from headwater.model.runs import Event
from headwater.store.files import Files


@dataclass
class _Group:
    received: list[Event | Reject] = field(default_factory=list)
    written: Future[None] = field(default_factory=Future)


class EventWriter:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._next = _Group()
        self._joining, self._writing = threading.Lock(), threading.Lock()

    def add(self, bodies: list[object]) -> list[Event | Reject]:
        """What became of each body. All are durable when this returns: a reject is kept as a problem."""
        received = list(ingest.from_bodies(bodies))
        with self._joining:
            group = self._next
            group.received += received
        with self._writing:
            if not group.written.done():
                self._write_next()
        group.written.result()
        return received

    def _write_next(self) -> None:
        with self._joining:
            group, self._next = self._next, _Group()
        try:
            ingest.deliver(self._files, group.received)
            group.written.set_result(None)
        except Exception as error:
            group.written.set_exception(error)
