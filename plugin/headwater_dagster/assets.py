"""What Dagster's definitions say of an asset, as OpenLineage's datasets and facets."""

import os
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise
from typing import Any

from dagster import AssetCheckSpec, AssetKey, AssetSpec

from headwater.emit import describing_facets
from headwater.emit.facets import Facets, facet
from headwater.model.dataset import ASSET_NAMESPACE, Dataset
from headwater_dagster import internals

_DEVELOPMENT = ("DAGSTER_IS_DEV_CLI", "DAGSTER_CLOUD_IS_BRANCH_DEPLOYMENT")
_SCHEMAS: dict[str, Callable[[Any], Iterable[tuple[Any, Any]]]] = {
    "pandas.DataFrame": lambda frame: frame.dtypes.items(),
    "polars.DataFrame": lambda frame: frame.schema.items(),
    "pyarrow.Table": lambda table: zip(table.schema.names, table.schema.types, strict=True),
    "pyspark.DataFrame": lambda frame: frame.dtypes,
}
_TICKS = 60  # of a cron schedule, which is enough to meet its weekends and its long months


def dataset_of(key: AssetKey) -> Dataset:
    return Dataset(ASSET_NAMESPACE, "/".join(key.path))


def is_in_development() -> bool:
    """Whether this is `dagster dev`, or a branch deployment of Dagster+."""
    return any(os.environ.get(name) == "1" for name in _DEVELOPMENT)


def link_to(key: AssetKey) -> Facets:
    """For the table or the file that holds an asset, so that the two are one node; or for the asset."""
    return facet("symlinks", identifiers=[{**dataset_of(key)._asdict(), "type": "ASSET"}])


def described(spec: AssetSpec, checks: Iterable[AssetCheckSpec] = ()) -> Facets:
    columns = getattr(_value(spec.metadata.get("dagster/column_schema")), "columns", ())
    return describing_facets(
        owner=next(iter(spec.owners), None),
        description=(spec.description or "").partition("#### Raw SQL:")[0].strip(),  # dagster-dbt adds that
        tags=_tags(spec.tags),
        column_tags={column.name: _tags(column.tags) for column in columns},
        freshness_sla_seconds=min(_allowed_ages(spec, checks), default=None),
    )


def is_frame(value: Any) -> bool:
    return _kind_of(value) in (*_SCHEMAS, "polars.LazyFrame")


def columns_of(value: Any) -> dict[str, str]:
    """The names and types of the columns of a frame that knows them without reading anything. Else none."""
    columns = list(_SCHEMAS[_kind_of(value)](value)) if _kind_of(value) in _SCHEMAS else []
    is_named = all(isinstance(name, str) and name.strip() for name, _ in columns)
    return {name: str(kind) for name, kind in columns} if is_named else {}


def stated_table(spec: AssetSpec) -> str | None:
    """The table that the asset's author says it is."""
    name = _value(spec.metadata.get("dagster/table_name"))
    return name if isinstance(name, str) else None


def _kind_of(value: Any) -> str:
    return f"{type(value).__module__.partition('.')[0]}.{type(value).__name__}"


def _value(metadata: Any) -> Any:
    return getattr(metadata, "value", metadata)


def _tags(tags: Any) -> list[str]:
    own = {key: value for key, value in tags.items() if not key.startswith("dagster/")}
    return [key if value in ("", "true") else f"{key}:{value}" for key, value in own.items()]


def _allowed_ages(spec: AssetSpec, checks: Iterable[AssetCheckSpec]) -> Iterable[timedelta]:
    """By its freshness policy of either kind, and by its freshness checks."""
    policy: Any = spec.freshness_policy
    if hasattr(policy, "fail_window"):
        yield policy.fail_window.to_timedelta()
    elif hasattr(policy, "deadline_cron"):
        yield policy.lower_bound_delta + _longest_gap(policy.deadline_cron)
    if legacy := getattr(spec, "legacy_freshness_policy", None):
        yield timedelta(minutes=legacy.maximum_lag_minutes) + _longest_gap(legacy.cron_schedule)
    for check in checks:
        given = _value(check.metadata.get("dagster/freshness_params")) or {}
        if seconds := given.get("lower_bound_delta_seconds"):
            yield timedelta(seconds=seconds) + _longest_gap(given.get("deadline_cron"))


def _longest_gap(cron: str | None) -> timedelta:
    """An asset that met one deadline is in time until the next."""
    ticks = islice(internals.ticks(cron, datetime(2024, 1, 1, tzinfo=UTC)), _TICKS) if cron else ()
    return max((later - earlier for earlier, later in pairwise(ticks)), default=timedelta())
