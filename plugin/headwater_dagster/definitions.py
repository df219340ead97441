"""Turns recording on for the ops of some definitions, and adds the nightly rebuild to them."""

import logging
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dagster import Definitions

from headwater_dagster.rebuild import rebuild_schedule
from headwater_dagster.settings import LineageSettings

log = logging.getLogger(__name__)


def with_lineage(
    definitions: Definitions,
    *,
    store: str | os.PathLike[str] | None = None,
    config: str | os.PathLike[str] | None = None,
    url: str | None = None,
    token: str | None = None,
    explorer: str | None = None,
    forward: Mapping[str, Any] | None = None,
    rebuild: str | None = "0 3 * * *",
    code: str | os.PathLike[str] | None = None,
    timeout: float = 5,
) -> Definitions:
    """The same definitions, whose runs are recorded.

    `store` and `config` are found as the command line finds them. With `url`, events are posted to that
    Headwater server. `explorer` is where materializations link to, and `forward` an openlineage-python
    transport that gets a copy of each event. `rebuild` is the cron schedule on which `code`, by default the
    caller's folder, is read into the graph; None adds no schedule. `timeout` is the seconds allowed for
    looking at a finished step, and again for each delivery.
    """
    caller = sys._getframe(1).f_globals.get("__file__")
    folder = Path(code).resolve() if code else Path(caller).resolve().parent if caller else None
    settings = LineageSettings(folder, store, config, url, token, explorer, forward, timeout)
    try:
        from headwater_dagster import listener  # which needs some of Dagster's private names

        listener.record(definitions, settings)
    except Exception:
        log.warning("Headwater is off: it does not work with this release of Dagster.", exc_info=True)
    if not rebuild or url:  # the server's own builds have the store
        return definitions
    return Definitions.merge(
        definitions, Definitions(schedules=[rebuild_schedule(rebuild, settings, definitions)])
    )
