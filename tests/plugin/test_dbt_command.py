"""A task that starts dbt in a shell. A script stands for dbt, and leaves what real dbt once wrote."""

import json
import os
import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest

from headwater.emit import Deadline

SHOP = Path(__file__).parents[1] / "sources/dbt_shop"


@pytest.mark.imports_airflow
@pytest.mark.parametrize("command", ["cd shop && ../dbt build", "./dbt build --project-dir=shop"])
@pytest.mark.parametrize("is_new", [True, False])
def test_its_models_are_its_outputs_if_their_results_are_new(tmp_path, command, is_new):
    from airflow.providers.standard.operators.bash import BashOperator

    from headwater_airflow.capture.task import TaskObserver

    target = shutil.copytree(SHOP, tmp_path / "shop") / "target"
    results = json.loads((target / "built.json").read_text())
    for result in results["results"]:
        result["timing"] = [{"completed_at": str(datetime.now(UTC) + timedelta(hours=1 if is_new else -1))}]
    (target / "built.json").write_text(json.dumps(results))
    (tmp_path / "dbt").write_text(f"#!/bin/sh\ncp {target}/built.json {target}/run_results.json")
    (tmp_path / "dbt").chmod(0o755)
    (tmp_path / "headwater.toml").write_text('[[sources]]\npath = "shop"\nnamespace = "duckdb://lake"')
    os.environ["HEADWATER_CONFIG"] = str(tmp_path)

    task = BashOperator(task_id="dbt", bash_command=command)
    watch = TaskObserver(SimpleNamespace(task=task, dag_id="shop", task_id="dbt"))
    subprocess.run(["bash", "-c", command], cwd=tmp_path, check=True)
    found = watch.everything(Deadline(60), has_failed=False)

    filled = {each.target.key for each in found.statements if each.target}
    assert ("duckdb://lake/shop.main.customer_revenue" in filled) == is_new
    assert filled <= {each.key for each in found.outputs}
    assert [each.what for each in found.unseen] == ([] if is_new else ["the program dbt"])
