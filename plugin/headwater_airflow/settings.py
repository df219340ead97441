"""What the `[headwater]` section says. Nothing is read at import or from the working directory."""

import os
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Any

import headwater
from headwater.config import FILE_NAME, Project
from headwater.emit import Destination
from headwater.model.errors import InputError
from headwater.model.naming.jobs import job_name
from headwater.store import files
from headwater.store.files import Files
from headwater_airflow.internals import conf
from headwater_airflow.provider import DEFAULTS

if TYPE_CHECKING:
    from headwater import Store


def option(name: str) -> str:
    return (conf.get("headwater", name, fallback="") or DEFAULTS.get(name, "")).strip()


def number(name: str) -> float:
    try:
        return float(option(name))
    except ValueError:
        raise InputError(f"[headwater] {name} must be a number, not {option(name)!r}.") from None


def is_enabled() -> bool:
    return option("enabled").lower() not in ("false", "f", "0", "no", "off")


def records(dag_id: str, task_id: str | None = None) -> bool:
    if not is_enabled():
        return False
    names = dag_id, job_name(dag_id, task_id)
    patterns = option("exclude").replace(",", " ").split()
    return not any(fnmatchcase(name, pattern) for name in names for pattern in patterns)


def dags_folder() -> Path:
    return Path(conf.get("core", "dags_folder")).expanduser()


def job_namespace() -> str:
    """The official provider's, so that both name a run alike."""
    configured = conf.get("openlineage", "namespace", fallback="")
    return configured or os.environ.get("OPENLINEAGE_NAMESPACE", "default")


def database_url() -> str:
    """Of Airflow's own database."""
    return conf.get("database", "sql_alchemy_conn", fallback="") or ""


def config_file() -> Path | None:
    if given := option("config") or os.environ.get("HEADWATER_CONFIG"):
        return _home() / Path(given).expanduser()
    folders = (Path(conf.get("core", "dags_folder", fallback="dags")).expanduser(), _home())
    return next((folder / FILE_NAME for folder in folders if (folder / FILE_NAME).is_file()), None)


def project() -> Project:
    file = config_file()
    return Project.find(file) if file else Project(_home())


def store_location() -> str:
    return chosen_store() or str(_home() / "headwater")


def destinations(may_fork: bool = True) -> list[Destination]:
    if url := option("url"):
        found = [Destination.endpoint(url, option("token"), "[headwater] url")]
    else:
        found = [Destination.store(store_location, storage_options, may_fork)]
    if transport := option("forward"):
        found.append(Destination.transport(transport, "[headwater] forward"))
    return found


def open_store() -> "Store":
    return headwater.open(store_location(), config_file(), storage_options())


def open_files() -> Files:
    return files.open_files(store_location(), **storage_options())


def storage_options() -> dict[str, Any]:
    if not (conn_id := option("store_connection")):
        return {}
    from headwater_airflow import connections, store_credentials

    if connection := connections.fetch(conn_id):
        return store_credentials.storage_options(connection)
    raise InputError(f"[headwater] store_connection is {conn_id!r}, and Airflow has no such connection.")


def chosen_store() -> str | None:
    """None where the store is only the default one."""
    if given := option("store") or os.environ.get("HEADWATER_STORE"):
        return given if "://" in given else str(_home() / Path(given).expanduser())
    found = project()
    return found.store_location() if found.settings.get("store") else None


def _home() -> Path:
    return Path(os.environ.get("AIRFLOW_HOME") or "~/airflow").expanduser().absolute()
