"""The providers' real operators. Each copies `email` into a dataset that is named after its task."""

import csv
import os
import sys
from pathlib import Path

import fakes  # noqa: F401
from airflow.providers.amazon.aws.operators.athena import AthenaOperator
from airflow.providers.amazon.aws.operators.redshift_data import RedshiftDataOperator
from airflow.providers.amazon.aws.operators.s3 import S3CopyObjectOperator
from airflow.providers.amazon.aws.transfers.gcs_to_s3 import GCSToS3Operator
from airflow.providers.amazon.aws.transfers.redshift_to_s3 import RedshiftToS3Operator
from airflow.providers.amazon.aws.transfers.s3_to_redshift import S3ToRedshiftOperator
from airflow.providers.amazon.aws.transfers.s3_to_sql import S3ToSqlOperator
from airflow.providers.amazon.aws.transfers.sql_to_s3 import SqlToS3Operator
from airflow.providers.common.sql.operators.generic_transfer import GenericTransfer
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.providers.databricks.operators.databricks import (
    DatabricksRunNowOperator,
    DatabricksSQLStatementsOperator,
)
from airflow.providers.databricks.operators.databricks_sql import (
    DatabricksCopyIntoOperator,
    DatabricksSqlOperator,
)
from airflow.providers.google.cloud.hooks.bigquery import BigQueryHook
from airflow.providers.google.cloud.operators.bigquery import BigQueryInsertJobOperator
from airflow.providers.google.cloud.transfers.bigquery_to_bigquery import BigQueryToBigQueryOperator
from airflow.providers.google.cloud.transfers.bigquery_to_gcs import BigQueryToGCSOperator
from airflow.providers.google.cloud.transfers.bigquery_to_postgres import BigQueryToPostgresOperator
from airflow.providers.google.cloud.transfers.gcs_to_bigquery import GCSToBigQueryOperator
from airflow.providers.google.cloud.transfers.gcs_to_gcs import GCSToGCSOperator
from airflow.providers.google.cloud.transfers.postgres_to_gcs import PostgresToGCSOperator
from airflow.providers.google.cloud.transfers.s3_to_gcs import S3ToGCSOperator
from airflow.providers.snowflake.operators.snowflake import SnowflakeCheckOperator, SnowflakeSqlApiOperator
from airflow.providers.snowflake.transfers.copy_into_snowflake import CopyFromExternalStageToSnowflakeOperator
from airflow.sdk import DAG, BaseOperator, task
from cosmos import DbtRunLocalOperator, ProfileConfig

SELECT = "SELECT email FROM raw.people"
CLUSTER = {"cluster_identifier": "sales", "database": "dev"}
SHOP = Path(__file__).with_name("shop")


def table(dataset, name):
    return {"projectId": "acme", "datasetId": dataset, "tableId": name}


def bigquery(name, kind, deferrable=False, **job):
    BigQueryInsertJobOperator(task_id=name, configuration={kind: job}, deferrable=deferrable, location="EU")


def insert(name):
    return f"INSERT INTO mart.{name} (email) {SELECT}"


def to_redshift(name, **options):
    S3ToRedshiftOperator(
        task_id=name, schema="mart", table=name, s3_bucket="example-lake", s3_key="in/people.csv", **options
    )


class SendingOperator(BaseOperator):
    """As some of the providers' do, it sends an event of its own when it is asked for its lineage."""

    def execute(self, context):
        pass

    def get_openlineage_facets_on_complete(self, task_instance):
        from airflow.providers.openlineage.extractors import OperatorLineage
        from airflow.providers.openlineage.plugins.listener import get_openlineage_listener
        from openlineage.client.event_v2 import Dataset, Job, Run, RunEvent, RunState

        run = Run("0190a000-0000-7000-8000-000000000001")
        child = RunEvent(
            eventType=RunState.COMPLETE, eventTime="2026-01-01T00:00:00Z", run=run, job=Job("a", "child")
        )
        get_openlineage_listener().adapter.emit(child)
        return OperatorLineage(
            outputs=[Dataset("bigquery", "acme._5f3a.anon77"), Dataset("sftp://files", "sent")]
        )


with DAG("clouds", default_args={"do_xcom_push": False}):
    bigquery(
        "bq_query",
        "query",
        query=SELECT,
        destinationTable=table("mart", "bq_query"),
        writeDisposition="WRITE_TRUNCATE",
    )
    bigquery("bq_select", "query", query=SELECT)
    bigquery(
        "bq_slow",
        "query",
        True,
        query="INSERT INTO bq_slow (email) SELECT email FROM people",
        defaultDataset={"projectId": "acme", "datasetId": "raw"},
    )
    bigquery(
        "bq_load",
        "load",
        sourceUris=["gs://example-lake/people.csv"],
        destinationTable=table("mart", "bq_load"),
    )
    bigquery("bq_copy", "copy", sourceTable=table("raw", "people"), destinationTable=table("mart", "bq_copy"))
    bigquery(
        "bq_extract",
        "extract",
        sourceTable=table("raw", "people"),
        destinationUris=["gs://example-lake/bq_extract.csv"],
    )
    BigQueryToBigQueryOperator(
        task_id="bq_to_bq",
        source_project_dataset_tables="raw.people",
        destination_project_dataset_table="mart.bq_to_bq",
    )
    BigQueryToGCSOperator(
        task_id="bq_to_gcs",
        source_project_dataset_table="raw.people",
        destination_cloud_storage_uris=["gs://example-lake/bq_to_gcs.csv"],
    )
    GCSToBigQueryOperator(
        task_id="gcs_to_bq",
        bucket="example-lake",
        source_objects=["people.csv"],
        destination_project_dataset_table="mart.gcs_to_bq",
    )
    GCSToBigQueryOperator(
        task_id="gcs_slow",
        bucket="example-lake",
        source_objects="people.csv",
        destination_project_dataset_table="mart.gcs_slow",
        schema_object="schema.json",
        deferrable=True,
    )
    GCSToBigQueryOperator(
        task_id="gcs_external",
        bucket="example-lake",
        source_objects=["people.csv"],
        destination_project_dataset_table="mart.gcs_external",
        external_table=True,
    )
    BigQueryToPostgresOperator(
        task_id="bq_to_sql",
        postgres_conn_id="shop",
        dataset_table="raw.people",
        target_table_name="mart.bq_to_sql",
        selected_fields=["email"],
    )

    @task
    def bq_client():
        BigQueryHook(use_legacy_sql=False).get_client("acme").query(
            insert("bq_client"), job_id="own"
        ).result()

    bq_client()

    for name in ("athena", "athena_slow"):
        AthenaOperator(
            task_id=name,
            query=f"INSERT INTO mart.{name} (email) SELECT email FROM people",
            database="raw",
            output_location="s3://example-results",
            sleep_time=0,
            deferrable="slow" in name,
        )
    for name in ("redshift_data", "redshift_slow"):
        RedshiftDataOperator(
            task_id=name, sql=insert(name), poll_interval=1, deferrable="slow" in name, **CLUSTER
        )
    SQLExecuteQueryOperator(task_id="redshift_sql", conn_id="redshift_default", sql=insert("redshift_sql"))
    to_redshift("s3_to_redshift", method="REPLACE")
    to_redshift("s3_upsert", method="UPSERT", upsert_keys=["email"])
    to_redshift("s3_by_api", redshift_conn_id="aws_default", redshift_data_api_kwargs=CLUSTER)
    RedshiftToS3Operator(
        task_id="redshift_to_s3", select_query=SELECT, s3_bucket="example-lake", s3_key="redshift_to_s3"
    )
    RedshiftToS3Operator(
        task_id="redshift_table",
        schema="raw",
        table="people",
        s3_bucket="example-lake",
        s3_key="redshift_table",
        table_as_file_name=False,
        redshift_conn_id="aws_default",
        redshift_data_api_kwargs=CLUSTER,
    )

    SnowflakeCheckOperator(task_id="snowflake_check", sql=SELECT)
    SQLExecuteQueryOperator(task_id="snowflake_sql", conn_id="snowflake_default", sql=insert("snowflake_sql"))
    SnowflakeSqlApiOperator(
        task_id="snowflake_api", sql=insert("snowflake_api"), statement_count=1, poll_interval=0
    )
    CopyFromExternalStageToSnowflakeOperator(
        task_id="snowflake_copy",
        schema="mart",
        table="snowflake_copy",
        stage="lake",
        file_format="(type = csv)",
    )
    DatabricksSqlOperator(
        task_id="databricks_sql", sql=insert("databricks_sql"), catalog="main", http_path="/sql"
    )
    DatabricksSQLStatementsOperator(
        task_id="databricks_api", statement=insert("databricks_api"), catalog="main", warehouse_id="w"
    )
    DatabricksSqlOperator(
        task_id="databricks_out",
        sql=SELECT,
        catalog="main",
        http_path="/sql",
        output_path="gs://example-lake/databricks_out.csv",
    )
    DatabricksSQLStatementsOperator(
        task_id="databricks_slow",
        statement=insert("databricks_slow"),
        catalog="main",
        warehouse_id="w",
        deferrable=True,
    )
    DatabricksRunNowOperator(task_id="databricks_job", job_id=1, wait_for_termination=False)
    DatabricksCopyIntoOperator(
        task_id="databricks_copy",
        table_name="main.mart.databricks_copy",
        file_location="s3://example-lake/in/people.csv",
        file_format="CSV",
        http_path="/sql",
    )

    SqlToS3Operator(
        task_id="sql_to_s3",
        sql_conn_id="shop",
        query=SELECT,
        s3_bucket="example-lake",
        s3_key="sql_to_s3.csv",
    )
    PostgresToGCSOperator(
        task_id="sql_to_gcs",
        postgres_conn_id="shop",
        sql="SELECT email, upper(email) AS hidden FROM raw.people;",
        exclude_columns={"hidden"},
        bucket="example-lake",
        filename="sql_to_gcs.json",
        schema_filename="schema.json",
    )
    S3ToSqlOperator(
        task_id="s3_to_sql",
        sql_conn_id="shop",
        s3_bucket="example-lake",
        s3_key="in/people.csv",
        table="mart.s3_to_sql",
        column_list=["email"],
        parser=lambda file: csv.reader(Path(file).read_text().splitlines()),
    )
    GenericTransfer(
        task_id="generic",
        source_conn_id="shop",
        destination_conn_id="redshift_default",
        sql=SELECT,
        destination_table="mart.generic",
        insert_args={"target_fields": ["address"]},
    )
    S3CopyObjectOperator(
        task_id="s3_to_s3",
        source_bucket_key="s3://example-lake/in/people.csv",
        dest_bucket_key="s3://example-lake/s3_to_s3.csv",
    )
    S3ToGCSOperator(
        task_id="s3_to_gcs",
        bucket="example-lake",
        prefix="in/",
        dest_gcs="gs://example-lake/s3/",
        replace=True,
    )
    GCSToS3Operator(
        task_id="gcs_to_s3", gcs_bucket="example-lake", dest_s3_key="s3://example-lake/gcs", replace=True
    )
    GCSToGCSOperator(
        task_id="gcs_to_gcs",
        source_bucket="example-lake",
        source_object="*.csv",
        destination_bucket="example-copy",
    )
    SendingOperator(task_id="sending")

    DbtRunLocalOperator(
        task_id="cosmos",
        project_dir=str(SHOP),
        profile_config=ProfileConfig("shop", "main", profiles_yml_filepath=SHOP / "profiles.yml"),
        dbt_executable_path=str(Path(sys.executable).with_name("dbt")),
        env={"SHOP_FILE": os.environ["SHOP_FILE"], "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"},
        install_deps=False,
    )
