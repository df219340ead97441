"""Real dbt, run by dagster-dbt on a table that an IO manager has stored."""

import sys
from pathlib import Path

import dagster as dg
import pandas as pd
from dagster_dbt import DbtCliResource, dbt_assets
from dagster_duckdb_pandas import DuckDBPandasIOManager

from headwater_dagster import with_lineage
from tests.environments.dagster.conftest import materialize
from tests.environments.dagster.test_steps import SHOP, metadata, runs, sources, tables

FILES = {
    "dbt_project.yml": "name: shop\nprofile: shop\nflags: {send_anonymous_usage_stats: false}",
    "profiles/profiles.yml": "shop: {target: dev, outputs: {dev: {type: duckdb, path: ../shop.duckdb}}}",
    "models/shop.yml": """
sources: [{name: raw, tables: [{name: people}]}]
models:
  - name: contacts
    config: {meta: {dagster: {owners: ["team:growth"]}}}
    columns: [{name: address, data_tests: [unique]}]
""",
    "models/contacts.sql": "SELECT lower(email) AS address FROM {{ source('raw', 'people') }}",
    "models/broken.sql": "SELECT missing FROM {{ source('raw', 'people') }}",
}


def test_each_model_is_its_table_with_its_own_run(store, project):
    for name, text in FILES.items():
        (file := project / "dbt" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    executable = str(Path(sys.executable).with_name("dbt"))
    dbt = DbtCliResource(project / "dbt", profiles_dir=project / "dbt/profiles", dbt_executable=executable)
    manifest = dbt.cli(["parse"]).wait().target_path / "manifest.json"

    @dg.asset(key_prefix="raw")
    def people() -> pd.DataFrame:
        return pd.DataFrame({"email": ["A@example.com", "a@example.com"]})

    @dbt_assets(manifest=manifest)
    def models(context: dg.AssetExecutionContext, dbt: DbtCliResource):
        yield from dbt.cli(["build"], context=context).stream()

    resources = {"dbt": dbt, "io_manager": DuckDBPandasIOManager(database="shop.duckdb")}
    result = materialize(with_lineage(dg.Definitions([people, models], resources=resources)))

    assert set(runs(store, result.run_id)) == {
        ("dagster/assets.raw__people", "complete"),
        ("dagster/assets.models", "failed"),
        ("dagster/assets.models.contacts", "complete"),
        ("dagster/assets.models.broken", "failed"),
        ("dagster/checks.contacts.unique_contacts_address", "failed"),
    }
    assert tables(store) == {("raw.people", "main.contacts")}
    assert sources(store, "dagster/contacts", "address") == {("raw.people", "email", "transformation")}
    assert store.view().graph.dataset(f"{SHOP}.main.contacts").owner == "team:growth"
    assert [each["result"] for each in store.describe("contacts").to_dict()["tests"]] == ["fail"]
    assert store.view().problems() == []
    assert metadata(result, "contacts")["dagster/column_lineage"].value.deps_by_column == {
        "address": [dg.TableColumnDep(dg.AssetKey(["raw", "people"]), "email")]
    }
