"""How an operator's SQL and its hooks' statements become scripts."""

import os
from types import SimpleNamespace

import pytest

from headwater.emit import Deadline

pytestmark = pytest.mark.imports_airflow


def captured(own_sql, *ran, **attributes):
    """What is found for an operator on the connection `lite`, whose hook has run these statements."""
    from airflow.providers.sqlite.hooks.sqlite import SqliteHook

    from headwater_airflow.capture import sql
    from headwater_airflow.capture.hooks import HookStatement

    os.environ["AIRFLOW_CONN_LITE"] = "sqlite:///unused.db"
    operator = SimpleNamespace(sql=own_sql, conn_id="lite", **attributes)
    executed = [HookStatement(SqliteHook("lite"), each) for each in ran]
    places = sql.ConnectionLookup({}, Deadline(30))
    return sql.with_operators_own(operator, sql.of_hooks(executed, places), places, ())


def statements(found):
    return [each.sql for each in found]


def test_the_operators_text_stands_for_its_pieces_among_other_statements():
    own = "DELETE FROM t; -- refill\nINSERT INTO t SELECT a FROM s;"
    found = captured(own, "SELECT 1 FROM audit", "DELETE FROM t;", "INSERT INTO t SELECT a FROM s", "VACUUM")
    assert statements(found) == ["SELECT 1 FROM audit", own, "VACUUM"]


def test_sql_that_the_operator_wraps_is_taken_as_it_ran():
    wrapped = "INSERT INTO t SELECT a FROM s"
    assert statements(captured("SELECT a FROM s", wrapped)) == [wrapped]


def test_sql_is_not_given_to_one_of_several_connections():
    assert captured("SELECT a FROM s", destination_conn_id="other") == []


def test_sql_that_is_not_text_is_a_gap_and_no_error():
    from airflow.providers.common.sql.hooks.lineage import send_sql_hook_lineage
    from psycopg.sql import SQL

    from headwater_airflow.capture.hooks import HookObserver

    watch = HookObserver()
    for sql in (SQL("SELECT 1"), "SELECT 2"):
        send_sql_hook_lineage(context=watch, sql=sql)
    reports = watch.reports()
    assert ([each.sql for each in reports.statements], reports.gap) == (
        ["SELECT 2"],
        "A hook has run SQL that is not text",
    )
