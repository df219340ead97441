"""Operators that keep the graph up to date and watch freshness. The DAGs in `dags/` are made of them."""

from collections.abc import Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from airflow.sdk import Asset as AirflowAsset
from airflow.sdk import BaseOperator, BaseSensorOperator, Context

from headwater.model.errors import AmbiguousNameError, NotFoundError
from headwater_airflow import connections, deployment, live_tasks, own_operators, settings
from headwater_airflow.assets import dataset_of
from headwater_airflow.internals import AirflowFailException

if TYPE_CHECKING:
    from headwater import Store
    from headwater.build.report import BuildReport

_PROBLEMS_SHOWN = 50


class _MaintenanceOperator(BaseOperator):
    custom_operator_name = own_operators.MAINTENANCE
    ui_color = "#d9eef7"

    def _send_alerts(self, store: "Store") -> None:
        for each in store.send_alerts():
            if each.error:
                self.log.warning("The alert for %s will be sent again: %s", each.subject, each.error)

    def _summarize(self, report: "BuildReport") -> dict[str, Any]:
        """Log what a build did, and give the part of it that is worth an XCom."""
        outcome = "Committed version %d: %s" if report.committed else "Nothing is new since version %d: %s"
        self.log.info(
            outcome, report.version, ", ".join(f"{n:,} {what}" for what, n in report.totals.items())
        )
        for problem in report.problems[:_PROBLEMS_SHOWN]:
            place = ":".join(str(part) for part in (problem.file or problem.process, problem.line) if part)
            self.log.warning("%s: %s %s", place, problem.message, problem.remedy)
        if len(report.problems) > _PROBLEMS_SHOWN:
            self.log.warning("`headwater doctor` lists all %d problems.", len(report.problems))
        return {
            "version": report.version,
            "committed": report.committed,
            "from_shards": report.from_shards,
            **report.totals,
        }


class InboxBuildOperator(_MaintenanceOperator):
    """Commit the events that wait in the inbox. It reads no source, so it is quick."""

    def execute(self, context: Context) -> dict[str, Any]:
        return self._summarize(_open_store(self).build(inbox_only=True))


class RebuildOperator(_MaintenanceOperator):
    """Build from the inbox, the DAGs folder and the sources of `headwater.toml`; expire lost tasks; compact.

    `shards` is the output of a `PlanShardsOperator`. With `strict`, a problem fails the task once committed.
    """

    custom_operator_name = own_operators.REBUILD
    template_fields = ("shards",)

    def __init__(self, *, shards: Any = None, strict: bool = False, **options: Any) -> None:
        super().__init__(**options)
        self.shards = shards
        self.strict = strict

    def execute(self, context: Context) -> dict[str, Any]:
        dag_run, store = context["dag_run"], _open_for_rebuild(self)
        listed = live_tasks.read(since=dag_run.start_date or dag_run.run_after)
        if listed is None:
            self.log.warning(
                "The scheduler has not listed Airflow's tasks for this run, so none will expire."
            )
        report = store.build(
            live_tasks=listed,
            task_namespace=settings.job_namespace(),
            shards=self.shards[0]["plan"] if self.shards else None,
            **_source_connections(store),
        )
        summary = self._summarize(report)
        self._send_alerts(store)
        self.log.info("Compacted: deleted %d files that no version needs.", store.compact().files)
        if self.strict and report.problems:
            raise AirflowFailException(f"The build has {len(report.problems)} problems.")
        return summary


class PlanShardsOperator(_MaintenanceOperator):
    """Split a rebuild's analysis. It returns the arguments of one `AnalyzeShardOperator` for each shard."""

    def __init__(self, *, count: int, **options: Any) -> None:
        super().__init__(**options)
        self.count = count

    def execute(self, context: Context) -> list[dict[str, Any]]:
        store = _open_for_rebuild(self)
        plan = store.plan_shards(
            self.count, task_namespace=settings.job_namespace(), **_source_connections(store)
        )
        self.log.info("%d processes to analyze, in %d shards.", plan.processes, plan.shards)
        return [{"plan": plan.id, "index": index} for index in range(plan.shards)]


class AnalyzeShardOperator(_MaintenanceOperator):
    """Analyze one shard. Its worker needs the store, and none of the sources."""

    def __init__(self, *, plan: str, index: int, **options: Any) -> None:
        super().__init__(**options)
        self.plan = plan
        self.index = index

    def execute(self, context: Context) -> int:
        return _open_store(self).analyze_shard(self.plan, self.index)


def rebuild(shards: int = 0, strict: bool = False) -> RebuildOperator:
    """Add a rebuild to the current DAG: one task, or a plan, its mapped shards and one commit.

    The commit does the work of any shard that has failed, so it runs whatever became of them.
    """
    if not shards:
        return RebuildOperator(task_id="rebuild", strict=strict)
    plan = PlanShardsOperator(task_id="plan", count=shards)
    analyze = AnalyzeShardOperator.partial(task_id="analyze").expand_kwargs(plan.output)
    commit = RebuildOperator(task_id="rebuild", shards=plan.output, strict=strict, trigger_rule="all_done")
    analyze.set_downstream(commit)
    return commit


class FreshnessCheckOperator(_MaintenanceOperator):
    """Send the alerts of `headwater.toml`, and fail if any of `datasets` (by default, of all) is stale."""

    template_fields = ("datasets",)

    def __init__(
        self, *, datasets: Sequence[AirflowAsset | str] = (), fail: bool = True, **options: Any
    ) -> None:
        super().__init__(**options)
        self.datasets = [
            _key(each) for each in ([datasets] if isinstance(datasets, str | AirflowAsset) else datasets)
        ]
        self.fail = fail

    def execute(self, context: Context) -> list[str]:
        store = _open_store(self)
        stale = [each for each in store.freshness(self.datasets, explain=True) if each.status == "stale"]
        for each in stale:
            age, sla = _span(each.age_seconds), _span(each.sla_seconds)
            causes = ", ".join(cause.key for cause in each.causes if cause.key != each.key)
            upstream = f" It waits for {causes}." if causes else ""
            self.log.warning("%s is stale: %s old, with an SLA of %s.%s", each.key, age, sla, upstream)
        self._send_alerts(store)
        if stale and self.fail:
            raise AirflowFailException(f"Stale: {', '.join(each.key for each in stale)}")
        return [each.key for each in stale]


class FreshnessSensor(BaseSensorOperator):
    """Wait until a dataset is within its SLA or, if `max_age` is given, was written that recently.

    It gives up its worker between pokes, unless `mode` says otherwise.
    """

    template_fields = ("dataset",)

    def __init__(
        self, *, dataset: AirflowAsset | str, max_age: timedelta | float | None = None, **options: Any
    ) -> None:
        super().__init__(**{"mode": "reschedule", **options})
        self.dataset = _key(dataset)
        self.max_age = max_age.total_seconds() if isinstance(max_age, timedelta) else max_age

    def poke(self, context: Context) -> bool:
        try:
            (found,) = _open_store(self).freshness([self.dataset])
        except AmbiguousNameError:
            raise
        except NotFoundError as error:  # its first run may be yet to come
            self.log.info("%s", error)
            return False
        allowed = found.sla_seconds if self.max_age is None else self.max_age
        if allowed is None:
            raise AirflowFailException(
                f"{found.key} has no freshness SLA. Give it one, or give the sensor max_age."
            )
        self.log.info(
            "%s: last written %s ago, and may be %s old.", found.key, _span(found.age_seconds), _span(allowed)
        )
        return found.age_seconds is not None and found.age_seconds <= allowed


def _open_store(task: BaseOperator) -> "Store":
    """A throwaway store would be built for nothing, and would call every dataset fresh."""
    deployment.check_build(task.executor)
    return settings.open_store()


def _open_for_rebuild(task: BaseOperator) -> "Store":
    """The DAGs folder is one of its sources, with no setting."""
    from headwater.sources.selection import with_python_in

    store = _open_store(task)
    store.project = with_python_in(settings.dags_folder(), store.project)
    return store


def _source_connections(store: "Store") -> dict[str, Any]:
    """The connections that sources name, as `Store.build` takes them. It reports any that is missing."""
    from headwater.sources.selection import connection_ids
    from headwater_airflow.source_logins import login_of

    fetched = [each for each in map(connections.fetch, sorted(connection_ids(store.project))) if each]
    return {
        "connections": [connections.describe(each) for each in fetched],
        "connection_urls": {each.conn_id: login_of(each) for each in fetched},
    }


def _key(dataset: AirflowAsset | str) -> str:
    return dataset_of(dataset.uri).key if isinstance(dataset, AirflowAsset) else dataset


def _span(seconds: float | None) -> str:
    return "an unknown time" if seconds is None else str(timedelta(seconds=round(seconds)))
