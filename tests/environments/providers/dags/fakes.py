"""Stands in for the clouds, below the providers' hooks. No socket but loopback can be opened."""

import json
import socket
from types import SimpleNamespace

import boto3
import botocore.client
import databricks.sql
import redshift_connector
import snowflake.connector
from airflow.providers.amazon.aws.triggers.athena import AthenaTrigger
from airflow.providers.amazon.aws.triggers.redshift_data import RedshiftDataTrigger
from airflow.providers.databricks.hooks.databricks import DatabricksHook
from airflow.providers.databricks.triggers.databricks import DatabricksSQLStatementExecutionTrigger
from airflow.providers.google.cloud.hooks.gcs import GCSHook
from airflow.providers.google.cloud.triggers.bigquery import BigQueryInsertJobTrigger
from airflow.providers.google.common.hooks import base_google
from airflow.providers.snowflake.hooks.snowflake_sql_api import SnowflakeSqlApiHook
from airflow.triggers.base import TriggerEvent
from databricks.sql.types import Row
from google.auth.credentials import AnonymousCredentials
from google.cloud.bigquery import _http
from moto import mock_aws

PROJECT = "acme"  # of the credentials
jobs = {}
slow = set()  # the statements that are still running when they are first asked about


def only_loopback(original):
    def guarded(*arguments, **options):
        address = arguments[1] if isinstance(arguments[0], socket.socket) else arguments
        if isinstance(address, tuple) and address[0] not in ("127.0.0.1", "localhost", "::1", None):
            raise OSError(f"{address[0]} is not loopback")
        return original(*arguments, **options)

    return guarded


def bigquery(connection, method, path, data=None, **options):
    if method == "POST" and path.endswith("/jobs"):
        job = jobs[data["jobReference"]["jobId"]] = {**data, "statistics": {"query": {}}}
        if query := job["configuration"].get("query"):
            hidden = {"projectId": PROJECT, "datasetId": "_5f3a", "tableId": "anon77"}
            job["configuration"] = {**job["configuration"], "query": {"destinationTable": hidden, **query}}
        return job | {"status": {"state": "RUNNING" if "slow" in data["jobReference"]["jobId"] else "DONE"}}
    if "/jobs/" in path:
        name = path.rpartition("/")[2]
        return jobs[name] | {"status": {"state": "RUNNING" if "slow" in name else "DONE"}}
    if "/queries/" in path:
        return {
            "jobComplete": True,
            "totalRows": "0",
            "jobReference": jobs[path.rpartition("/")[2]]["jobReference"],
        }
    if method == "POST" and path.endswith("/tables"):
        return data
    if path.endswith("/data"):
        return {
            "rows": [] if options["query_params"].get("startIndex") else [{"f": [{"v": "a@example.com"}]}]
        }
    if "/tables/" in path:
        _, _, project, _, dataset, _, table = path.split("/")
        named = {"projectId": project, "datasetId": dataset, "tableId": table}
        return {"tableReference": named, "schema": {"fields": [{"name": "email", "type": "STRING"}]}}
    raise NotImplementedError(f"{method} {path}")


def gcs_bucket(bucket_name, **options):
    def blob(blob_name, **options):
        return SimpleNamespace(
            name=blob_name,
            upload_from_filename=lambda **options: None,
            download_to_filename=lambda *arguments, **options: None,
            download_as_bytes=lambda **options: b'[{"name": "email", "type": "STRING"}]',
            rewrite=lambda **options: (None, 1, 1),
        )

    return SimpleNamespace(name=bucket_name, blob=blob)


def databricks_api(hook, endpoint, body=None, **options):
    assert hook.databricks_conn.host  # as it would log in
    slow.update(["databricks-1"] if "slow" in str(body) else [])
    is_running = endpoint[0] == "GET" and slow and slow.pop()
    state = {"state": "RUNNING" if is_running else "SUCCEEDED"}
    return {"statement_id": "s-1", "status": state, "run_id": 1, "run_page_url": "http://127.0.0.1/"}


def aws(original):
    def call(client, operation, given):
        match operation:
            case "StartQueryExecution":
                return {"QueryExecutionId": "athena-1"}
            case "GetQueryExecution":
                results = {"OutputLocation": "s3://example-results/athena-1.csv"}
                return {"QueryExecution": {"Status": {"State": "SUCCEEDED"}, "ResultConfiguration": results}}
            case "ExecuteStatement" | "BatchExecuteStatement":
                slow.update(["redshift-1"] if "slow" in str(given) else [])
                return {"Id": "redshift-1"}
            case "DescribeStatement":
                status = "STARTED" if slow and slow.pop() else "FINISHED"
                return {"Id": "redshift-1", "Status": status, "HasResultSet": False, "ResultRows": 0}
        return original(client, operation, given)

    return call


class Cursor:
    description, rowcount, sfqid, query_id = None, -1, "query-1", "query-1"

    def execute(self, operation, *arguments, **options):
        self.description = [("email",)] if operation.startswith("SELECT email") else None
        return self

    def fetchone(self):
        return "dev", "public"

    def fetchall(self):
        if self.description:
            return [Row(email="ann@example.com")]
        return [{"file": "s3://example-lake/staged/people.csv"}]  # as Snowflake answers a COPY

    def close(self):
        pass

    def __enter__(self):
        return self

    def __exit__(self, *outcome):
        pass


class Connection:
    def __init__(self, *arguments, **options):
        pass

    def cursor(self, *arguments):
        return Cursor()

    def commit(self):
        pass

    def close(self):
        pass


class SnowflakeConnection(Connection):
    def autocommit(self, mode):
        pass


def firing(**event):
    async def run(trigger):
        yield TriggerEvent(
            {"status": "success", "message": "done", "job_id": getattr(trigger, "job_id", None), **event}
        )

    return run


socket.socket.connect = only_loopback(socket.socket.connect)
socket.getaddrinfo = only_loopback(socket.getaddrinfo)

base_google.get_credentials_and_project_id = lambda **options: (AnonymousCredentials(), PROJECT)
_http.Connection.api_request = bigquery
GCSHook.get_conn = lambda hook: SimpleNamespace(bucket=gcs_bucket)
GCSHook.list = lambda hook, *arguments, **options: ["people.csv", "visits.csv"]
BigQueryInsertJobTrigger.run = firing()

mock_aws().start()
botocore.client.BaseClient._make_api_call = aws(botocore.client.BaseClient._make_api_call)
boto3.client("s3").create_bucket(Bucket="example-lake")
boto3.client("s3").put_object(Bucket="example-lake", Key="in/people.csv", Body=b"ann@example.com\n")
AthenaTrigger.run = firing(value="athena-1")
RedshiftDataTrigger.run = firing(statement_id="redshift-1")
redshift_connector.connect = lambda **options: Connection()

snowflake.connector.connect = lambda **options: SnowflakeConnection()
SnowflakeSqlApiHook.get_headers = lambda hook: {}
SnowflakeSqlApiHook._make_api_call_with_retries = lambda *arguments, **options: (
    200,
    {"statementHandle": "query-1", "message": "done"},
)
databricks.sql.connect = lambda *arguments, **options: Connection()
DatabricksHook._do_api_call = databricks_api
DatabricksSQLStatementExecutionTrigger.run = firing(
    statement_id="s-1", error="", state=json.dumps({"state": "SUCCEEDED"})
)
