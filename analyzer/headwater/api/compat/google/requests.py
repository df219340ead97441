"""The request bodies, as protobuf's JSON has them: either spelling of a key, and enums by name or number."""

from typing import Annotated, Any, Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from headwater.graph.search import EdgeFilter, Way
from headwater.model import times
from headwater.model.edges import ROLES

_DEFAULT_PAGE, _MAX_PAGE = 10, 100
_DEFAULT_DEPTH, _DEFAULT_RESULTS = 5, 1000
_MAX_KEYS = 100

ResourceName = Annotated[str, Field(min_length=1, max_length=20_000)]


class ProtoMessage(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        if len(given) > _MAX_KEYS:
            raise ValueError(f"it has over {_MAX_KEYS} keys")
        return {name: value for name, value in given.items() if value is not None}


class EntityReference(ProtoMessage):
    fully_qualified_name: str = Field(min_length=1, max_length=4000)
    field: list[Annotated[str, Field(min_length=1, max_length=500)]] = Field(
        [], max_length=20, description="One column's path. Empty for the dataset, `*` for all its columns."
    )

    @model_validator(mode="after")
    def _has_prefix(self) -> Self:
        if not {":", "/"} & set(self.fully_qualified_name):
            raise ValueError("fullyQualifiedName needs a prefix, as in bigquery:project.dataset.table")
        return self


class MultipleEntityReference(ProtoMessage):
    entities: list[EntityReference] = Field(min_length=1, max_length=20)


class RootCriteria(ProtoMessage):
    entities: MultipleEntityReference


class Interval(ProtoMessage):
    start_time: AwareDatetime | None = None
    end_time: AwareDatetime | None = None

    @model_validator(mode="after")
    def _has_one_end(self) -> Self:
        if self.start_time and self.end_time:
            raise ValueError("at most one of startTime and endTime can be set")
        return self


class SearchFilters(ProtoMessage):
    dependency_types: list[Literal["DEPENDENCY_TYPE_UNSPECIFIED", "EXACT_COPY", "OTHER", 0, 1, 3]] = Field(
        default=[], max_length=10
    )
    entity_set: Literal["ENTITY_SET_UNSPECIFIED", "ENTITIES", 0, 1] = 0
    time_range: Interval = Interval()

    @property
    def follow(self) -> EdgeFilter:
        copies, others = (
            not set(self.dependency_types).isdisjoint(kind) for kind in (("EXACT_COPY", 1), ("OTHER", 3))
        )
        roles = [role for role in ROLES if copies == others or (role == "identity") == copies]
        if self.entity_set in ("ENTITIES", 1):
            roles = [role for role in roles if role == "dataset"]
        since, until = (
            times.to_micros(time) if time else None
            for time in (self.time_range.start_time, self.time_range.end_time)
        )
        return EdgeFilter(roles=None if len(roles) == len(ROLES) else roles, since=since, until=until)


class SearchLimits(ProtoMessage):
    max_depth: int = Field(default=0, ge=0, le=100, description="0 is the default, 5.")
    max_results: int = Field(default=0, ge=0, le=10_000, description="0 is the default, 1,000.")
    max_process_per_link: int = Field(default=0, ge=0, le=100)

    @property
    def depth(self) -> int:
        return self.max_depth or _DEFAULT_DEPTH

    @property
    def results(self) -> int:
        return self.max_results or _DEFAULT_RESULTS


class ParentRequest(ProtoMessage):
    parent: str = Field("", description="Ignored: the path names the parent.")


class SearchLineageStreamingRequest(ParentRequest):
    locations: list[ResourceName] = Field(min_length=1, max_length=100)
    root_criteria: RootCriteria
    direction: Literal["DOWNSTREAM", "UPSTREAM", 1, 2]
    filters: SearchFilters = SearchFilters()
    limits: SearchLimits = SearchLimits()

    @property
    def way(self) -> Way:
        return "downstream" if self.direction in ("DOWNSTREAM", 1) else "upstream"


class PagedRequest(ParentRequest):
    page_size: int = Field(default=0, ge=0, description="0 is the default, 10. More than 100 counts as 100.")
    page_token: str = ""

    @property
    def size(self) -> int:
        return min(self.page_size or _DEFAULT_PAGE, _MAX_PAGE)


class SearchLinksRequest(PagedRequest):
    source: EntityReference | None = None
    target: EntityReference | None = None
    sources: MultipleEntityReference | None = None
    targets: MultipleEntityReference | None = None

    @model_validator(mode="after")
    def _has_one_criterion(self) -> Self:
        if [self.source, self.target, self.sources, self.targets].count(None) != 3:
            raise ValueError("set exactly one of source, target, sources and targets")
        if len({entity.fully_qualified_name for entity in self.entities}) > 1:
            raise ValueError("all of sources or targets must have the same fullyQualifiedName")
        return self

    @property
    def entities(self) -> list[EntityReference]:
        several = self.sources or self.targets
        return several.entities if several else [each for each in (self.source, self.target) if each]

    @property
    def way(self) -> Way:
        return "downstream" if self.source or self.sources else "upstream"


class BatchSearchLinkProcessesRequest(PagedRequest):
    links: list[ResourceName] = Field(min_length=1, max_length=100)
