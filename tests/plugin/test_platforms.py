from dataclasses import astuple

import pytest

from headwater.model.dataset import Dataset
from headwater.model.naming.resolver import Naming
from headwater.platforms import describe, describe_url

REDSHIFT = "sales.abc123.eu-west-1.redshift.amazonaws.com"
FABRIC = "datawarehouse.fabric.microsoft.com"
CLUSTER = ("redshift://sales.eu-west-1:5439", "dev", "public", "redshift")
MSSQL = ("mssql://db:1433", "shop", "dbo", "tsql")


@pytest.mark.parametrize(
    ("conn_type", "fields", "expected"),
    [
        ("postgres", {"host": "DB", "schema": "shop"}, ("postgres://db:5432", "shop", "public", "postgres")),
        (
            "postgres",
            {"host": "db", "login": "ann", "options": "-c search_path=core,public"},
            ("postgres://db:5432", "ann", "core", "postgres"),
        ),
        (
            "postgres",
            {"host": "/run/postgresql", "schema": "shop"},
            ("postgres://main", "shop", "public", "postgres"),
        ),
        (
            "redshift",
            {"host": REDSHIFT, "schema": "dev"},
            ("redshift://sales.eu-west-1:5439", "dev", "public", "redshift"),
        ),
        ("mysql", {"host": "db", "port": 3307, "schema": "shop"}, ("mysql://db:3307", None, "shop", "mysql")),
        ("mssql", {"host": "db", "schema": "shop"}, ("mssql://db:1433", "shop", "dbo", "tsql")),
        (
            "oracle",
            {"host": "db", "login": "ann", "service_name": "XE"},
            ("oracle://db:1521", "XE", "ANN", "oracle"),
        ),
        (
            "trino",
            {"host": "db", "catalog": "lake", "schema": "raw"},
            ("trino://db:8080", "lake", "raw", "trino"),
        ),
        (
            "snowflake",
            {"account": "org-acct", "database": "D", "schema": "S"},
            ("snowflake://org-acct", "D", "S", "snowflake"),
        ),
        (
            "snowflake",
            {"account": "xy123", "region": "eu-west-1"},
            ("snowflake://xy123.eu-west-1.aws", None, None, "snowflake"),
        ),
        (
            "snowflake",
            {"extra__snowflake__account": "xy123"},
            ("snowflake://xy123.us-west-1.aws", None, None, "snowflake"),
        ),
        ("gcpbigquery", {"project": "acme"}, ("bigquery", "acme", None, "bigquery")),
        (
            "athena",
            {"region_name": "eu-west-1"},
            ("awsathena://athena.eu-west-1.amazonaws.com", "AwsDataCatalog", "default", "athena"),
        ),
        (
            "databricks",
            {"host": "https://dbc.example.com/"},
            ("databricks://dbc.example.com", None, "default", "databricks"),
        ),
        ("sqlite", {"host": "/data/shop.db"}, ("sqlite://main", None, None, "sqlite")),
        (
            "jdbc",
            {"host": "jdbc:db2://db:50000/shop:password=hunter2;"},
            ("db2://db:50000", "shop", None, None),
        ),
        ("jdbc", {"host": "jdbc:h2:mem:shop;password=hunter2"}, ("jdbc://main", None, None, None)),
        (
            "jdbc",
            {"host": "jdbc:postgresql://db/shop?password=x&currentSchema=core"},
            ("postgres://db:5432", "shop", "core", "postgres"),
        ),
        ("jdbc", {"host": "jdbc:sqlserver://db:1433;databaseName=shop;password=x"}, MSSQL),
        (
            "jdbc",
            {"host": "jdbc:oracle:thin:ann/x@//db:1521/XE", "login": "ann"},
            ("oracle://db:1521", "XE", "ANN", "oracle"),
        ),
        ("jdbc", {"host": "jdbc:oracle:thin:@db:1521:XE"}, ("oracle://db:1521", "XE", None, "oracle")),
        (
            "jdbc",
            {"host": "jdbc:snowflake://org-acct.snowflakecomputing.com/?db=D&schema=S"},
            ("snowflake://org-acct", "D", "S", "snowflake"),
        ),
        ("jdbc", {"host": "jdbc:trino://db:8080/lake/raw"}, ("trino://db:8080", "lake", "raw", "trino")),
        ("jdbc", {"host": f"jdbc:redshift:iam://{REDSHIFT}:5439/dev"}, CLUSTER),
        ("postgres", {"host": REDSHIFT, "schema": "dev"}, CLUSTER),
        ("redshift", {"cluster_identifier": "sales", "region": "eu-west-1", "schema": "dev"}, CLUSTER),
        ("aws", {"workgroup_name": "sales", "region_name": "eu-west-1", "database": "dev"}, CLUSTER),
        ("aws", {"region_name": "eu-west-1"}, ("aws://main", None, None, None)),
        ("odbc", {"host": "db", "schema": "shop", "Driver": "ODBC Driver 18 for SQL Server"}, MSSQL),
        ("odbc", {"host": "tcp:db,1433", "schema": "shop"}, MSSQL),
        (
            "odbc",
            {"host": "db", "schema": "shop", "driver": "PostgreSQL Unicode"},
            ("postgres://db:5432", "shop", "public", "postgres"),
        ),
        ("odbc", {"dsn": "legacy"}, ("odbc://main", None, None, None)),
        ("azure_synapse", {"host": "db", "schema": "shop"}, MSSQL),
        (
            "odbc",
            {"host": f"ABC.z8b.{FABRIC},1433", "schema": "shop"},
            (f"fabric-warehouse://abc.{FABRIC}", "shop", "dbo", "fabric"),
        ),
        (
            "snowflake",
            {"account": "xy123.west-europe.privatelink"},
            ("snowflake://xy123.west-europe.azure", None, None, "snowflake"),
        ),
    ],
)
def test_a_connection_is_named_as_openlineage_names_it(conn_type, fields, expected):
    assert astuple(describe("main", conn_type, fields))[1:] == expected


@pytest.mark.parametrize(
    ("url", "name", "key"),
    [
        ("bigquery://acme", "raw.t", "bigquery/acme.raw.t"),
        ("bigquery://acme/raw", "t", "bigquery/acme.raw.t"),
        (
            "mssql+pyodbc:///?odbc_connect=Server%3Dtcp:db,1433%3BDatabase%3Dshop",
            "t",
            "mssql://db/shop.dbo.t",
        ),
        (
            "awsathena+rest://@athena.eu-west-1.amazonaws.com:443/raw",
            "t",
            "awsathena://athena.eu-west-1.amazonaws.com/raw.t",
        ),
    ],
)
def test_a_url_leads_to_the_table_that_other_tools_name(url, name, key):
    place, naming = describe_url(url), Naming()
    found = naming.resolve(Dataset(place.namespace, place.qualify(name)))
    assert found.identity == naming.resolve(Dataset.from_key(key)).identity


def test_azures_spellings_of_a_blob_are_one_dataset():
    spellings = (
        "wasbs://in@shop.blob.core.windows.net/a",
        "wasb://in@shop/a",
        "azure://shop.blob.core.windows.net/in/a",
    )
    assert len({Naming().resolve(Dataset.from_uri(each)).identity for each in spellings}) == 1
