"""OpenLineage's facets, as JSON. Each function gives `{name: facet}`, so that they add up with `|`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from headwater import __version__
from headwater.model.analysis import Column
from headwater.model.dataset import Dataset
from headwater.model.edges import Edge
from headwater.model.runs import FACET
from headwater.model.runs import Json as Json

Facets = dict[str, Json]

PRODUCER = f"urn:headwater:{__version__}"
DEFINITIONS = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/"
_SCHEMAS = {  # each facet's version and definition
    "columnLineage": ("1-2-0", "ColumnLineageDatasetFacet"),
    "dataQualityAssertions": ("1-2-0", "DataQualityAssertionsDatasetFacet"),
    "datasetLineage": ("1-0-0", "LineageDatasetFacet"),
    "datasetType": ("1-0-1", "DatasetTypeDatasetFacet"),
    "documentation": ("1-1-0", "DocumentationDatasetFacet"),
    "errorMessage": ("1-0-1", "ErrorMessageRunFacet"),
    "jobOwnership": ("1-0-1", "OwnershipJobFacet"),
    "jobType": ("2-0-4", "JobTypeJobFacet"),
    "lifecycleStateChange": ("1-0-1", "LifecycleStateChangeDatasetFacet"),
    "lineage": ("1-0-0", "LineageJobFacet"),
    "nominalTime": ("1-0-1", "NominalTimeRunFacet"),
    "outputStatistics": ("1-0-2", "OutputStatisticsOutputDatasetFacet"),
    "ownership": ("1-0-1", "OwnershipDatasetFacet"),
    "parent": ("1-2-0", "ParentRunFacet"),
    "processing_engine": ("1-1-1", "ProcessingEngineRunFacet"),
    "schema": ("1-2-0", "SchemaDatasetFacet"),
    "sql": ("1-1-0", "SQLJobFacet"),
    "tags": ("1-0-0", "TagsDatasetFacet"),
}
_NAMES = {"datasetLineage": "lineage", "jobOwnership": "ownership"}  # of jobs and of datasets alike
_FILES = dict.fromkeys(("LineageDatasetFacet", "LineageJobFacet"), "LineageFacet")  # others have their own


def facet(name: str, /, **fields: Any) -> Facets:
    """A standard facet, or a custom one under any other name. Fields that are None are left out."""
    schema = f"{DEFINITIONS}BaseFacet"
    if name in _SCHEMAS:
        version, kind = _SCHEMAS[name]
        schema = f"https://openlineage.io/spec/facets/{version}/{_FILES.get(kind, kind)}.json#/$defs/{kind}"
    return {_NAMES.get(name, name): {"_producer": PRODUCER, "_schemaURL": schema, **_given(fields)}}


def ours(**fields: Any) -> Facets:
    """The `headwater` facet of a run or a dataset."""
    return facet(FACET, **fields)


def description(
    owner: str | None = None,
    text: str | None = None,
    schema: Iterable[Column] = (),
    tags: Iterable[str] = (),
    column_tags: Mapping[str, Iterable[str]] | None = None,
) -> Facets:
    """What the catalog shows of a dataset. The tag `pii` is a flag, and `tier:gold` a key with a value."""
    fields = [_given({"name": c.name, "type": c.type, "description": c.description}) for c in schema]
    labels = [_tag(tag, None) for tag in tags]
    labels += [_tag(tag, column) for column, names in (column_tags or {}).items() for tag in names]
    return {
        **(facet("ownership", owners=[{"name": owner}]) if owner else {}),
        **(facet("documentation", description=text) if text else {}),
        **(facet("schema", fields=fields) if fields else {}),
        **(facet("tags", tags=labels) if labels else {}),
    }


def job_owner(name: str) -> Facets:
    return facet("jobOwnership", owners=[{"name": name}])


def dataset_type(subtype: str) -> Facets:
    if subtype == "materialized_view":
        return facet("datasetType", datasetType="VIEW", subType="MATERIALIZED")
    return facet("datasetType", datasetType=subtype.upper())


def column_lineage(edges: Iterable[Edge], dataset_of: Callable[[str], Dataset]) -> Facets:
    """The edges that lead from columns into one dataset. `dataset_of` names each edge's source."""
    inputs = _inputs_by_column((edge for edge in edges if edge.source_column), dataset_of)
    if not inputs:
        return {}
    fields = {column: {"inputFields": sources} for column, sources in inputs.items() if column}
    return facet("columnLineage", fields=fields, dataset=inputs.get(None, []))


def lineage(edges: Mapping[Dataset, Iterable[Edge]], dataset_of: Callable[[str], Dataset]) -> Facets:
    """A job's facet that holds every edge, given by target."""
    entries = [
        {**target._asdict(), "type": "DATASET", **_lineage_entry(into, dataset_of)}
        for target, into in edges.items()
    ]
    return facet("lineage", entries=entries)


def dataset_lineage(edges: Iterable[Edge], dataset_of: Callable[[str], Dataset]) -> Facets:
    """An output's facet that holds all its edges, so that it is not joined to the job's other inputs."""
    return facet("datasetLineage", **_lineage_entry(edges, dataset_of))


def _lineage_entry(edges: Iterable[Edge], dataset_of: Callable[[str], Dataset]) -> Json:
    inputs = {
        column: [each | {"type": "DATASET"} for each in sources]
        for column, sources in _inputs_by_column(edges, dataset_of).items()
    }
    fields = {column: {"inputs": sources} for column, sources in inputs.items() if column}
    return {"inputs": inputs.get(None, []), "fields": fields}


def _inputs_by_column(
    edges: Iterable[Edge], dataset_of: Callable[[str], Dataset]
) -> dict[str | None, list[Json]]:
    """Under None, what leads to the dataset as a whole. An input's roles are listed together."""
    found: dict[str | None, dict[object, Json]] = defaultdict(dict)
    for edge in edges:
        details = _given({"field": edge.source_column, "excluded": list(edge.excluded) or None})
        if edge.path or edge.target_path:
            details |= _given(
                {"path": edge.path, "targetPath": edge.target_path, "keepsFields": edge.keeps_fields}
            )
        source = {**dataset_of(edge.source)._asdict(), **details, "transformations": []}
        known = found[edge.target_column].setdefault((edge.source, repr(details)), source)
        if (transformation := _transformation(edge)) not in known["transformations"]:
            known["transformations"].append(transformation)
    return {column: list(inputs.values()) for column, inputs in found.items()}


def _transformation(edge: Edge) -> Json:
    """OpenLineage's subtypes are our roles in capitals."""
    subtype = None if edge.role in ("dataset", "unknown") else edge.role.upper()
    kind = "DIRECT" if edge.kind == "lineage" else "INDIRECT"
    return _given({"type": kind, "subtype": subtype, "masking": edge.masking})


def _tag(tag: str, column: str | None) -> Json:
    key, _, value = tag.partition(":")
    return _given({"key": key, "value": value or "true", "field": column})


def _given(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
