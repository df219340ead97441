"""DAGs that dag-factory makes from YAML, and that gusty makes from a folder of files."""

import posixpath
import re
from typing import Any

from headwater.python.calls import Call
from headwater.python.language import strings
from headwater.python.language.modules import imported
from headwater.python.libraries import files
from headwater.python.libraries.json_and_yaml import parsed
from headwater.python.library import functions, inert
from headwater.python.orchestrators.airflow import dags
from headwater.python.values import External, is_known, text_from

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*\n", re.DOTALL)


def _settings(path: str, call: Call) -> dict[str, Any]:
    text = files.code_file(path, call)
    found = parsed(text, ".yaml", call) if text else None
    return found if isinstance(found, dict) else {}


def _add_task(task_id: str, options: dict[str, Any], group: dags.Group, call: Call) -> None:
    options = {name: each for name, each in options.items() if isinstance(name, str)}
    if isinstance(name := options.get("python_callable"), str):
        options["python_callable"] = imported(call.having(name)) if "." in name else External(f"?{name}")
    elif name := options.get("python_callable_name"):
        file = call.run.modules.seek(options.get("python_callable_file", ""))
        module = file and call.run.modules.at(str(file.path).removesuffix(".py"), name, call)
        options["python_callable"] = call.attribute(module, name) if module else External(f"?{name}")
    kind = options.get("operator") or group.default_args.get("operator") or "airflow.PythonOperator"
    call.apply(imported(call.having(kind)), **options | {"task_id": task_id, "task_group": group})


def _by_name(given: Any, key: str) -> dict[str, Any]:
    """Newer releases take a list where older ones take a dict."""
    return {each[key]: each for each in given} if isinstance(given, list) else given or {}


@functions("dagfactory.DagFactory dagfactory.load_yaml_dags")
def _from_yaml(call: Call) -> Any:
    path = call.arg(0 if call.name == "DagFactory" else None, "config_filepath")
    folder = call.kwargs.get("dags_folder") or posixpath.dirname(call.file.path or "")
    paths = [path] if path else call.method(strings.pasted(folder, call), "rglob", "*.y*ml")
    for each in filter(is_known, paths):
        settings = _settings(each, call)
        for dag_id, own in settings.items():
            if isinstance(own, dict) and "tasks" in own:
                _add_dag(dag_id, settings.get("default") or {}, own, call)
    return inert("factory")


def _add_dag(dag_id: str, defaults: dict[str, Any], own: dict[str, Any], call: Call) -> None:
    options = (
        defaults | own | {"default_args": defaults.get("default_args", {}) | own.get("default_args", {})}
    )
    dag = dags.new_dag(call.having(dag_id, **options))
    for task_id, task in _by_name(own["tasks"], "task_id").items():
        name = task.get("task_group_name")
        _add_task(task_id, task, dags.Group(dag_id, f"{name}.", {}, call, dag) if name else dag, call)


@functions("gusty.create_dag")
def _from_folder(call: Call) -> dags.Group:
    folder = strings.pasted(call.arg(0, "dag_dir"), call).rstrip("/")
    options = call.kwargs | _settings(f"{folder}/METADATA.yml", call)
    dag = dags.new_dag(call.having(posixpath.basename(folder), **options))
    for path in filter(is_known, call.method(folder, "rglob", "*.*")):
        task_id, suffix = posixpath.splitext(posixpath.basename(path))
        text = files.code_file(path, call) if suffix == ".sql" else None
        if text and (head := _FRONT_MATTER.match(text)):
            sql = text_from("\n" * head[0].count("\n") + text[head.end() :], text)
            _add_task(task_id, parsed(head[1], ".yaml", call) | {"sql": sql}, dag, call)
        elif suffix in (".yml", ".yaml") and task_id != "METADATA":
            _add_task(task_id, _settings(path, call), dag, call)
    return dag
