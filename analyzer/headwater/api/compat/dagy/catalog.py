"""Catalog records."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import ConfigDict, Field

from headwater.api.dependencies import StoreDep, ViewDep, needs
from headwater.api.replies import Reply
from headwater.api.scopes import Scope
from headwater.catalog.contracts import Contract
from headwater.catalog.entities import Status
from headwater.catalog.freshness import FreshnessStatus
from headwater.catalog.inputs import Name, RecordEdit, RecordFields
from headwater.catalog.records import ContractColumn, VolumeBounds
from headwater.model.dataset import DEFAULT_NAMESPACE, Dataset

router = APIRouter(prefix="/catalog", tags=["Dagy: catalog"])


class NewDataset(RecordFields):
    namespace: Name = DEFAULT_NAMESPACE
    name: Name


class CatalogDataset(Reply):
    model_config = ConfigDict(populate_by_name=True)

    dataset_key: str = Field(validation_alias="key")
    namespace: str
    name: str
    subtype: str
    status: Status
    owner: str | None
    unit: str | None
    description: str | None
    columns: list[ContractColumn] | None = Field(alias="schema", description="The contract's columns.")
    freshness_sla_seconds: int | None
    volume_bounds: VolumeBounds | None
    tags: list[str]
    contract_version: str | None
    contract_ref: str | None
    access: list[str] | None
    edited: list[str] = Field(description="The fields that a person has set.")
    created_at: str | None
    updated_at: str | None
    in_graph: bool


class DatasetFreshness(Reply):
    status: FreshnessStatus
    age_seconds: int | None
    sla_seconds: int | None


class CatalogDetail(CatalogDataset):
    contract: Contract
    freshness: DatasetFreshness


class CatalogList(Reply):
    datasets: list[CatalogDataset]
    count: int
    truncated: bool


class CatalogResults(Reply):
    query: str
    results: list[CatalogDataset]
    count: int
    truncated: bool


@router.post("/datasets", status_code=201, dependencies=needs(Scope.CATALOG_WRITE))
def register_dataset(body: NewDataset, store: StoreDep) -> CatalogDataset:
    """Register a dataset, whether the graph has it or not. A record that exists keeps omitted fields."""
    fields = {name: value for name, value in body.given().items() if name not in Dataset._fields}
    return CatalogDataset.model_validate(store.add_record(Dataset(body.namespace, body.name), fields))


@router.get("/datasets", dependencies=needs(Scope.CATALOG_READ))
def list_datasets(
    view: ViewDep,
    owner: str | None = None,
    tag: str | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 200,
) -> CatalogList:
    """The records, by key. Every dataset of the graph has one."""
    keys = view.record_keys("", owner, tag)
    shown = list(map(CatalogDataset.model_validate, view.records(keys[:limit])))
    return CatalogList(datasets=shown, count=len(shown), truncated=len(keys) > limit)


@router.get("/search", dependencies=needs(Scope.CATALOG_READ))
def search_catalog(
    view: ViewDep,
    q: Annotated[str, Query(max_length=2000, description="Words in the key, description, owner or tags.")],
    owner: str | None = None,
    tag: str | None = None,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
) -> CatalogResults:
    """The records that hold every word, ignoring case."""
    keys = view.record_keys(q, owner, tag)
    shown = list(map(CatalogDataset.model_validate, view.records(keys[:limit])))
    return CatalogResults(query=q, results=shown, count=len(shown), truncated=len(keys) > limit)


@router.get("/datasets/{key:key}", dependencies=needs(Scope.CATALOG_READ))
def get_dataset(key: str, view: ViewDep) -> CatalogDetail:
    """A record with its contract and its freshness."""
    record = view.record(key)
    return CatalogDetail(
        **dict(CatalogDataset.model_validate(record)),
        contract=view.contract(record.key),
        freshness=DatasetFreshness.model_validate(view.freshness([record.key])[record.key]),
    )


@router.put("/datasets/{key:key}", dependencies=needs(Scope.CATALOG_WRITE))
def update_dataset(key: str, body: RecordEdit, store: StoreDep) -> CatalogDataset:
    """Change some fields. One that is left out is kept, and null clears one."""
    return CatalogDataset.model_validate(store.set_record(key, body.new_values(), body.base))


@router.delete("/datasets/{key:key}", status_code=204, dependencies=needs(Scope.CATALOG_DELETE))
def delete_dataset(key: str, store: StoreDep) -> None:
    """Take a record out of the catalog. The dataset's lineage stays, and so does its data."""
    store.remove_record(key)
