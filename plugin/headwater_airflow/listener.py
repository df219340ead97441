"""Airflow's hooks. Each passes its news to `worker` or `server`, and lets no error or delay through.

A task is recorded from the last listener before it to the first one after it, so that the others' work is
not taken for its own.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from airflow.listeners import hookimpl

from headwater.emit import TaskRun, in_thread, run_event
from headwater.emit.delivery import SPOOL_SECONDS
from headwater.emit.events import EventType
from headwater.emit.observers import libraries  # noqa: F401  (once, and not again in each forked task)
from headwater_airflow import own_operators, server, settings
from headwater_airflow.capture import task
from headwater_airflow.internals import is_in_worker, is_task_runner
from headwater_airflow.worker import Worker

log = logging.getLogger(__name__)
_worker = Worker()


@contextmanager
def _harmless() -> Iterator[None]:
    """Airflow would log the error too, but would then pass over the listeners that come after this one."""
    try:
        yield
    except Exception:
        log.warning("Headwater could not record lineage. Nothing else is affected.", exc_info=True)


def prepare() -> None:
    """Do once what each forked task would do again: wrap Airflow's hooks and XComs, and fill the caches
    through which an event's constant parts are redacted."""
    with _harmless():
        if settings.is_enabled():
            task.install()
            blank = TaskRun(orchestrator="Airflow", namespace="", dag_id="", run_id="", dag_run_id="")
            run_event("START", replace(blank, version="3", task_id="task", parent_run_id="parent"))


@hookimpl
def on_starting(component: object) -> None:
    with _harmless():
        _worker.runs_one_task = is_task_runner(component)


@hookimpl(trylast=True)
def on_task_instance_running(task_instance: Any) -> None:
    with _harmless():
        if is_in_worker(task_instance):
            _in_worker(_worker.started, task_instance, timeouts=1)


@hookimpl(tryfirst=True)
def on_task_instance_success(task_instance: Any) -> None:
    with _harmless():
        if is_in_worker(task_instance):
            _in_worker(_worker.succeeded, task_instance)
        else:
            _in_server("COMPLETE", task_instance, marked=True)


@hookimpl(tryfirst=True)
def on_task_instance_failed(
    previous_state: Any, task_instance: Any, error: BaseException | str | None
) -> None:
    with _harmless():
        if is_in_worker(task_instance):
            _in_worker(lambda failed: _worker.failed(failed, error), task_instance)
        else:
            _in_server("FAIL", task_instance, error=error, marked=previous_state is None)


@hookimpl(optionalhook=True)  # the first releases of 3.1 lack it
def on_task_instance_skipped(task_instance: Any) -> None:
    with _harmless():
        if is_in_worker(task_instance):
            _in_worker(_worker.skipped, task_instance)
        else:
            _in_server("COMPLETE", task_instance, marked=True, skipped=True)


@hookimpl(tryfirst=True)
def before_stopping() -> None:
    with _harmless():
        if _worker.observer and _worker.observer.task_instance.state in ("deferred", "awaiting_input"):
            _in_worker(_worker.deferred, _worker.observer.task_instance)


@hookimpl
def on_dag_run_running(dag_run: Any) -> None:
    with _harmless():
        server.dag_run_started(dag_run)


@hookimpl
def on_dag_run_success(dag_run: Any, msg: str) -> None:
    with _harmless():
        server.dag_run_ended("COMPLETE", dag_run, msg)


@hookimpl
def on_dag_run_failed(dag_run: Any, msg: str) -> None:
    with _harmless():
        server.dag_run_ended("FAIL", dag_run, msg)


def _in_worker(step: Callable[[Any], None], task_instance: Any, timeouts: int = 2) -> None:
    """Each part keeps to its own time limit. This one is for whatever they have not foreseen."""
    if _is_recorded(task_instance, task_instance.task):
        in_thread(lambda: step(task_instance), timeouts * settings.number("timeout") + SPOOL_SECONDS)


def _in_server(state: EventType, task_instance: Any, **details: Any) -> None:
    if _is_recorded(task_instance, task_instance):
        server.task_ended(state, task_instance, **details)


def _is_recorded(task_instance: Any, operator: Any) -> bool:
    return settings.records(task_instance.dag_id, task_instance.task_id) and not own_operators.is_ours(
        operator
    )
