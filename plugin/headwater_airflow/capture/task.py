"""All that can be learned of one task in its own process, within a time limit."""

import logging
from functools import cache, partial
from typing import Any

from headwater.emit import Deadline, Observations, Recorder, UnseenWork
from headwater.emit.observations import DBT
from headwater_airflow import connections, internals
from headwater_airflow.capture import databases, dbt, declared, operators, reported, sql, xcom
from headwater_airflow.capture.hooks import HookObserver

log = logging.getLogger(__name__)


@cache
def install() -> None:
    xcom.install()
    databases.install()


class TaskObserver:
    """Made as a task starts, and asked when it stops."""

    def __init__(self, task_instance: Any) -> None:
        self.task_instance = task_instance
        self._task = task_instance.task
        self._reader = operators.reader_of(self._task)
        is_known = self._reader or sql.is_sql_operator(self._task)
        self._is_reporting = reported.has_methods(self._task) and not is_known
        self._hooks = HookObserver()
        self._recorder = Recorder(ignores=databases.is_airflows_own)
        install()
        databases.forget_fetched()
        self._recorder.start()

    def cancel(self) -> None:
        self._recorder.cancel()
        xcom.take_senders(self.task_instance)

    def until_deferral(self, deadline: Deadline) -> Observations:
        """What the task has done in this process. It will resume in another."""
        found = Observations()
        self._observe(found, deadline, has_ended=False)
        return found

    def everything(self, deadline: Deadline, has_failed: bool) -> Observations:
        found = declared.inlets_and_outlets(self._task)
        self._observe(found, deadline, has_ended=True)
        if declared.has_references(self._task):
            found.gather("the assets' references", partial(declared.references, self._task), deadline)
        if ids := _unknown_connection_ids(found):
            found.gather("the assets' connections", partial(_connections, ids), deadline)
        if found.dbt_commands and not self._reader:
            written = len(found.outputs)
            found.gather("dbt's results", partial(dbt.of_commands, found.dbt_commands), deadline)
            found.unseen -= {DBT} if len(found.outputs) > written else set()
        if self._is_reporting:
            found.gather("the operator's own lineage", partial(self._reported, found, has_failed), deadline)
        if self._reader:
            found.watched = False  # it moves data, so if nothing was found, something was missed
        else:
            self._account_for_connections(found)
        return found

    def _observe(self, found: Observations, deadline: Deadline, has_ended: bool) -> None:
        found.absorb(self._recorder.stop(deadline))
        found.received = xcom.take_senders(self.task_instance)
        lookup = sql.ConnectionLookup(databases.fetched(), deadline)
        found.gather("the task's assets", partial(declared.outlet_events, self.task_instance), deadline)
        found.gather("what the task's hooks report", partial(self._of_hooks, lookup), deadline)
        found.gather("the operator", partial(self._read_operator, found, lookup, has_ended), deadline)

    def _of_hooks(self, lookup: sql.ConnectionLookup) -> Observations:
        """Airflow's collector is needed for assets, and for SQL that has passed no observed driver."""
        reports, watched = self._hooks.reports(), self._recorder.sessions.watched_ids
        found = reports.assets
        for files in (found.inputs, found.outputs):
            for scratch in [each for each in files if self._recorder.is_scratch(each)]:
                del files[scratch]
        unseen = sql.of_hooks([each for each in reports.statements if not each.was_seen(watched)], lookup)
        # Of SQL in no known dialect, an operator that reports its lineage knows more.
        found.statements = [each for each in unseen if each.connection.dialect or not self._is_reporting]
        found.counted = list(found.statements)
        if reports.gap and (unseen or databases.fetched().keys() - watched):
            log.warning("%s, so Headwater's lineage of this run is partial.", reports.gap)
            found.partial = True
        return found

    def _read_operator(
        self, found: Observations, lookup: sql.ConnectionLookup, has_ended: bool
    ) -> Observations:
        """A reader needs the process in which the operator began, where it has filled in its defaults."""
        if self._reader and not internals.is_resumed(self.task_instance):
            self._reader(self._task, found, lookup)
        elif has_ended and not self._reader:
            watched = self._recorder.sessions.watched_ids
            found.statements = sql.with_operators_own(self._task, found.statements, lookup, watched)
        return Observations(connections=lookup.connections)

    def _reported(self, found: Observations, has_failed: bool) -> Observations:
        try:
            return reported.lineage(self.task_instance, has_failed)
        except ImportError as error:
            if found.statements or found.inputs or found.outputs or internals.is_resumed(self.task_instance):
                return Observations()
            raise ImportError(
                f"{error}. Install apache-airflow-providers-openlineage; it need not be on"
            ) from None

    def _account_for_connections(self, found: Observations) -> None:
        """A connection that led to no statement was used in some way that is out of sight."""
        explained = self._recorder.sessions.watched_ids | {each.connection.id for each in found.statements}
        for connection in (each for name, each in databases.fetched().items() if name not in explained):
            found.watched = False
            described = connections.describe(connection)
            if connections.is_database(connection) and not _names_tables_of(found, described.namespace):
                found.unseen.add(UnseenWork.on(f"the connection {described.id}", described))
        if self._is_reporting:
            found.unseen = {each for each in found.unseen if not _names_tables_of(found, each.namespace)}


def _names_tables_of(found: Observations, namespace: str | None) -> bool:
    uses = (*found.inputs.items(), *found.outputs.items())
    reported_ones = {dataset.namespace for dataset, use in uses if not use.is_declared}
    return namespace in reported_ones | {each.connection.namespace for each in found.statements}


def _unknown_connection_ids(found: Observations) -> set[str]:
    """The hosts of its assets that may be connections."""
    ids = filter(None, map(connections.possible_id, (*found.inputs, *found.outputs)))
    return set(ids) - {each.id for each in found.connections}


def _connections(ids: set[str]) -> Observations:
    return Observations(
        connections={connections.describe(each) for each in map(connections.fetch, ids) if each}
    )
