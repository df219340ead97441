"""The operators that Headwater reads for itself, with no need of the OpenLineage provider.

They go by the names of their classes, so that none of their providers is imported.
"""

from collections.abc import Callable
from typing import Any

from headwater.emit import Executed, Observations
from headwater_airflow.capture import dbt, transfers, warehouses
from headwater_airflow.capture.sql import ConnectionLookup

# It completes, in place, what has been observed of the operator.
OperatorReader = Callable[[Any, Observations, ConnectionLookup], None]


def _unless_seen(statements: Callable[[Any], list[Executed]]) -> OperatorReader:
    def read(task: Any, found: Observations, lookup: ConnectionLookup) -> None:
        found.statements = found.statements or statements(task)

    return read


def _by_its_sql(task: Any, found: Observations, lookup: ConnectionLookup) -> None:
    """The statements that it sends say all."""


READERS: dict[str, OperatorReader | None] = {
    "AbstractDbtLocalBase": dbt.of_cosmos,
    "AthenaOperator": _unless_seen(warehouses.of_athena_operator),
    "BaseSQLToGCSOperator": transfers.to_gcs,
    "BigQueryInsertJobOperator": _unless_seen(warehouses.of_bigquery_operator),
    "BigQueryToBigQueryOperator": _by_its_sql,
    "BigQueryToGCSOperator": _by_its_sql,
    "BigQueryToSqlBaseOperator": transfers.from_bigquery,
    "CopyFromExternalStageToSnowflakeOperator": transfers.from_stage,
    "DatabricksCopyIntoOperator": _by_its_sql,
    "DatabricksSQLStatementsOperator": _by_its_sql,
    "DatabricksSqlOperator": transfers.from_databricks,
    "GCSToBigQueryOperator": transfers.to_bigquery,
    "GCSToGCSOperator": transfers.between_buckets,
    "GCSToS3Operator": transfers.between_buckets,
    "GenericTransfer": transfers.between_databases,
    "MongoToGCSOperator": None,  # it has no SQL, though its base class has
    "RedshiftDataOperator": _unless_seen(warehouses.of_redshift_operator),
    "RedshiftToS3Operator": _by_its_sql,
    "S3CopyObjectOperator": transfers.between_buckets,
    "S3ToGCSOperator": transfers.from_s3_to_gcs,
    "S3ToRedshiftOperator": _by_its_sql,
    "S3ToSqlOperator": transfers.from_s3,
    "SqlToS3Operator": transfers.to_s3,
}


def reader_of(task: Any) -> OperatorReader | None:
    return next((READERS[kind.__name__] for kind in type(task).__mro__ if kind.__name__ in READERS), None)
