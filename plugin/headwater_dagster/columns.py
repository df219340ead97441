"""An asset's column lineage, as the metadata in which Dagster shows it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from dagster import AssetKey, TableColumnDep, TableColumnLineage

from headwater.model.edges import STAR, Edge

METADATA = "dagster/column_lineage"


def metadata(edges: Iterable[Edge], parents: Mapping[str, AssetKey]) -> dict[str, TableColumnLineage]:
    """Dagster's lineage runs between assets, so what comes from any other dataset is left out."""
    sources = defaultdict(set)
    for edge in edges:
        ends = edge.source_column, edge.target_column
        if edge.source in parents and edge.kind == "lineage" and None not in ends and STAR not in ends:
            sources[str(edge.target_column)].add((parents[edge.source], str(edge.source_column)))
    by_column = {name: [TableColumnDep(*each) for each in sorted(found)] for name, found in sources.items()}
    return {METADATA: TableColumnLineage(by_column)} if by_column else {}
