"""The half of the Python API that only reads. The command line and the HTTP API answer through it too.

Each method imports what only it needs, so that a cold query starts fast.
"""

import os
from collections.abc import Collection, Iterable, Mapping
from datetime import date
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from headwater.catalog.dismissals import without_dismissed
from headwater.catalog.records import FIELDS
from headwater.catalog.snapshot import Catalog
from headwater.client import versions
from headwater.client.catalogs import Catalogs
from headwater.client.reader import Reader
from headwater.client.results import Lineage, Rows, Version
from headwater.client.view import View
from headwater.config import Project
from headwater.graph.graph import Direction
from headwater.graph.search import EdgeFilter
from headwater.model.errors import InputError, NotFoundError
from headwater.model.problems import Problem
from headwater.store.files import open_files

if TYPE_CHECKING:
    from headwater.catalog.access import Audience
    from headwater.catalog.directory import Directory
    from headwater.catalog.entities import Entity, Side
    from headwater.catalog.layers import Layer
    from headwater.catalog.neighbourhood import Neighbours
    from headwater.catalog.search import Match
    from headwater.client.description import Description, RecordDetails
    from headwater.client.doctor import Diagnosis
    from headwater.client.runs import RunDetails
    from headwater.export.files import Exported
    from headwater.graph.diff import Diff
    from headwater.review.coverage import Coverage
    from headwater.review.impact import Impact
    from headwater.review.tags import Tags
    from headwater.review.unused import Unused

T = TypeVar("T")
Path = str | os.PathLike[str]
# A version's number, a time, a view that is already at hand, or None for the latest with the inbox.
When = int | str | date | View | None


class StoreQueries:
    """The questions that a `Store` answers. None of them writes to it."""

    def __init__(
        self,
        location: Path | None = None,
        config: Path | Project | None = None,
        storage_options: Mapping[str, Any] | None = None,
    ) -> None:
        self.project = config if isinstance(config, Project) else Project.find(config)
        self.files = open_files(self.project.store_location(location), **storage_options or {})
        self.location = self.files.location
        self._reader = Reader(self.files)
        self._catalogs = Catalogs(self.files)

    def __repr__(self) -> str:
        return f"headwater.open({self.location!r})"

    # One moment of the store

    def view(self, version: When = None) -> View:
        """The store as it is now, or as it was at a version or a time."""
        if isinstance(version, View):
            return version
        if version is None:
            return self._reader.latest()
        return self._reader.at(lambda known: versions.number_of(known, version))

    def catalog(self, at: When = None) -> Catalog:
        """The catalog over a view, or as it was when a version was committed, or at a time."""
        until = None if at is None or isinstance(at, View) else versions.time_in(at)
        return self._catalogs.over(self.view(at), until)

    def directory(self, at: When = None) -> "Directory":
        """Every entity and relationship, over a view or as of a version or a time."""
        return self.catalog(at).directory

    def is_empty(self) -> bool:
        """Whether nothing has been built, sent or registered here, as when its location is mistyped."""
        view = self.view()
        return not (view.version or view.pending or self.catalog(view).edits.length)

    def versions(self) -> Rows[Version]:
        """The versions that are kept, oldest first."""
        return Rows(versions.kept(self._reader.summaries()), Version)

    # Lineage

    def lineage(
        self,
        key: str,
        column: str | None = None,
        direction: Direction = "both",
        depth: int | None = None,
        limit: int | None = None,
        version: When = None,
        usage: bool = True,
    ) -> Lineage:
        """Where a dataset or a column comes from and goes to. `usage=False` follows lineage edges only.

        >>> for edge in store.lineage("paid", "total", "upstream").edges:
        ...     print(edge.source, edge.source_column, edge.role)
        default/orders status filter
        default/orders amount identity
        """
        graph = self.view(version).graph
        try:
            root = graph.node(key, column)
        except NotFoundError:
            self.catalog(version).refuse_unlinked(key)
            raise
        walk = graph.walk([root], direction, depth, limit, EdgeFilter(usage=usage))
        return Lineage(graph, root, direction, walk)

    def search(self, text: str = "", limit: int | None = None, version: When = None) -> Rows["Match"]:
        """The datasets whose keys hold every word of the text, ignoring case, then the columns that do.

        >>> store.search("total")
        [Match(key='default/paid', column='total', subtype='column')]
        """
        from headwater.catalog.search import Match

        return Rows(_first(self.directory(version).finder.datasets_and_columns(text), limit), Match)

    def describe(self, key: str, version: When = None) -> "Description":
        """A dataset's record, freshness, columns, neighbours, processes and problems.

        >>> found = store.describe("paid")
        >>> found.record.subtype, [column.name for column in found.columns], found.upstream
        ('view', ['email', 'total'], ['default/orders'])
        """
        from headwater.client.description import describe

        return describe(self.catalog(version), key)

    def run(self, run_id: str, dag_id: str | None = None) -> Rows["RunDetails"]:
        """The run with this OpenLineage id, or every run of the Airflow DAG runs with this id."""
        from headwater.client import runs

        return Rows(runs.with_id(self.view(), run_id, dag_id), runs.RunDetails)

    def doctor(self) -> Rows["Diagnosis"]:
        """All that keeps lineage out of the graph, with remedies. It is empty when all is well."""
        from headwater.client import doctor

        return Rows(
            doctor.findings(self.view, lambda: self.catalog().edits, self.files, self.project),
            doctor.Diagnosis,
        )

    def problems(self, version: When = None) -> Rows[Problem]:
        """Where edges may be missing, and the events that were set aside, unless they are dismissed."""
        problems = self.view(version).problems()
        return Rows(without_dismissed(self.catalog(version).edits, problems) if problems else (), Problem)

    def coverage(self, version: When = None) -> "Coverage":
        """The share of tasks, files and columns that is fully traced, and the remedies that add most."""
        from headwater.review.coverage import coverage, shortfalls

        view = self.view(version)
        return coverage(self.catalog(version), [*view.problems(), *shortfalls(view.graph)])

    def notices(self) -> Rows["Diagnosis"]:
        """Those of `doctor`'s findings that are about the deployment. It reads no lineage."""
        from headwater.client import doctor

        return Rows(doctor.notices(self.files), doctor.Diagnosis)

    def export(self, path: Path, format: str | None = None, version: When = None) -> "Exported":
        """Write the graph to a file as `parquet`, `csv` or `openlineage`; by default, as its name says."""
        from headwater.export.files import export

        return export(self.view(version).graph, path, format)

    # Review

    def impact(
        self,
        key: str,
        column: str | None = None,
        depth: int | None = None,
        limit: int | None = None,
        version: When = None,
    ) -> "Impact":
        """All that is downstream of a dataset or a column, through lineage and usage, the riskiest first.

        >>> [(each.key, each.columns) for each in store.impact("orders", "amount").affected]
        [('default/paid', ('total',))]
        """
        from headwater.review.impact import impact

        catalog = self.catalog(version)
        catalog.refuse_unlinked(key)
        return impact(catalog, key, column, depth, limit)

    def unused(self, key: str | None = None, version: When = None) -> "Unused":
        """The columns that nothing known reads, of one dataset or of all."""
        from headwater.review.unused import unused

        return unused(self.catalog(version), key)

    def tags(
        self, key: str | None = None, column: str | None = None, tag: str | None = None, version: When = None
    ) -> "Tags":
        """The columns that have a tag, given or inherited along lineage, each with its path.

        >>> _ = store.tag_column("orders", "email", "pii")
        >>> [(each.key, each.column) for each in store.tags(tag="pii").columns]
        [('default/orders', 'email'), ('default/paid', 'email')]
        """
        from headwater.review.tags import tags

        return tags(self.catalog(version), key, column, tag)

    def diff(self, old: When, new: When = None, limit: int | None = None) -> "Diff":
        """What differs between two versions or times. Without `new`, up to now."""
        from headwater.graph.diff import diff

        return diff(self.view(old).graph, self.view(new).graph, limit)

    def freshness(
        self, keys: str | Iterable[str] = (), version: When = None, explain: bool = False
    ) -> Rows[Any]:
        """Whether these datasets, or all that are in use, were written within their SLAs.

        >>> [(each.status, each.reason) for each in store.freshness("orders")]
        [('unknown', 'no successful write is recorded')]
        """
        from headwater.catalog import causes, freshness

        if explain:
            return Rows(causes.explain(self.catalog(version), as_list(keys) or None), causes.Explained)
        return Rows(freshness.freshness(self.catalog(version), as_list(keys) or None), freshness.Freshness)

    def access(self, keys: str | Iterable[str] = (), version: When = None) -> Rows["Audience"]:
        """Whom all of a dataset's sources allow, and who has access beyond that.

        Without keys, for every dataset that is made from a restricted one.
        """
        from headwater.catalog.access import Audience, audiences

        return Rows(audiences(self.directory(version), as_list(keys) or None), Audience)

    # The catalog

    def records(
        self,
        text: str = "",
        owner: str | None = None,
        tag: str | None = None,
        limit: int | None = None,
        version: When = None,
        breached: bool = False,
    ) -> Rows[dict[str, Any]]:
        """The records with every word of the text in their key, description, owner, tags or columns' tags.

        With `breached`, only those whose data does not keep its contract.
        """
        from headwater.catalog.contracts import contract

        at = self.view() if version is None else version
        keys = self.record_keys(text, owner, tag, at)
        found = self.catalog(at).records(keys if breached else _first(keys, limit))
        fitting = (each for each in found if not breached or contract(each).breaches)
        return Rows((each.to_dict() for each in _first(fitting, limit)), FIELDS)

    def record(self, key: str, version: When = None) -> "RecordDetails":
        """One record, with its columns' tags, its contract's breaches and its freshness."""
        from headwater.client.description import record_details

        return record_details(self.catalog(version), key)

    def record_keys(
        self, text: str = "", owner: str | None = None, tag: str | None = None, version: When = None
    ) -> list[str]:
        """The keys of what `records` gives, which cost far less."""

        return self.directory(version).finder.records(text, owner, tag)

    def entities(
        self,
        text: str = "",
        subtypes: str | Collection[str] = (),
        statuses: str | Collection[str] = (),
        under: str | None = None,
        limit: int | None = None,
        version: When = None,
    ) -> Rows["Entity"]:
        """Search the entities. `subtypes="table", under="prod"` gives all of a database's tables."""
        from headwater.catalog.entities import Entity
        from headwater.catalog.search import Criteria

        directory = self.directory(version)
        criteria = Criteria.of(text, as_list(subtypes), as_list(statuses))
        return Rows(_first(directory.search(criteria, under and directory.resolve(under)), limit), Entity)

    def neighbours(
        self, id: str, layer: str = "Base", active: bool = False, version: When = None
    ) -> dict["Side", "Neighbours"]:
        """An entity's inputs, outputs, parents and children. `active` hides the disabled and the expired."""
        from headwater.catalog.layers import Filters, pick
        from headwater.catalog.neighbourhood import Neighbourhood

        directory = self.directory(version)
        found = Neighbourhood(directory, pick(self.layers(), layer), Filters(active=active), columns=True)
        return found.around(directory.resolve(id))

    def layers(self) -> Rows["Layer"]:
        """The four that ship, and those of headwater.toml. Exactly one is the default."""
        from headwater.catalog.layers import Layer, layers_of

        return Rows(layers_of(self.project), Layer)


def as_list(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(dict.fromkeys(given))


def _first(items: Iterable[T], limit: int | None) -> Iterable[T]:
    if (limit or 0) < 0:
        raise InputError("The limit must be 0 or more.")
    return islice(items, limit)
