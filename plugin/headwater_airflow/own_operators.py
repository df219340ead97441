"""The names by which the listener knows Headwater's own operators, even from a serialized DAG.

They are not recorded, or every build would leave new events for the next one.
"""

from typing import Any

REBUILD = "Headwater rebuild"
MAINTENANCE = "Headwater chore"


def is_ours(task: Any) -> bool:
    return task.operator_name in (REBUILD, MAINTENANCE)
