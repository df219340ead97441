"""The events that a task's own process sends."""

import logging
from dataclasses import replace
from typing import Any

from headwater.emit import Deadline, Observations, Redactor, deliver, run_event
from headwater.emit.events import EventType
from headwater_airflow import deployment, internals, runs, settings
from headwater_airflow.capture import declared, source
from headwater_airflow.capture.task import TaskObserver

# Of the timeout. Airflow can fail a deferred task that resumes while its first process is still alive.
_SHARE_WHEN_DEFERRING = 1 / 6

log = logging.getLogger(__name__)


class Worker:
    def __init__(self) -> None:
        self.observer: TaskObserver | None = None  # of the task that has started here and not yet ended
        self.runs_one_task = False  # as it does, but for `airflow dags test`

    def started(self, task_instance: Any) -> None:
        """The task waits for this, so it looks at nothing but the declarations."""
        self.observer = TaskObserver(task_instance)
        if internals.is_resumed(task_instance):
            return
        self._send("START", task_instance, declared.inlets_and_outlets(task_instance.task))
        deployment.check_task(task_instance.task.executor)

    def succeeded(self, task_instance: Any) -> None:
        self._send("COMPLETE", task_instance, self._observed(task_instance, has_failed=False))

    def failed(self, task_instance: Any, error: BaseException | str | None) -> None:
        found = self._observed(task_instance, has_failed=True)
        self._send("FAIL", task_instance, found, error=error or "The task failed.")

    def skipped(self, task_instance: Any) -> None:
        """The official provider also ends a skip with COMPLETE. It names no outputs, since it wrote none."""
        if observer := self._take_observer(task_instance):
            observer.cancel()
        self._send("COMPLETE", task_instance, Observations(), skipped=True)

    def deferred(self, task_instance: Any) -> None:
        """The task will resume in another process, which cannot know what was done in this one."""
        if observer := self._take_observer(task_instance):
            seconds = settings.number("timeout") * _SHARE_WHEN_DEFERRING
            found = observer.until_deferral(Deadline(seconds))
            if replace(found, watched=False) != Observations():
                self._send("RUNNING", task_instance, found, seconds)

    def _observed(self, task_instance: Any, has_failed: bool) -> Observations:
        if observer := self._take_observer(task_instance):
            return observer.everything(Deadline(settings.number("timeout")), has_failed)
        return declared.inlets_and_outlets(task_instance.task)  # it failed before it could start

    def _take_observer(self, task_instance: Any) -> TaskObserver | None:
        observer, self.observer = self.observer, None
        return observer if observer and observer.task_instance is task_instance else None

    def _send(
        self,
        state: EventType,
        task_instance: Any,
        found: Observations,
        seconds: float | None = None,
        **details: Any,
    ) -> None:
        has_sql = found.statements or "sql" in found.job_facets
        redactor = Redactor(source.of(task_instance.task) if has_sql else "", internals.masked_in_logs())
        run = runs.of_task(internals.dag_run_of(task_instance), task_instance)
        event = run_event(state, run, found, redactor, **details)
        destinations = settings.destinations(may_fork=state == "START" or not self.runs_one_task)
        deliver([event], destinations, seconds or settings.number("timeout"))
