"""The nightly rebuild, as a job of Dagster's."""

from typing import TYPE_CHECKING

from dagster import DefaultScheduleStatus, Definitions, OpExecutionContext, ScheduleDefinition, job, op

import headwater
from headwater.emit.events import dataset_event
from headwater.model.dataset import ASSET_NAMESPACE
from headwater.model.runs import FACET
from headwater_dagster.settings import LineageSettings

if TYPE_CHECKING:
    from headwater import Store


def rebuild_schedule(cron: str, settings: LineageSettings, definitions: Definitions) -> ScheduleDefinition:
    @op(name="headwater_build")
    def build(context: OpExecutionContext) -> None:
        """Read the code and the sources of headwater.toml into the lineage graph, and send the alerts."""
        from headwater.sources.selection import with_python_in

        store = headwater.open(settings.store, settings.config)
        if settings.code:
            store.project = with_python_in(settings.code, store.project)
        _add_slas(store, definitions)
        report = store.build()
        _expire_deleted(store, definitions, context, settings)
        context.add_output_metadata({"version": report.version, **report.totals})
        store.send_alerts()
        store.compact()

    @job(name="headwater_rebuild")
    def rebuild() -> None:
        build()

    return ScheduleDefinition(job=rebuild, cron_schedule=cron, default_status=DefaultScheduleStatus.RUNNING)


def _add_slas(store: "Store", definitions: Definitions) -> None:
    """An asset that is never materialized must turn stale too."""
    from headwater_dagster import assets

    described = {spec.key: assets.described(spec) for spec in definitions.resolve_all_asset_specs()}
    store.add_events(
        dataset_event(assets.dataset_of(key), facets) for key, facets in described.items() if FACET in facets
    )


def _expire_deleted(
    store: "Store", definitions: Definitions, context: OpExecutionContext, settings: LineageSettings
) -> None:
    """Other code locations may share the store, so only what has run in this one can be missed."""
    from headwater_dagster import runs

    here, defined = runs.code_location(context.run, settings), set(runs.task_ids(definitions))
    tasks = {
        (each.dag_id, each.task_id): each.attributes.get("code_location")
        for each in store.view().graph.processes.all()
        if each.key.startswith(f"{ASSET_NAMESPACE}/") and each.dag_id and each.task_id and not each.expired
    }
    if deleted := {task for task, location in tasks.items() if location == here} - defined:
        live = (tasks.keys() - deleted) | defined
        store.build(inbox_only=True, live_tasks=live, task_namespace=ASSET_NAMESPACE)
