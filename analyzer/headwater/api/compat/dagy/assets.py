"""Datasets, and the graph around one."""

from collections.abc import Iterable
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import Field

from headwater.api.dependencies import ViewDep, needs
from headwater.api.replies import Reply
from headwater.api.scoped.view import ScopedView
from headwater.api.scopes import Scope
from headwater.graph.facts import Node
from headwater.graph.graph import Direction
from headwater.model.dataset import is_query
from headwater.model.edges import Kind
from headwater.model.errors import NotFoundError

router = APIRouter(prefix="/lineage/assets", tags=["Dagy: lineage"], dependencies=needs(Scope.LINEAGE))


class AssetNode(Reply):
    key: str
    namespace: str
    name: str
    subtype: str


class AssetList(Reply):
    assets: list[AssetNode]
    count: int
    total: int = Field(description="How many fit, before the limit.")
    enabled: bool = True


class AssetEdge(Reply):
    source: str = Field(serialization_alias="from")
    target: str = Field(serialization_alias="to")
    kind: Kind
    depth: int
    expired: bool


class AssetGraph(Reply):
    root: str
    nodes: list[AssetNode]
    edges: list[AssetEdge]
    enabled: bool = True
    truncated: bool = False
    cut_by: Literal["depth", "limit"] | None = None
    version: int


@router.get("")
def list_assets(
    view: ViewDep,
    search: Annotated[str, Query(description="Part of a key in any case, or any spelling of one.")] = "",
    limit: Annotated[int, Query(ge=1, le=1000)] = 200,
) -> AssetList:
    """The datasets of the graph, by key. Those whose own name is the search come first."""
    keys = [key for key in view.dataset_keys(search) if not is_query(key)]
    assets = _assets(view, keys[:limit])
    return AssetList(assets=assets, count=len(assets), total=len(keys))


@router.get("/{key:key}/graph")
def get_asset_graph(
    key: str,
    view: ViewDep,
    direction: Direction = "both",
    depth: Annotated[int, Query(ge=0, le=25)] = 3,
    limit: Annotated[int, Query(ge=1, le=100_000, description="The most edges.")] = 10_000,
) -> AssetGraph:
    """The datasets upstream and downstream of one. A dataset that only the catalog has stands alone."""
    root = view.find(key) or (view.whole_key(key) if view.caller.can(Scope.CATALOG_READ) else None)
    if root is None:
        raise NotFoundError(f"No dataset has the key {key!r}.", [view.node(key).key])
    walk = view.walk([Node(root)], direction, depth, limit)
    links = walk.links
    return AssetGraph(
        root=root,
        nodes=_assets(view, dict.fromkeys([root, *(link.far.key for link in links)])),
        edges=[AssetEdge.model_validate(link) for link in links],
        truncated=bool(walk.cut_by),
        cut_by=walk.cut_by,
        version=view.version,
    )


def _assets(view: ScopedView, keys: Iterable[str]) -> list[AssetNode]:
    return [AssetNode.model_validate(each) for each in view.records(keys)]
