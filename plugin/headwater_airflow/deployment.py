"""Notices when a process would write or build where nobody reads.

The API server marks the folder that it serves. A process that finds no mark in its own says so in a Variable,
which is the one thing that all share, and the API server passes that on to the explorer and to `doctor`.
"""

import logging
import os
import socket
import threading
import time
from contextlib import suppress
from typing import Any

from headwater.model import times
from headwater.model.errors import StoreError
from headwater.store import readers
from headwater.store.files import is_folder, open_files
from headwater.store.readers import UnreadStore
from headwater_airflow import internals, settings

VARIABLE = "headwater_unread_store"
REMEDY = "Set [headwater] store to storage that the API server shares: see docs/deployment.md."
_LOOK_EVERY = 5  # seconds
_SHELF_LIFE = 86400 * times.SECOND  # a process that is still at fault says so again

log = logging.getLogger(__name__)


def check_task(executor: str | None) -> None:
    if not settings.option("url") and _is_unread(executor):
        _report("this worker's own disk")


def check_scheduler() -> None:
    """It sends events too."""
    if not settings.option("url") and _is_unserved():
        _report("the scheduler's own disk")


def check_build(executor: str | None) -> None:
    """Fail the task if its store would be thrown away. One that was named, on a lasting machine, is built."""
    if internals.has_supervisor() and _is_unserved():
        time.sleep(2 * _LOOK_EVERY)  # a folder that was just emptied gets its mark again
    if _is_unread(executor):
        _report("this worker's own disk")
        if _is_remote(executor) or not settings.chosen_store():
            raise internals.AirflowFailException(
                f"Headwater will not use {settings.store_location()}, which is a throwaway store. {REMEDY}"
            )


def in_api_server(app: Any) -> Any:
    """A middleware that adds nothing. Only the API server makes one, and it does so as it starts."""
    if settings.is_enabled():
        _announce()
        threading.Thread(target=_watch, args=[times.now()], name="headwater-readers", daemon=True).start()
    return app


def _is_unread(executor: str | None) -> bool:
    """`airflow dags test` runs a task with no API server, which is no fault."""
    if _is_remote(executor) and not settings.chosen_store():
        return True
    return internals.has_supervisor() and _is_unserved()


def _is_unserved() -> bool:
    location = settings.store_location()
    with suppress(StoreError):  # which is reported when an event cannot be written there
        return is_folder(location) and not readers.is_served(open_files(location))
    return False


def _is_remote(executor: str | None) -> bool:
    """Kubernetes' pods are told that their executor is the local one."""
    executor = executor or internals.conf.get("core", "executor", fallback="LocalExecutor").split(",")[0]
    return "local" not in executor.lower() or "AIRFLOW_IS_K8S_EXECUTOR_POD" in os.environ


def _report(where: str) -> None:
    report = UnreadStore(socket.gethostname(), settings.store_location(), times.now())
    log.warning("Headwater is using %s on %s, where nobody reads it. %s", report.location, where, REMEDY)
    try:
        internals.set_variable(
            VARIABLE, report.encode(), "Kept by Headwater: the last store that nobody reads."
        )
        readers.note_unread(open_files(report.location), report)
    except Exception as error:
        log.warning("Headwater could not tell the API server of that: %r", error)


def _announce() -> bool:
    """Whether the mark was missing."""
    try:
        if _is_unserved():
            readers.mark_served(open_files(settings.store_location()))
            return True
    except Exception as error:
        log.debug("Headwater could not mark its store as served: %r", error)
    return False


def _watch(since: int) -> None:
    """What was reported before this server started, or marked its folder, may no longer hold."""
    shown: UnreadStore | None = UnreadStore("", "", 0)  # unknown, so the first look writes
    while True:
        time.sleep(_LOOK_EVERY)
        if _announce():
            since = times.now()
        try:
            report = UnreadStore.decode(internals.stored_variable(VARIABLE) or "")
            if report and report.time < max(since, times.now() - _SHELF_LIFE):
                report = None
            if report != shown:
                readers.note_unread(settings.open_files(), report)
                shown = report
        except Exception as error:
            log.debug("Headwater could not look for unread stores: %r", error)
