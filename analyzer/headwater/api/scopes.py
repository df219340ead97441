"""What a caller can be allowed to do. These names are stored with each token: never rename one."""

from enum import StrEnum

from headwater.model.errors import InputError


class Scope(StrEnum):
    LINEAGE = "lineage.read"  # datasets and the edges between them
    COLUMNS = "columns.read"  # columns and their edges
    PROCESSES = "processes.read"  # jobs, files and SQL text
    RUNS = "runs.read"
    EVENTS = "events.write"
    CATALOG_READ = "catalog.read"
    CATALOG_WRITE = "catalog.write"
    CATALOG_DELETE = "catalog.delete"


ALL_SCOPES = frozenset(Scope)
READ_SCOPES = frozenset(scope for scope in Scope if scope.endswith(".read"))
BY_NAME = {scope.value: frozenset({scope}) for scope in Scope} | {"read": READ_SCOPES, "all": ALL_SCOPES}


def scopes_named(text: str) -> list[Scope]:
    """From names that commas or spaces separate."""
    words = text.lower().replace(",", " ").split() or [""]
    if unknown := [word for word in words if word not in BY_NAME]:
        raise InputError(f"There is no scope {unknown[0]!r}. Use {', '.join(BY_NAME)}.")
    return sorted({scope for word in words for scope in BY_NAME[word]})
