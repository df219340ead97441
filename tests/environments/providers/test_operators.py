"""The cloud providers' real operators, on fake drivers, with the OpenLineage provider on and without it."""

import json
import os
import re
from pathlib import Path
from types import SimpleNamespace

import duckdb
import psycopg
import pytest

import headwater
from tests.plugin.scenes import ROOT, ours, read_inbox
from tests.support.airflow import Airflow, new_database

BIGQUERY = "bigquery/acme"
ATHENA = "awsathena://athena.us-east-1.amazonaws.com/awsdatacatalog"
REDSHIFT = "redshift://sales.us-east-1:5439/dev"
SNOWFLAKE = "snowflake://example-shop/dev"
DATABRICKS = "databricks://workspace.example.com/main"
SHOP = "SHOP"  # stands for PostgreSQL's database
ON_S3, ON_GCS = "s3://example-lake/in/people.csv", "gs://example-lake/people.csv"


def inserted(place, task, schema="mart"):
    return copied(f"{place}.raw.people", f"{place}.{schema}.{task}", "email")


def copied(source, target, column="*"):
    return {(source, column, target, column)}


def both_files(folder):
    return {
        (f"gs://example-lake/{name}", "*", f"{folder}/{name}", "*") for name in ("people.csv", "visits.csv")
    }


# For each task: its operator, and every lineage edge between columns that it must give.
EXPECTED = {
    "bq_query": ("BigQueryInsertJobOperator", inserted(BIGQUERY, "bq_query")),
    "bq_select": ("BigQueryInsertJobOperator", set()),
    "bq_slow": ("BigQueryInsertJobOperator", inserted(BIGQUERY, "bq_slow", "raw")),
    "bq_load": ("BigQueryInsertJobOperator", copied(ON_GCS, f"{BIGQUERY}.mart.bq_load")),
    "bq_copy": ("BigQueryInsertJobOperator", copied(f"{BIGQUERY}.raw.people", f"{BIGQUERY}.mart.bq_copy")),
    "bq_extract": (
        "BigQueryInsertJobOperator",
        copied(f"{BIGQUERY}.raw.people", "gs://example-lake/bq_extract.csv"),
    ),
    "bq_to_bq": ("BigQueryToBigQueryOperator", copied(f"{BIGQUERY}.raw.people", f"{BIGQUERY}.mart.bq_to_bq")),
    "bq_to_gcs": (
        "BigQueryToGCSOperator",
        copied(f"{BIGQUERY}.raw.people", "gs://example-lake/bq_to_gcs.csv"),
    ),
    "gcs_to_bq": ("GCSToBigQueryOperator", copied(ON_GCS, f"{BIGQUERY}.mart.gcs_to_bq")),
    "gcs_slow": ("GCSToBigQueryOperator", copied(ON_GCS, f"{BIGQUERY}.mart.gcs_slow")),
    "gcs_external": ("GCSToBigQueryOperator", copied(ON_GCS, f"{BIGQUERY}.mart.gcs_external")),
    "bq_to_sql": (
        "BigQueryToPostgresOperator",
        copied(f"{BIGQUERY}.raw.people", f"{SHOP}.mart.bq_to_sql", "email"),
    ),
    "bq_client": (None, inserted(BIGQUERY, "bq_client")),
    "athena": ("AthenaOperator", inserted(ATHENA, "athena")),
    "athena_slow": ("AthenaOperator", inserted(ATHENA, "athena_slow")),
    "redshift_data": ("RedshiftDataOperator", inserted(REDSHIFT, "redshift_data")),
    "redshift_slow": ("RedshiftDataOperator", inserted(REDSHIFT, "redshift_slow")),
    "redshift_sql": ("SQLExecuteQueryOperator", inserted(REDSHIFT, "redshift_sql")),
    "s3_to_redshift": ("S3ToRedshiftOperator", copied(ON_S3, f"{REDSHIFT}.mart.s3_to_redshift")),
    "s3_upsert": ("S3ToRedshiftOperator", copied(ON_S3, f"{REDSHIFT}.mart.s3_upsert")),
    "s3_by_api": ("S3ToRedshiftOperator", copied(ON_S3, f"{REDSHIFT}.mart.s3_by_api")),
    "redshift_to_s3": (
        "RedshiftToS3Operator",
        copied(f"{REDSHIFT}.raw.people", "s3://example-lake/redshift_to_s3", "email"),
    ),
    "redshift_table": (
        "RedshiftToS3Operator",
        copied(f"{REDSHIFT}.raw.people", "s3://example-lake/redshift_table"),
    ),
    "snowflake_check": ("SnowflakeCheckOperator", set()),
    "snowflake_sql": ("SQLExecuteQueryOperator", inserted(SNOWFLAKE, "snowflake_sql")),
    "snowflake_api": ("SnowflakeSqlApiOperator", inserted(SNOWFLAKE, "snowflake_api")),
    "snowflake_copy": (
        "CopyFromExternalStageToSnowflakeOperator",
        copied("snowflake://example-shop/@lake", f"{SNOWFLAKE}.mart.snowflake_copy")
        | copied("s3://example-lake/staged", f"{SNOWFLAKE}.mart.snowflake_copy"),
    ),
    "databricks_sql": ("DatabricksSqlOperator", inserted(DATABRICKS, "databricks_sql")),
    "databricks_api": ("DatabricksSQLStatementsOperator", inserted(DATABRICKS, "databricks_api")),
    "databricks_slow": ("DatabricksSQLStatementsOperator", inserted(DATABRICKS, "databricks_slow")),
    "databricks_out": (
        "DatabricksSqlOperator",
        copied(f"{DATABRICKS}.raw.people", "gs://example-lake/databricks_out.csv", "email"),
    ),
    "databricks_job": (None, set()),
    "databricks_copy": ("DatabricksCopyIntoOperator", copied(ON_S3, f"{DATABRICKS}.mart.databricks_copy")),
    "sql_to_s3": (
        "SqlToS3Operator",
        copied(f"{SHOP}.raw.people", "s3://example-lake/sql_to_s3.csv", "email"),
    ),
    "sql_to_gcs": (
        "PostgresToGCSOperator",
        copied(f"{SHOP}.raw.people", "gs://example-lake/sql_to_gcs.json", "email"),
    ),
    "s3_to_sql": ("S3ToSqlOperator", {(ON_S3, "*", f"{SHOP}.mart.s3_to_sql", "email")}),
    "generic": ("GenericTransfer", {(f"{SHOP}.raw.people", "email", f"{REDSHIFT}.mart.generic", "address")}),
    "s3_to_s3": ("S3CopyObjectOperator", copied(ON_S3, "s3://example-lake/s3_to_s3.csv")),
    "s3_to_gcs": ("S3ToGCSOperator", copied(ON_S3, "gs://example-lake/s3/in/people.csv")),
    "gcs_to_s3": ("GCSToS3Operator", both_files("s3://example-lake/gcs")),
    "gcs_to_gcs": ("GCSToGCSOperator", both_files("gs://example-copy")),
    "cosmos": (
        "DbtRunLocalOperator",
        {
            (
                "duckdb://shop.duckdb/shop.raw.people",
                "email",
                "duckdb://shop.duckdb/shop.main.addresses",
                "address",
            ),
            (
                "duckdb://shop.duckdb/shop.raw.visits",
                "minutes",
                "duckdb://shop.duckdb/shop.main.totals",
                "total",
            ),
        },
    ),
}
CONNECTIONS = {
    "aws_default": {
        "conn_type": "aws",
        "login": "testing",
        "password": "testing",
        "extra": {"region_name": "us-east-1"},
    },
    "google_cloud_default": {"conn_type": "google_cloud_platform"},
    "redshift_default": {
        "conn_type": "redshift",
        "host": "sales.abc.us-east-1.redshift.amazonaws.com",
        "schema": "dev",
    },
    "snowflake_default": {
        "conn_type": "snowflake",
        "login": "ann",
        "schema": "public",
        "extra": {"account": "example-shop", "database": "dev"},
    },
    "databricks_default": {
        "conn_type": "databricks",
        "host": "workspace.example.com",
        "password": "example-token",
    },
}
WITHOUT_PROVIDER = """
import sys
for part in ("api", "conf", "extractors", "plugins", "sqlparser", "utils"):
    sys.modules[f"airflow.providers.openlineage.{part}"] = None
"""
TABLES = """
    CREATE SCHEMA raw; CREATE SCHEMA mart;
    CREATE TABLE raw.people AS SELECT 'ann@example.com' AS email;
    CREATE TABLE raw.visits AS SELECT 30 AS minutes;
    CREATE TABLE mart.bq_to_sql (email text);
    CREATE TABLE mart.s3_to_sql (email text);
"""


@pytest.fixture(scope="module", params=["with the provider", "without it"])
def ran(request, tmp_path_factory, postgres):
    folder, shop = tmp_path_factory.mktemp("clouds"), new_database(postgres)
    for database in (psycopg.connect(shop, autocommit=True), duckdb.connect(folder / "shop.duckdb")):
        with database:
            database.execute(TABLES)
    has_provider = request.param == "with the provider"
    transport = {"type": "file", "log_file_path": str(folder / "official"), "append": True}
    official = {"openlineage.transport": json.dumps(transport), "openlineage.execute_in_thread": True}
    if not has_provider:
        (folder / "sitecustomize.py").write_text(WITHOUT_PROVIDER)
    airflow = Airflow(
        folder,
        dags=[Path(__file__).with_name("dags")],
        config={
            "headwater.timeout": 60,
            "cosmos.enable_telemetry": False,
            **(official if has_provider else {}),
        },
        environment={
            **{f"AIRFLOW_CONN_{name.upper()}": json.dumps(fields) for name, fields in CONNECTIONS.items()},
            **dict.fromkeys(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"), "testing"),
            "AIRFLOW_CONN_SHOP": shop,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "DO_NOT_TRACK": "1",
            "NO_GCE_CHECK": "true",
            "PYTHONPATH": os.pathsep.join([str(folder), os.environ.get("PYTHONPATH", "")]),
            "SHOP_FILE": str(folder / "shop.duckdb"),
        },
    )
    (airflow.dags / ".airflowignore").write_text("fakes.py\n")
    airflow.command("db", "migrate")
    (folder / "log").write_text(airflow.command("dags", "test", "clouds"))
    events, store = read_inbox(airflow.store), headwater.open(airflow.store)
    store.build()
    key = "postgres://" + shop.partition("@")[2]
    rows = json.loads(json.dumps(store.view().graph.edges().to_pylist(), default=str).replace(key, SHOP))
    return SimpleNamespace(
        folder=folder, has_provider=has_provider, events=events, store=store, edges=rows, shop=key
    )


def lineage(ran, task):
    of_task = (each for each in ran.edges if each["process"] == f"default/clouds.{task}")
    found = (
        each for each in of_task if each["kind"] == "lineage" and not each["target"].startswith("query/")
    )
    return {(each["source"], each["source_column"], each["target"], each["target_column"]) for each in found}


@pytest.mark.parametrize("task", EXPECTED)
def test_an_operator_gives_exactly_its_edges(ran, task):
    columns = EXPECTED[task][1]
    assert lineage(ran, task) == columns | {(source, None, target, None) for source, _, target, _ in columns}


def test_each_table_is_one_node_and_only_what_was_written_is_fresh(ran):
    edges = [edge for _, columns in EXPECTED.values() for edge in columns]
    sources, targets = ({edge[end].replace(SHOP, ran.shop) for edge in edges} for end in (0, 2))
    sent = {"sftp://files/sent"} if ran.has_provider else set()
    keys = {key for key in ran.store.view().graph.keys() if not key.startswith("query/")}  # noqa: SIM118
    assert keys == sources | targets | sent
    assert {each.key for each in ran.store.freshness(sorted(keys)) if each.age_seconds is not None} == (
        targets | sent
    ) - {f"{BIGQUERY}.mart.gcs_external"}  # which is only defined


def test_the_deferrable_operators_have_deferred(ran):
    deferred = {ours(each)["taskId"] for each in ran.events if each["eventType"] == "RUNNING"}
    assert deferred == {task for task in EXPECTED if task.endswith("slow")}


def test_only_a_capture_that_fails_is_partial_and_a_blind_spot(ran):
    failed = set() if ran.has_provider else {"sending"}
    assert {ours(each)["taskId"] for each in ran.events if ours(each).get("partial")} == failed
    assert ("Install apache-airflow-providers-openlineage" in (ran.folder / "log").read_text()) == bool(
        failed
    )
    problems = [
        each
        for each in ran.store.view().graph.problems()
        if each.code not in ("assumed_columns", "unknown_schema")
    ]
    assert {(each.process, each.code) for each in problems} == {
        (f"default/clouds.{task}", "no_assets") for task in failed
    } | {("default/clouds.databricks_job", "unobserved")}


def test_the_providers_backend_gets_no_event_twice(ran):
    lines = (ran.folder / "official").read_text().splitlines() if ran.has_provider else []
    assert [json.loads(line)["job"]["name"] for line in lines].count("child") == ran.has_provider


def test_the_manual_lists_the_operators_that_are_tested():
    section = (ROOT / "docs" / "airflow.md").read_text().partition("## Operators")[2].partition("\n## ")[0]
    listed = {
        name
        for row in re.findall(r"^\| (.*?) \|", section, re.MULTILINE)
        for name in re.findall(r"`(\w+)`", row)
    }
    assert listed == {operator for operator, _ in EXPECTED.values() if operator}
