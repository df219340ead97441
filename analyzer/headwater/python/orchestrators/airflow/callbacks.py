"""The functions that Airflow calls before and after a task, or after the run of a DAG."""

from collections.abc import Mapping
from typing import Any

from headwater.python.calls import Call
from headwater.python.language.functions import Instance
from headwater.python.library import functions
from headwater.python.orchestrators.airflow.context import TaskContext
from headwater.python.orchestrators.tasks import Task
from headwater.python.values import External, leaves

_ON_SUCCESS = ("pre_execute", "on_execute_callback", "post_execute", "on_success_callback")
_ON_TROUBLE = ("on_retry_callback", "on_failure_callback", "on_skipped_callback", "sla_miss_callback")


def call_back(task: Task, options: Mapping[str, Any], call: Call) -> None:
    """One from outside the project that is called on trouble is taken to tell people of it."""
    sent = len(call.activity.sent)
    for name in filter(options.get, _ON_SUCCESS + _ON_TROUBLE):
        context = TaskContext(task.group, options.get("params"), call).context()
        results = [call.run.pipeline.result(task)] if name == "post_execute" else []
        for each in leaves(options[name]):
            if isinstance(each, Instance) and "notify" in each.kind.names:
                call.method(each, "notify", context)
            elif each and (name in _ON_SUCCESS or not isinstance(each, External)):
                call.run.discarded = call.node
                call.apply(each, context, *results)
    task.is_sql &= len(call.activity.sent) == sent


@functions("airflow.dag_callbacks")
def _of_dag(call: Call) -> None:
    """They belong to no task, and so count as the work of their file."""
    dag, options = call.args
    task = Task(dag.dag_id, External("?callback").word, call, lambda later: call_back(task, options, later))
    task.group = dag
    call.run.pipeline.add_as_named(task)
