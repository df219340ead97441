"""Real Dagster runs, in one process and in several."""

import importlib
import os
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import dagster as dg
import duckdb
import pandas as pd
import pytest
from dagster_duckdb_pandas import DuckDBPandasIOManager
from upath import UPath

from headwater_dagster import with_lineage
from tests.environments.dagster.conftest import load, materialize
from tests.support.manual import ROOT, follow
from tests.support.secrets import SECRET, files_holding

SHOP = "duckdb://shop.duckdb/shop"


def tables(store):
    """The edges between datasets, by the last parts of their names."""
    graph = store.view().graph
    found = (edge for key in graph.keys() for edge in store.lineage(key, depth=1).edges)  # noqa: SIM118
    return {(short(edge.source), short(edge.target)) for edge in found}


def short(key):
    return key.rpartition("/")[2].removeprefix("shop.")


def sources(store, key, column):
    edges = store.lineage(key, column, "upstream", depth=1, usage=False).edges
    return {(short(edge.source), edge.source_column, edge.role) for edge in edges}


def runs(store, run_id):
    return {(each.run.process, each.run.state): each for each in store.view().runs(run_id)}


def metadata(result, key):
    events = (each.materialization for each in result.get_asset_materialization_events())
    return next(each.metadata for each in events if each.asset_key.path[-1] == key)


def assert_is_the_example(store, *from_code):
    assert tables(store) == {
        *from_code,
        ("orders.csv", "raw.orders"),
        ("raw.orders", "mart.customer_revenue"),
        ("mart.customer_revenue", "mart.country_revenue"),
    }
    assert sources(store, f"{SHOP}.mart.country_revenue", "revenue") == {
        ("mart.customer_revenue", "revenue", "aggregation")
    }
    assert sources(store, f"{SHOP}.mart.customer_revenue", "revenue") == {
        ("raw.orders", "price", "aggregation"),
        ("raw.orders", "quantity", "aggregation"),
    }
    assert {(short(each.key), each.column) for each in store.tags(tag="pii").columns} == {
        ("raw.orders", "email"),
        ("mart.customer_revenue", "email"),
    }
    assert [(each.key, each.status, each.sla_seconds) for each in store.freshness() if each.sla_seconds] == [
        (f"{SHOP}.mart.country_revenue", "fresh", 26 * 3600)
    ]
    revenue = store.view().graph.dataset("dagster/mart/customer_revenue")
    assert (revenue.owner, revenue.tags, revenue.description) == (
        "team:finance",
        ("tier:gold",),
        "What each customer has spent.",
    )
    assert store.view().problems() == []


def test_the_example_in_one_process(store, example):
    result = materialize(load(example))
    assert result.success
    assert_is_the_example(store)

    def lineage(asset):
        found = metadata(result, asset)["dagster/column_lineage"].value.deps_by_column
        return {name: [(d.asset_key.path[-1], d.column_name) for d in deps] for name, deps in found.items()}

    assert lineage("customer_revenue")["revenue"] == [("orders", "price"), ("orders", "quantity")]
    assert lineage("country_revenue")["revenue"] == [("customer_revenue", "revenue")]
    link = metadata(result, "orders")["headwater/lineage"].value
    assert link == "http://127.0.0.1:8420/?pivot=dagster/raw/orders"
    assert files_holding("one@example.com", store.location) == []


def dagster_cli(*arguments):
    return subprocess.run(
        [Path(sys.executable).with_name("dagster"), *arguments], capture_output=True, text=True
    )


def test_the_example_in_several_processes_and_its_rebuild(store, example):
    for command in ("asset", "materialize", "--select", "*"), ("job", "execute", "-j", "headwater_rebuild"):
        done = dagster_cli(*command, "-f", example)
        assert done.returncode == 0, done.stderr
    assert store.versions()
    assert_is_the_example(
        store, ("mart.customer_revenue", "assets.mart__customer_revenue_revenue_is_positive")
    )


def test_retries_and_a_failure(store, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", SECRET)

    @dg.asset(retry_policy=dg.RetryPolicy(max_retries=1))
    def flaky(context: dg.AssetExecutionContext):
        if not context.retry_number:
            raise ConnectionError("try again")
        return 1

    @dg.asset
    def broken(flaky):
        raise ValueError(f"refused {SECRET}")

    result = materialize(with_lineage(dg.Definitions(assets=[flaky, broken])))
    assert {key: each.run.error for key, each in runs(store, result.run_id).items()} == {
        ("dagster/assets.flaky", "failed"): "ConnectionError: try again",
        ("dagster/assets.flaky", "complete"): None,
        ("dagster/assets.broken", "failed"): "ValueError: refused _masked_",
    }
    assert [each.key for each in store.freshness(["flaky", "broken"]) if each.age_seconds is not None] == [
        "dagster/flaky"
    ]


def test_a_step_whose_process_dies_has_failed(store, project):
    (project / "dying.py").write_text(
        "import os, dagster, headwater_dagster\n"
        "@dagster.asset\ndef dies(): os._exit(9)\n"
        "defs = headwater_dagster.with_lineage(dagster.Definitions(assets=[dies]))\n"
    )
    assert dagster_cli("asset", "materialize", "--select", "*", "-f", "dying.py").returncode
    with dg.DagsterInstance.get() as instance:
        assert list(runs(store, instance.get_runs()[0].run_id)) == [("dagster/assets.dies", "failed")]


def test_a_partition_and_a_check(store):
    @dg.asset(partitions_def=dg.DailyPartitionsDefinition("2026-01-01"), metadata={"partition_expr": "day"})
    def visits(context: dg.AssetExecutionContext) -> pd.DataFrame:
        return pd.DataFrame({"day": pd.to_datetime([context.partition_key] * 2)})

    @dg.asset_check(asset=visits)
    def many():
        return dg.AssetCheckResult(passed=False)

    (fresh,) = (dg.build_last_update_freshness_checks(assets=[visits], lower_bound_delta=timedelta(hours=2)),)
    resources = {"io_manager": DuckDBPandasIOManager(database="shop.duckdb")}
    defs = dg.Definitions(assets=[visits], asset_checks=[many, *fresh], resources=resources)
    assert materialize(with_lineage(defs), partition_key="2026-01-05").success
    found = store.view().graph.dataset(f"{SHOP}.public.visits")
    assert (found.last_write.partition, found.last_write.rows) == ("2026-01-05", 2)
    assert found.freshness_sla_seconds == 7200


def test_each_of_several_assets_has_its_own_parents(store):
    specs = [
        dg.AssetSpec("left", deps=["a"], skippable=True),
        dg.AssetSpec("right", deps=["b"], skippable=True),
    ]

    @dg.multi_asset(specs=specs, can_subset=True)
    def both(context: dg.AssetExecutionContext):
        for key in context.selected_asset_keys:
            yield dg.MaterializeResult(asset_key=key)

    defs = with_lineage(dg.Definitions(assets=[both]))
    assert materialize(defs).success
    assert materialize(defs, asset_selection=[dg.AssetKey("left")]).success
    assert tables(store) == {("a", "left"), ("b", "right")}


def test_an_io_manager_of_ones_own_names_the_file(store, project):
    class Parquet(dg.IOManager):
        def handle_output(self, context, obj):
            obj.to_parquet(project / f"{context.asset_key.path[-1]}.parquet")

        def load_input(self, context):
            return pd.read_parquet(project / f"{context.asset_key.path[-1]}.parquet")

    @dg.asset
    def people():
        return pd.DataFrame({"name": ["a"]})

    @dg.asset
    def names(people):
        return people[["name"]]

    assert materialize(
        with_lineage(dg.Definitions([people, names], resources={"io_manager": Parquet()}))
    ).success
    assert tables(store) == {("people.parquet", "names.parquet")}


def test_the_files_of_an_assets_partitions_are_one_dataset(store, project):
    class Parquet(dg.UPathIOManager):
        extension = ".parquet"

        def dump_to_path(self, context, obj, path):
            obj.to_parquet(path)

        def load_from_path(self, context, path):
            return pd.read_parquet(path.resolve())

    @dg.asset(partitions_def=dg.StaticPartitionsDefinition(["eu", "us"]))
    def people():
        return pd.DataFrame({"name": ["a"]})

    @dg.asset
    def everyone(people):
        return pd.concat(people.values())

    defs = with_lineage(dg.Definitions([people, everyone], resources={"io_manager": Parquet(UPath("lake"))}))
    for region in ("eu", "us"):
        assert materialize(defs, asset_selection=[people.key], partition_key=region).success
    assert materialize(defs, asset_selection=[everyone.key]).success
    assert set(store.view().graph.keys()) == {
        f"file/{project}/lake/{n}" for n in ("people", "everyone.parquet")
    }
    assert tables(store) == {("people", "everyone.parquet")}


def test_the_rebuild_expires_the_deleted_ops_of_its_own_code_location(store, project):
    def deployed(location, *names):
        (project / location).mkdir(exist_ok=True)
        found = [dg.asset(lambda: 1, name=name, deps=["source"]) for name in names]
        return with_lineage(dg.Definitions(found), code=location)

    assert materialize(deployed("sales", "kept", "deleted")).success
    assert materialize(deployed("growth", "foreign")).success
    assert deployed("sales", "kept").resolve_job_def("headwater_rebuild").execute_in_process().success
    assert [each.task_id for each in store.view().graph.processes.all() if each.expired] == ["deleted"]


def test_ops_hand_data_on(store, project):
    (project / "in.csv").write_text("a\n1\n")

    @dg.op
    def extract():
        return pd.read_csv("in.csv")

    @dg.op
    def load_rows(frame):
        with duckdb.connect("shop.duckdb") as connection:
            connection.execute("CREATE TABLE copied AS SELECT * FROM frame")

    @dg.job
    def copy():
        load_rows(extract())

    result = with_lineage(dg.Definitions(jobs=[copy])).resolve_job_def("copy").execute_in_process()
    assert set(runs(store, result.run_id)) == {
        ("dagster/copy.extract", "complete"),
        ("dagster/copy.load_rows", "complete"),
    }
    assert tables(store) == {("in.csv", "main.copied")}


def test_a_parameter_names_an_asset_of_another_file_by_the_end_of_its_key(store, project, monkeypatch):
    start = "import dagster as dg, pandas as pd\n"
    (project / "code").mkdir()
    (project / "code/first.py").write_text(
        f"{start}@dg.asset(key_prefix='raw')\ndef people(): return pd.DataFrame({{'name': ['a']}})"
    )
    (project / "code/second.py").write_text(
        f"{start}@dg.asset\ndef loud(people): return people.assign(name=people.name.str.upper())"
    )
    monkeypatch.syspath_prepend(project / "code")
    found = dg.load_assets_from_modules(map(importlib.import_module, ("first", "second")))
    assert materialize(with_lineage(dg.Definitions(found))).success
    store.build("code")
    assert set(store.view().graph.keys()) == {"dagster/raw/people", "dagster/loud"}
    assert sources(store, "loud", "name") == {("people", "name", "transformation")}


def test_a_development_database_stays_apart(store, monkeypatch):
    @dg.asset
    def people() -> pd.DataFrame:
        return pd.DataFrame({"name": ["a"]})

    for database in ("shop.duckdb", "dev.duckdb"):
        resources = {"io_manager": DuckDBPandasIOManager(database=database)}
        assert materialize(with_lineage(dg.Definitions([people], resources=resources))).success
        monkeypatch.setenv("DAGSTER_IS_DEV_CLI", "1")
    assert store.view().graph.dataset("dagster/people").key == f"{SHOP}.public.people"
    assert set(store.view().graph.keys()) == {
        f"{SHOP}.public.people",
        "duckdb://dev.duckdb/dev.public.people",
    }


@pytest.mark.parametrize("settings", [{"store": f"{os.devnull}/store"}, {"url": "http://127.0.0.1:9"}])
def test_a_store_out_of_reach_changes_nothing_in_a_run(settings):
    @dg.asset
    def one():
        return dg.Output(1, metadata={"rows": 1})

    def outcome(defs):
        result = materialize(defs)
        return result.output_for_node("one"), [event.event_type for event in result.all_events]

    plain = dg.Definitions([one])
    assert outcome(plain) == outcome(with_lineage(plain, **settings))


def test_a_release_that_lacks_a_private_name_only_turns_recording_off(project):
    script = (
        "import sys, dagster; sys.modules['dagster._core.storage.db_io_manager'] = None\n"
        "from headwater_dagster import with_lineage\n"
        "defs = with_lineage(dagster.Definitions([dagster.asset(lambda: 1, name='one')]))\n"
        "assert defs.resolve_implicit_global_asset_job_def().execute_in_process().success"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, "Headwater is off" in done.stderr) == (0, True)


def test_other_definitions_are_not_recorded(store):
    with_lineage(dg.Definitions())
    assert dg.materialize([dg.asset(lambda: 1, name="other")]).success
    assert list(store.view().graph.keys()) == []


def test_the_tutorial(example):
    faults = follow(ROOT / "docs/tutorials/dagster.md", example.parent)
    assert not faults, "\n\n".join(faults)
