"""The names that a step's job and run have in OpenLineage."""

import uuid
import zlib
from collections.abc import Iterator
from dataclasses import replace

import dagster
from dagster import AssetCheckKey, AssetKey, AssetsDefinition, DagsterRun, Definitions, TimeWindow

from headwater.emit import TaskRun
from headwater.model.dataset import ASSET_NAMESPACE, ASSETS_JOB
from headwater_dagster import internals
from headwater_dagster.internals import IStepContext
from headwater_dagster.settings import LineageSettings

CHECKS_JOB = "checks"
_BACKFILL_TAG = "dagster/backfill"


def assets_of(context: IStepContext) -> AssetsDefinition | None:
    return context.job.get_definition().asset_layer.get_assets_def_for_node(context.node_handle)


def code_location(run: DagsterRun, settings: LineageSettings) -> str:
    """Its name in the deployment, or else the folder of its code."""
    return internals.code_location_of(run) or str(settings.code)


def of_step(
    context: IStepContext, settings: LineageSettings, try_number: int, window: TimeWindow | None = None
) -> TaskRun:
    assets, mapping_key = assets_of(context), context.step.get_mapping_key()
    return TaskRun(
        orchestrator="Dagster",
        version=dagster.__version__,
        namespace=ASSET_NAMESPACE,
        dag_id=ASSETS_JOB if assets else context.job_name,
        task_id=str(context.node_handle),
        run_id=str(uuid.uuid5(uuid.NAMESPACE_URL, f"{context.run_id}/{context.step.key}/{try_number}")),
        dag_run_id=context.run_id,
        code_location=code_location(context.dagster_run, settings),
        try_number=try_number,
        map_index=-1 if mapping_key is None else zlib.crc32(mapping_key.encode()) >> 1,
        interval_start=window.start if window else None,
        interval_end=window.end if window else None,
        # Like a backfill, a run of only some of an op's assets says nothing of the others' edges.
        backfill=context.has_tag(_BACKFILL_TAG) or bool(assets and assets.is_subset),
    )


def of_check(run: TaskRun, key: AssetCheckKey) -> TaskRun:
    return replace(_part(run, _check_id(key)), dag_id=CHECKS_JOB, task_id=_check_id(key))


def of_asset(run: TaskRun, key: AssetKey) -> TaskRun:
    """A run of its own for one of the assets that a step materializes, such as a dbt model."""
    return replace(_part(run, _asset_id(key)), task_id=f"{run.task_id}.{_asset_id(key)}")


def task_ids(definitions: Definitions) -> Iterator[tuple[str, str]]:
    """The job and the name of each run that these definitions can give."""
    for job in definitions.resolve_all_job_defs():
        for handle in job.graph.iterate_node_handles():
            assets = job.asset_layer.get_assets_def_for_node(handle)
            yield ASSETS_JOB if assets else job.name, str(handle)
            if assets:
                yield from ((ASSETS_JOB, f"{handle}.{_asset_id(key)}") for key in assets.keys)
                yield from ((CHECKS_JOB, _check_id(key)) for key in assets.check_keys)


def _part(run: TaskRun, name: str) -> TaskRun:
    return replace(run, run_id=str(uuid.uuid5(uuid.UUID(run.run_id), name)), backfill=False)


def _asset_id(key: AssetKey) -> str:
    return "__".join(key.path)


def _check_id(key: AssetCheckKey) -> str:
    return f"{_asset_id(key.asset_key)}.{key.name}"
