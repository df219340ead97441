"""What the columns of a query log are called, and which statuses mean success."""

import re
from typing import Any

from headwater.sources.cells import text_of
from headwater.sources.records import plain

FIELDS: dict[str, tuple[str, ...]] = {
    "query": ("query_text", "query", "sql", "sql_text", "statement", "statement_text"),
    "time": ("end_time", "start_time", "creation_time", "event_time", "executed_at", "timestamp", "time"),
    "user": ("user_name", "user_email", "usename", "rolname", "executed_by", "user", "userid"),
    "calls": ("calls", "execution_count"),
    "id": ("job_id", "statement_id", "query_id"),
    "session": ("session_id", "session_info.session_id", "session"),
    "script": ("parent_job_id",),
    "transaction": ("transaction_id", "xid"),
    "type": ("statement_type",),
    "status": ("execution_status", "state", "status", "success"),
    "error": ("error_result.reason", "error_result", "error_code", "error_message", "error"),
    "database": ("database_name", "datname", "default_dataset.project_id", "project_id", "database"),
    "schema": ("schema_name", "default_dataset.dataset_id", "schema"),
    "target_database": ("destination_table.project_id",),
    "target_schema": ("destination_table.dataset_id",),
    "target_table": ("destination_table.table_id",),
}
# What stands for the query of a job that fills a table, where the log does not say from what.
LOAD_JOB, COPY_JOB = "LOAD", "COPY"
HIDDEN = "<redacted>", "<insufficient privilege>"  # what stands for a query that the export may not show
_SUCCEEDED = re.compile(r"succe\w*|done|ok|completed?|finished|queryfinish|true|t|yes")
_FAILED = re.compile(
    r"fail\w*|error|incident|abort\w*|cancell?\w*|time\w*out|killed|exception\w*|false|f|no"
    r"|running|planning|returning|queued|pending|blocked|resuming\w*|querystart"
)


def succeeded(status: Any, error: Any) -> bool:
    """Raises ValueError for a status that says neither."""
    word = plain(text_of(status) or "ok")
    if text_of(error) not in (None, "0", "False", "false") or _FAILED.fullmatch(word):
        return False
    if not _SUCCEEDED.fullmatch(word):
        raise ValueError(
            f"its status {str(status)[:40]!r} is neither a success nor a failure, such as SUCCESS or FAILED"
        )
    return True
