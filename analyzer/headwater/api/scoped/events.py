"""A stored OpenLineage event, without the parts that a caller may not see."""

from collections.abc import Iterator

from headwater.api.scoped.visibility import Visibility
from headwater.api.scopes import Scope
from headwater.sources.openlineage.fields import Json

# What each facet needs. One that is not listed may hold anything, and needs them all.
_EVERYTHING = frozenset({Scope.LINEAGE, Scope.COLUMNS, Scope.PROCESSES, Scope.CATALOG_READ})
_NEEDS: dict[str, set[Scope]] = {
    **{name: set() for name in ("nominalTime", "outputStatistics", "inputStatistics")},
    **{name: set() for name in ("datasetType", "lifecycleStateChange", "symlinks")},
    **{name: {Scope.PROCESSES} for name in ("sql", "jobType", "errorMessage", "parent")},
    **{name: {Scope.CATALOG_READ} for name in ("ownership", "documentation")},
    "schema": {Scope.COLUMNS},
    "columnLineage": {Scope.COLUMNS, Scope.PROCESSES},  # its descriptions quote SQL
}
_PARTS: dict[str, set[Scope]] = {
    "run": set(),
    "job": {Scope.PROCESSES},
    **{name: {Scope.LINEAGE} for name in ("dataset", "inputs", "outputs")},
}
_PLAIN_FIELDS = ("eventType", "eventTime", "producer", "schemaURL")


def visible_event(event: Json, seen: Visibility) -> Json:
    def may_see(name: str, facet: object) -> bool:
        jobs = filter(seen.process, _job_keys(facet))
        return seen.can(*_NEEDS.get(name, _EVERYTHING)) and all(map(seen.sees_process, jobs))

    def part(whole: Json) -> Json:
        kept: Json = {name: whole[name] for name in ("runId", "namespace", "name") if name in whole}
        for group in ("facets", "inputFacets", "outputFacets"):
            if isinstance(facets := whole.get(group), dict):
                kept[group] = {name: facet for name, facet in facets.items() if may_see(name, facet)}
        return kept

    parts = [name for name, scopes in _PARTS.items() if seen.can(*scopes)]
    shown = {name: event[name] for name in _PLAIN_FIELDS if name in event}
    for name in parts:
        if isinstance(value := event.get(name), dict):
            shown[name] = part(value)
        elif isinstance(value, list):
            shown[name] = [part(each) for each in value if isinstance(each, dict)]
    return shown


def _job_keys(facet: object) -> Iterator[str]:
    """The jobs that a facet names, such as a parent or an upstream DAG."""
    waiting = [facet]
    while waiting:
        match waiting.pop():
            case dict(found):
                if isinstance(job := found.get("job"), dict):
                    yield f"{job.get('namespace')}/{job.get('name')}"
                waiting += found.values()
            case list(found):
                waiting += found
