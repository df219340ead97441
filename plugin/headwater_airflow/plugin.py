"""What Airflow loads through the `airflow.plugins` entry point."""

import logging

from airflow import __version__ as airflow_version
from airflow.plugins_manager import AirflowPlugin

_OLDEST_AIRFLOW = (3, 1)

log = logging.getLogger(__name__)


class HeadwaterPlugin(AirflowPlugin):
    name = "headwater"

    def __init__(self) -> None:
        if tuple(map(int, airflow_version.split(".")[:2])) < _OLDEST_AIRFLOW:
            log.info(
                "Headwater's plugin needs Airflow %d.%d. Here, use its StoreTransport.", *_OLDEST_AIRFLOW
            )
            return
        from headwater_airflow import deployment, internals, listener, settings, views

        if settings.option("forward"):
            import openlineage.client.transport  # noqa: F401  (once, and not again in each forked task)

        listener.prepare()
        self.listeners = [listener]
        # Hooks report nothing unless there is a reader.
        self.hook_lineage_readers = [internals.lineage.HookLineageReader]
        self.fastapi_root_middlewares = [{"name": "Headwater", "middleware": deployment.in_api_server}]
        self.fastapi_apps = views.fastapi_apps
        self.external_views = views.external_views
