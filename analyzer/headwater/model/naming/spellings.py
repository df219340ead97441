"""The rules by which two spellings are one dataset, whatever a store knows."""

import re
from functools import lru_cache

from headwater.model.dataset import DEFAULT_NAMESPACE, FILE_SYSTEMS, PARAMETERS, Dataset, split_uri
from headwater.model.naming import namespaces
from headwater.model.naming.paths import EVERYTHING, fold_partitions

_IGNORE_CASE = {"awsathena", "databricks", "duckdb", "hive", "mssql", "presto", "redshift", "spark", "sqlite"}
_IGNORE_CASE |= {"db2", "fabric-warehouse", "teradata", "trino", "unitycatalog"}
_FOLD_CASE = {"postgres": str.lower, "snowflake": str.upper, "oracle": str.upper}
_DATABASES = {*_IGNORE_CASE, *_FOLD_CASE, "bigquery", "clickhouse", "mysql"}
_QUOTED = re.compile(r'(?<![^.])(?:"([^"]+)"|`([^`]+)`|\[([^][]+)\])(?![^.])')
_OLD_BIGQUERY = re.compile(r"^([\w-]+):(?=\w+\.[^.]+$)")  # project:dataset.table


def clean(dataset: Dataset) -> tuple[Dataset, str | None]:
    """The dataset as it is shown, without credentials or partition, and that partition.

    Letter case, ports and leading slashes stay as they were spelled; `identity` sees through those.
    """
    namespace, prefix = split_uri(dataset.namespace)
    name = dataset.name
    if "://" in name:  # some producers put the whole URI in the name
        namespace, name = Dataset.from_uri(name, namespace)
    elif prefix.strip("/") and not name.startswith(prefix.strip("/") + "."):
        name = f"{prefix.rstrip('/')}/{name.lstrip('/')}"
    if namespace.startswith("azure://") and namespace.endswith(
        ".blob.core.windows.net"
    ):  # as Snowflake has it
        container, _, name = name.lstrip("/").partition("/")
        namespace = f"wasbs://{container}@{namespace.removeprefix('azure://')}"
    platform = namespace.partition(":")[0]
    if platform in _DATABASES:
        name, partition = _table_name(name, platform)
        return Dataset(namespace, name), partition
    if platform in FILE_SYSTEMS:
        name, partition, _ = fold_partitions(_bare_path(name))
        return Dataset(namespace, name or "/"), partition
    return Dataset(namespace, name), None


def files_read(dataset: Dataset) -> str:
    """The glob for what a reader of this spelling takes of the files beneath the clean dataset."""
    is_path = Dataset(*split_uri(dataset.namespace)).is_path or Dataset.from_uri(dataset.name).is_path
    return fold_partitions(_bare_path(dataset.name)).files if is_path else EVERYTHING


def _bare_path(path: str) -> str:
    return PARAMETERS.sub("", path).rstrip("/")


def _table_name(name: str, platform: str) -> tuple[str, str | None]:
    """Dotted and without quotes, as the analyzer gives it; and the partition of a BigQuery decorator."""
    if not name.startswith("@"):
        name = _QUOTED.sub(r"\1\2\3", name.strip("/").replace("/", "."))
    if platform == "bigquery":
        name, _, partition = _OLD_BIGQUERY.sub(r"\1.", name).partition("$")
        return name, partition or None
    return name.removeprefix("main.") if platform in ("sqlite", "duckdb") else name, None


@lru_cache(maxsize=4096)
def namespace_identity(namespace: str) -> str:
    scheme, is_uri, authority = split_uri(namespace)[0].partition("://")
    return namespaces.identity(scheme, authority) if is_uri else scheme


def folds_case(namespace: str) -> bool:
    """Whether a name that is all in one case means the same there as in the other."""
    return Dataset.from_key(namespace).platform in _FOLD_CASE


def column_name(spelled: str) -> str:
    """Without the quotes with which some producers send it."""
    found = _QUOTED.fullmatch(spelled)
    return found[found.lastindex or 0] if found else spelled


def identity(dataset: Dataset) -> str:
    """Equal for all spellings of a clean dataset.

    Where quotes can make two tables of one word, a name in mixed case must have been quoted, and is kept.
    """
    platform, name = dataset.platform, dataset.name
    if platform in _IGNORE_CASE:
        name = name.lower()
    elif fold := _FOLD_CASE.get(platform):
        name = ".".join(fold(part) if part.islower() or part.isupper() else part for part in name.split("."))
    elif platform in FILE_SYSTEMS and dataset.namespace != "file":
        name = name.lstrip("/")
    schema, _, table = name.partition(".")
    usual = ("public", "dbo") if platform == DEFAULT_NAMESPACE else (namespaces.usual_schema(platform),)
    if (schema in usual and table and "." not in table) or (platform, schema) == (
        "awsathena",
        "awsdatacatalog",
    ):
        name = table  # where a name leads when it does not say
    return f"{namespace_identity(dataset.namespace)}/{name}"
