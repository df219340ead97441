"""The dbt commands that dagster-dbt runs in a step. Each model is a process of its own, with its SQL."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from dagster import AssetKey, AssetSpec

from headwater.emit import Executed, Observations
from headwater.emit.tables import edges_of
from headwater.model.dataset import DEFAULT_NAMESPACE, Dataset
from headwater.model.edges import Edge
from headwater.model.process import Capture
from headwater.sources.connections import Defaults
from headwater.sources.dbt.manifest import DbtManifest, Node, raw
from headwater.sources.dbt.nodes import Nodes
from headwater.sources.dbt.profile import profile_namespace
from headwater.sources.dbt.results import RUN_RESULTS, Result, read_results

_RUN_FOLDER = re.compile(r"^.*?/(?=compiled/)")  # with it in their names, no two runs would be alike
_UNIQUE_ID = "dagster_dbt/unique_id"


@dataclass(frozen=True)
class ModelRun:
    key: AssetKey
    table: Dataset
    result: Result
    observed: Observations
    source: str  # as its author wrote it


class Invocation:
    """One command, known by the arguments with which dagster-dbt starts it."""

    def __init__(self, arguments: Mapping[str, Any]) -> None:
        self._arguments = arguments
        self._project = Path(arguments["project_dir"])
        self._target = self._project / arguments["target_path"]  # which is new for each command

    def model_runs(self, specs: Iterable[AssetSpec]) -> Iterator[ModelRun]:
        """Once it has ended: the assets that it has built or failed to build."""
        keys = {spec.metadata.get(_UNIQUE_ID): spec.key for spec in specs}
        results = [each for each in read_results(self._target / RUN_RESULTS) if each.unique_id in keys]
        if not results:
            return
        nodes = self._nodes()
        for result in (each for each in results if each.wrote_at or each.has_failed):
            node = nodes.manifest.nodes[result.unique_id]
            table, observed = nodes.dataset(node), _observations(nodes.capture(node))
            observed.write(table).count(result.rows or None)
            yield ModelRun(keys[result.unique_id], table, result, observed, raw(node))

    def edges_into(self, spec: AssetSpec) -> tuple[list[Edge], dict[str, AssetKey]]:
        """While it runs: the edges into a model that it has just built, and the assets of their sources."""
        nodes = self._uncompiled_nodes
        if not (node := nodes.manifest.nodes.get(str(spec.metadata.get(_UNIQUE_ID)))):
            return [], {}
        file = self._target / "compiled" / node["package_name"] / node["original_file_path"]
        capture = nodes.capture(node | {"compiled_code": file.read_text("utf-8")} if file.is_file() else node)
        edges = [each for each in edges_of(_observations(capture)) if each.target == nodes.dataset(node).key]
        parents = nodes.manifest.relations_behind(node)
        return edges, {nodes.dataset(each).key: self._key_of(each) for each in parents}

    @cached_property
    def _uncompiled_nodes(self) -> Nodes:
        """dbt writes a manifest as it starts, and again with the compiled SQL as it ends."""
        return self._nodes()

    def _nodes(self) -> Nodes:
        manifest = DbtManifest(self._target / "manifest.json", self._project)
        namespace = profile_namespace(manifest, self._arguments["env"].get("DBT_PROFILES_DIR"))
        return Nodes(manifest, Defaults(namespace or DEFAULT_NAMESPACE, manifest.dialect), "", {})

    def _key_of(self, node: Node) -> AssetKey:
        given = self._arguments
        translate = given["dagster_dbt_translator"].get_asset_spec
        spec: AssetSpec = translate(given["manifest"], node["unique_id"], given.get("dbt_project"))
        return spec.key


def _observations(capture: Capture) -> Observations:
    found = Observations(watched=True)
    for edge in capture.edges:
        found.read(Dataset.from_key(edge.source))
    for script in capture.scripts:
        file = script.file and _RUN_FOLDER.sub("target/", script.file)
        found.statements.append(replace(Executed.of(script), file=file))
    return found
