"""Where events go: a store or Headwater's endpoint, and any OpenLineage transport besides."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from headwater.emit.timeouts import in_subprocess
from headwater.model.errors import InputError
from headwater.store import inbox, spool
from headwater.store.files import is_folder, open_files

_REFUSALS = (400, 413, 422)


@dataclass(frozen=True)
class Destination:
    title: str  # for messages
    queue: str  # of the spool
    send: Callable[[bytes, float], None]  # takes JSON Lines and the seconds allowed; raises if it fails
    batch: int = 1  # the most events in one call
    needs_tables: bool = False  # it will not analyze an event's SQL for itself

    @classmethod
    def store(
        cls, location: Callable[[], str], options: Callable[[], dict[str, Any]] = dict, may_fork: bool = True
    ) -> "Destination":
        """A store's inbox. It is located as events are sent, so that a faulty setting loses none.

        A process that is about to end, and so will not fork, reaches an object store more quickly.
        """
        return cls("the store", spool.STORE, partial(_store, location, options, may_fork), batch=200)

    @classmethod
    def endpoint(cls, url: str, token: str | None = None, title: str = "the server") -> "Destination":
        """Headwater's own server."""
        return cls(title, spool.STORE, partial(_post, url, token))

    @classmethod
    def transport(cls, settings: str, title: str = "the transport") -> "Destination":
        """A transport of openlineage-python, given as JSON."""
        return cls(title, spool.FORWARD, partial(_forward, settings), needs_tables=True)


def is_refusal(error: Exception) -> bool:
    """Whether a server has turned down the event itself, so that sending it again is no use."""
    response = getattr(error, "response", None)
    return getattr(response, "status_code", getattr(error, "status", None)) in _REFUSALS


def _store(
    locate: Callable[[], str],
    options: Callable[[], dict[str, Any]],
    may_fork: bool,
    lines: bytes,
    seconds: float,
) -> None:
    location = locate()
    if is_folder(location) or not may_fork:
        inbox.add_lines(open_files(location, **options()), lines)
        return
    from headwater.store.remote import RemoteFiles

    # Once a process has sent a request through obstore, obstore hangs in its forks. A scheduler forks workers
    # and a task may fork too, so they leave the request to a new process.
    run = partial(in_subprocess, seconds=seconds)
    RemoteFiles(location, **options()).replace_through(run, inbox.new_name(), lines)


def _post(url: str, token: str | None, line: bytes, seconds: float) -> None:
    """It follows no redirect, as a login page would answer 200."""
    import ssl
    from urllib import request

    class Unredirected(request.HTTPRedirectHandler):
        def redirect_request(self, *arguments: Any) -> None:
            return None

    handlers: list[request.BaseHandler] = [Unredirected()]
    if authorities := os.environ.get("REQUESTS_CA_BUNDLE"):
        handlers.append(request.HTTPSHandler(context=ssl.create_default_context(cafile=authorities)))
    headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
    post = request.Request(f"{url.rstrip('/')}/api/v1/lineage", line, headers)
    request.build_opener(*handlers).open(post, timeout=seconds).close()


def _forward(settings: str, line: bytes, seconds: float) -> None:
    from openlineage.client.transport import get_default_factory

    transport = get_default_factory().create(_transport_settings(settings))
    transport.emit(_client_event(json.loads(line)))
    if transport.close(seconds) is False:
        raise TimeoutError("the transport did not finish sending")


def _transport_settings(settings: str) -> dict[str, Any]:
    try:
        given = json.loads(settings)
        return {**given, "type": given["type"]}
    except (ValueError, TypeError, KeyError):
        raise InputError('it must be a JSON object with a "type", such as {"type": "console"}') from None


def _client_event(event: dict[str, Any]) -> Any:
    """Some transports look at an event's class and attributes."""
    from openlineage.client.event_v2 import InputDataset, Job, OutputDataset, Run, RunEvent, RunState

    return RunEvent(
        eventType=RunState(event["eventType"]),
        eventTime=event["eventTime"],
        producer=event["producer"],
        run=Run(**event["run"]),
        job=Job(**event["job"]),
        inputs=[InputDataset(**each) for each in event["inputs"]],
        outputs=[OutputDataset(**each) for each in event["outputs"]],
    )
