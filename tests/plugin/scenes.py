"""What the shared Airflow is made to do, in two acts: first the pipelines, then Headwater's own DAGs."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

import headwater
from headwater.demo import COMPANY
from headwater.emit import with_tables
from headwater.store import inbox
from headwater.store.files import open_files
from tests.support.airflow import as_environment
from tests.support.openlineage import event
from tests.support.programs import wait_until

ROOT = Path(__file__).parents[2]
IS_3_1 = version("apache-airflow").startswith("3.1.")
MARKS = ("success",) if IS_3_1 else ("skipped", "success")  # 3.1 tells no listener of a marked skip
LOGICAL_DATE = "2026-01-01T00:00:00+00:00"
TRIGGERED = (
    "overdue",
    "endings",
    "troubles",
    "declaring",
    "querying",
    "secrets",
    "marking",
    "ordinary",
    "hidden",
)
SCHEDULED = ("shop", "marketing", "scheduled_on_assets")
CHORES = ("headwater_rebuild", "headwater_inbox", "headwater_freshness")


def read_inbox(location):
    files = open_files(location)
    lines = (line for data in map(files.read, files.names(inbox.FOLDER)) for line in data.splitlines())
    return sorted(map(json.loads, lines), key=lambda each: datetime.fromisoformat(each["eventTime"]))


def ours(event):
    return event["run"]["facets"]["headwater"]


def keys(datasets):
    return {f"{each['namespace']}/{each['name']}" for each in datasets}


class Scenes:
    def __init__(self, airflow, folder, warehouse):
        self.airflow, self.folder, self._warehouse = airflow, folder, warehouse
        host, _, database = warehouse.partition("/")
        self.public = f"postgres://{host}/{database}.public"  # leads the key of a table
        self.runs, self.states = {}, {}

        connection = {"host": "127.0.0.1", "port": int(host.partition(":")[2]), "schema": database}
        connection |= {"connection_id": "warehouse_pg", "conn_type": "postgres", "login": "postgres"}
        airflow.call("POST", "api/v2/connections", **connection, password="PLANTED-password")
        airflow.call("POST", "api/v2/variables", key="partner_api_key", value="PLANTED-variable")
        self._run_pipelines()
        self.events = list(map(with_tables, read_inbox(airflow.store)))  # a busy machine leaves it undone
        self.store = headwater.open(shutil.copytree(airflow.store, folder / "first-act"))

    def of(self, job, *types):
        """A job's events, oldest first."""
        return [e for e in self.events if e["job"]["name"] == job and (not types or e["eventType"] in types)]

    def completed(self, job):
        (found,) = self.of(job, "COMPLETE")
        return found

    def log(self, job):
        dag_id, task_id = job.split(".")
        return self.airflow.task_log(self.runs[dag_id], task_id)

    def _run_pipelines(self):
        self._unpause(*TRIGGERED, *SCHEDULED)
        for dag_id in TRIGGERED:
            self.runs[dag_id] = self.airflow.trigger(
                dag_id, LOGICAL_DATE, folder=str(self.folder), buyer="PLANTED-buyer"
            )
        with ThreadPoolExecutor() as background:
            by_hand = background.submit(self._test_by_hand)
            self._finish(*TRIGGERED, *SCHEDULED)
            by_hand.result()
        marked = f"{self.runs['marking'].path}/taskInstances/marked"
        for state in MARKS:
            self.airflow.call("PATCH", marked, new_state=state)
        wait_until(self._is_all_delivered, "the last events")

    def _test_by_hand(self):
        """`airflow dags test`, with the official provider switched on beside the plugin."""
        transport = {"type": "file", "log_file_path": str(self.folder / "official"), "append": True}
        options = {
            "headwater.store": self.folder / "by-hand",
            "openlineage.namespace": "production",
            "openlineage.transport": json.dumps(transport),
            "openlineage.execution_timeout": 60,
            "openlineage.execute_in_thread": True,  # where the provider can
        }
        # Under `dags test`, the provider's forks hang if they ask Airflow's database for a connection.
        connection = {"AIRFLOW_CONN_WAREHOUSE_PG": f"postgres://postgres:postgres@{self._warehouse}"}
        file = str(self.airflow.dags / "querying.py")
        self.airflow.command(
            "dags", "test", "by_hand", "-f", file, environment=as_environment(options) | connection
        )

    def _is_all_delivered(self):
        """A task's last event follows the report of its state, and the servers send theirs from a thread."""
        events = read_inbox(self.airflow.store)
        endings = [each for each in events if each["eventType"] not in ("START", "RUNNING")]
        started = {each["run"]["runId"] for each in events if each["eventType"] == "START"}
        is_marked = sum(bool(ours(each).get("marked")) for each in endings) == len(MARKS)
        return is_marked and started <= {each["run"]["runId"] for each in endings}

    def new_store(self, name):
        """The events so far, as if `marketing` had last run three days ago and `shop` had lost a task."""
        store = headwater.open(self.folder / name, config=COMPANY)
        store.add_events(
            [*map(_backdated, self.events), _removed_task("default"), _removed_task("elsewhere")]
        )
        return store

    @cached_property
    def maintained(self):
        """Airflow's store, after Headwater's own DAGs have run on it."""
        shutil.rmtree(self.airflow.store)
        store = self.new_store(self.airflow.store)
        self._unpause("headwater_rebuild")
        self._finish("headwater_rebuild")
        self._unpause(*CHORES[1:], "waiting")
        self.runs["waiting"] = self.airflow.trigger("waiting")
        self._finish(*CHORES[1:], "waiting")
        return store

    def _unpause(self, *dag_ids):
        for dag_id in dag_ids:
            self.airflow.call("PATCH", f"api/v2/dags/{dag_id}", is_paused=False)

    def _finish(self, *dag_ids):
        for dag_id in dag_ids:
            if dag_id not in self.runs:
                self.runs[dag_id] = self.airflow.first_run(dag_id)
            self.states[dag_id] = self.airflow.finish(self.runs[dag_id])


def _backdated(event):
    if ours(event)["dagId"] != "marketing":
        return event
    return event | {"eventTime": (datetime.fromisoformat(event["eventTime"]) - timedelta(days=3)).isoformat()}


def _removed_task(namespace):
    """Yesterday's run of a task that its DAG no longer has."""
    made = event(
        inputs=["old_source"], outputs=[f"old_{namespace}"], headwater={"dagId": "shop", "taskId": "removed"}
    )
    yesterday = datetime.now().astimezone() - timedelta(days=1)
    return made | {
        "eventTime": yesterday.isoformat(),
        "job": {"namespace": namespace, "name": "shop.removed"},
    }
