"""Lets a build read a database's catalog through the hook that already knows how to connect to it."""

from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any

from headwater.sources.connections import Login


def login_of(connection: Any) -> Login:
    login = Login.parse(connection.as_json(), f"The connection {connection.conn_id!r}")
    # SQLite's hook would make a file that is missing, and the build's own way only reads.
    return (
        login if login.platform == "sqlite" else replace(login, connect=partial(_connect, connection, login))
    )


def _connect(connection: Any, login: Login) -> Any:
    """None if its provider is not installed."""
    if login.platform != "bigquery":
        try:
            hook = connection.get_hook()
        except Exception:  # whose class differs between Airflow's releases
            return None
        return hook.get_conn()
    # Google's connection serves many products, and its own cursor speaks legacy SQL.
    hook = import_module("airflow.providers.google.cloud.hooks.bigquery").BigQueryHook(
        gcp_conn_id=connection.conn_id
    )
    return import_module("google.cloud.bigquery.dbapi").connect(hook.get_client())
