"""The names of DAGs and tasks, as Airflow's OpenLineage provider has them."""


def job_name(dag_id: str, task_id: str | None = None) -> str:
    return f"{dag_id}.{task_id}" if task_id else dag_id


def job_key(namespace: str, dag_id: str, task_id: str | None = None) -> str:
    """The key of its process.

    >>> job_key("default", "shop", "load")
    'default/shop.load'
    """
    return f"{namespace}/{job_name(dag_id, task_id)}"
