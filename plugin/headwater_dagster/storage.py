"""Which table or file holds an asset or an op's output."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from dagster import AssetSpec, DagsterInstance, InputContext, OutputContext

from headwater.model.dataset import Dataset
from headwater.model.naming.resolver import Connection
from headwater.platforms import describe, describe_file, describe_url, is_in_memory
from headwater_dagster import assets, internals


def managed_table(manager: object, context: InputContext | OutputContext) -> Dataset | None:
    """The table of one of Dagster's IO managers for databases, whether or not its driver can be watched."""
    if not (table := internals.table_slice(manager, context)):
        return None
    platform, settings = internals.database_platform(manager), context.resource_config or {}
    if platform == "duckdb":
        connection = describe_file(platform, table.database or "")
    else:
        connection = describe("", platform, settings)
    database = connection.database if platform == "duckdb" else table.database
    return Dataset(connection.namespace, ".".join(filter(None, (database, table.schema, table.table))))


def managed_datasets(used: Iterable[Dataset], context: InputContext | OutputContext) -> list[Dataset]:
    """What any other IO manager was seen to use. The files of an asset's partitions are one folder."""
    is_partitioned = context.has_asset_key and context.has_asset_partitions
    found = []
    for each in used:
        # A library may give one file in both spellings.
        name = os.path.abspath(each.name) if each.namespace == "file" else each.name
        if each.is_path and is_partitioned:
            above, own, _ = f"/{name}".rpartition(f"/{context.asset_key.path[-1]}/")
            name = (above + own)[1:-1] if own else name
        found.append(each._replace(name=name))
    return list(dict.fromkeys(found))


def named_like(spec: AssetSpec, datasets: Collection[Dataset]) -> Dataset | None:
    """Of the tables that an op's own SQL uses, the only one that has the asset's stated or own name."""
    ending = f".{assets.stated_table(spec) or spec.key.path[-1]}".lower()
    fitting = [each for each in datasets if not each.is_path and f".{each.name}".lower().endswith(ending)]
    return fitting[0] if len(fitting) == 1 else None


class OwnDatabases:
    """Tells the databases in which Dagster keeps its runs, events and schedules."""

    def __init__(self, instance: DagsterInstance) -> None:
        self._folders, urls = internals.own_databases(instance)
        self._servers = {(each.namespace, each.database) for each in map(describe_url, urls)}

    def __call__(self, connection: Connection, path: str | None) -> bool:
        if path is not None and connection.dialect == "sqlite":
            is_own_file = any(Path(path).resolve().is_relative_to(each.resolve()) for each in self._folders)
            return is_own_file or (is_in_memory(path) and "cache=shared" in path)
        return (connection.namespace, connection.database) in self._servers
