"""SQL that no driver has shown: an operator's own text, and what hooks have reported."""

from collections.abc import Container
from dataclasses import replace
from typing import Any

from airflow import sdk

from headwater.emit import Deadline, Executed
from headwater.emit.observers.statements import DatabaseAddress
from headwater.model.naming.resolver import Connection
from headwater.sql import tokens
from headwater.sql.text.steps import steps
from headwater_airflow import connections, internals
from headwater_airflow.capture.hooks import HookStatement


def is_sql_operator(task: Any) -> bool:
    return hasattr(task, "get_db_hook") and bool(own_sql(task))


def own_sql(task: Any, attribute: str = "sql") -> list[str]:
    sql = getattr(task, attribute, None)
    listed = sql if isinstance(sql, list | tuple) else [sql]
    return [each for each in listed if isinstance(each, str) and each.strip()]


def of_hooks(reported: list[HookStatement], lookup: "ConnectionLookup") -> list[Executed]:
    return [Executed(lookup.of_statement(each), each.sql, each.rows) for each in reported]


def with_operators_own(
    task: Any, ran: list[Executed], lookup: "ConnectionLookup", watched: Container[str]
) -> list[Executed]:
    """The operator's text is whole and as its author laid it out, so it takes the place of its pieces."""
    own = own_sql(task)
    place = lookup.of_operator(task) if own else None
    if place is None or (place.id in watched and any(_rolls_back(sql, place) for sql in own)):
        return ran
    whole = " ".join(word for sql in own for word in tokens(sql, place.dialect))
    merged, waiting = [], own
    for statement in ran:
        bare = " ".join(tokens(statement.sql, place.dialect))
        if statement.connection.id == place.id and bare in whole:
            merged += [replace(statement, sql=sql, rows=None) for sql in waiting]
            waiting = []
        else:
            merged.append(statement)
            if whole in bare:  # the operator has wrapped its SQL in a larger statement
                waiting = []
    return merged + [Executed(place, sql) for sql in waiting]


def _rolls_back(sql: str, place: Connection) -> bool:
    return any(step.kind in ("rollback", "rollback_to") for step in steps(sql, place.dialect))


class ConnectionLookup:
    """Where statements ran. Each connection is fetched, and each database asked, only once."""

    def __init__(self, fetched: dict[str, Any], deadline: Deadline) -> None:
        self.connections: set[Connection] = set()
        self._fetched, self._deadline = fetched, deadline
        self._located: dict[Connection, Connection] = {}

    def of_statement(self, statement: HookStatement) -> Connection:
        hook = statement.hook
        conn_id = connections.id_of(hook) or "default"
        connection = internals.connection_held_by(hook) or self._fetch(conn_id)
        stated = self._described(connection or sdk.Connection(conn_id, conn_type=hook.conn_type), hook)
        if stated.dialect == "bigquery":
            stated = replace(stated, database=hook.project_id)  # which may be that of its credentials
        if stated not in self._located:
            address = DatabaseAddress(
                stated, connect=hook.get_conn if statement.is_from_database_hook else None
            )
            self._located[stated] = address.located(self._deadline.left / 2).connection
        place = self._located[stated]
        return replace(
            place, database=statement.database or place.database, schema=statement.schema or place.schema
        )

    def of_id(self, conn_id: str | None, hook: Any = None) -> Connection:
        held = hook and internals.connection_held_by(hook)
        return self._described(held or self._fetch(conn_id or "default"), hook)

    def of_operator(self, task: Any) -> Connection | None:
        """None where the operator has no connection, or several to choose from."""
        named = [value for name, value in vars(task).items() if name.endswith("conn_id") and value]
        conn_id = getattr(task, task.conn_id_field) if hasattr(task, "conn_id_field") else None
        connection = self._fetch(conn_id or named[0]) if conn_id or len(named) == 1 else None
        if connection is None:
            return None
        stated = self._described(connection, internals.hook_held_by(task) or task)
        return self._located.get(stated, stated) if stated.dialect or is_sql_operator(task) else None

    def _fetch(self, conn_id: str) -> Any:
        if conn_id not in self._fetched:
            self._fetched[conn_id] = connections.fetch(conn_id)
        return self._fetched[conn_id]

    def _described(self, connection: Any, hook: Any) -> Connection:
        self.connections.add(connections.describe(connection))
        return connections.describe(connection, hook)
