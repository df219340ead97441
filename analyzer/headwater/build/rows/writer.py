"""The rows of one process. Its entities are numbered within it, until `ids` gives them the store's."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from headwater.build.captures.dependencies import Dependencies
from headwater.build.derive.analyses import Columns, names_of
from headwater.build.derive.context import ProcessContext
from headwater.build.derive.folders import covered_by
from headwater.build.derive.lineage import CaptureLineage, QuotedStatement, ResolvedMention
from headwater.build.derive.retirement import Statuses, with_overall, worst
from headwater.build.derive.supersession import replacements
from headwater.graph.routines import RoutineUse
from headwater.graph.schemas import encode_columns
from headwater.model.dataset import Dataset
from headwater.model.digests import number_for
from headwater.model.edges import REFRESHING, Edge, edge_columns
from headwater.model.problems import Problem
from headwater.model.process import Process, Sighting
from headwater.store.index import Array
from headwater.store.tables import CODES, STATE

Row = dict[str, Any]

_EdgeKey = tuple[int, int, str, str | None, str | None]  # its ends, its role and its paths

EDGE_NUMBERS = [
    field.name for field in STATE["edges"] if field.type != pa.string() and field.name != "process"
]
EDGE_TEXTS = [field.name for field in STATE["edges"] if field.type == pa.string()]
_CODE_OF = {column: {name: n for n, name in enumerate(names)} for column, names in CODES.items()}


class ProcessRows(NamedTuple):
    datasets: list[tuple[str, Dataset]]  # identity and spelling; entity n is dataset n, then come the columns
    columns: list[tuple[int, str]]  # dataset and identity
    spellings: dict[int, str]  # of the entities that are not spelled as their identity
    edges: Array  # a row for each of EDGE_NUMBERS, and a column for each edge; -1 for none
    texts: dict[str, list[str | None]]  # those of EDGE_TEXTS that any edge has
    statements: list[Row]
    mentions: list[Row]
    problems: list[Problem]
    dependencies: list[Row]
    asked: dict[str, int]  # the digest of each schema that the SQL asked for
    routines: list[RoutineUse]
    answers: dict[str, int]  # the digest of the answer to each question about routines
    families: set[str]  # the identities of those that it writes
    redundant: set[int]  # the sightings that give nothing
    fell_back: bool  # on a file's last good text


def schema_digest(names: Columns | None) -> int:
    return 0 if names is None else number_for("\0".join(map(str, names)))


def sightings_of(process: Process) -> list[Sighting]:
    """A file's last good text counts as one more sighting, which nothing replaces."""
    return [*process.sightings, *([Sighting(process.fallback, "fallback")] if process.fallback else [])]


def migration_cells(process: Process) -> Row:
    migration = process.migration
    return {"series": migration and migration.series, "position": migration and migration.order}


@dataclass(slots=True)
class _Evidence:
    """The best of the ways in which a process's sightings give one edge."""

    edge: Edge
    expired: bool
    sighting: int
    first_statement: int  # of that sighting, among those of all

    @property
    def doubt(self) -> tuple[bool, ...]:
        return self.expired, self.edge.kind == "usage", self.edge.masking, self.edge.assumed


class RowWriter:
    """Gathers the sightings of a process, newest first, into one row for each edge."""

    def __init__(
        self, dependencies: Dependencies, lineages: list[CaptureLineage], context: ProcessContext
    ) -> None:
        self._depends_on, self._context = dependencies, context
        self._shown = {n.resolved.identity: n.resolved.dataset for each in lineages for n in each.mentions}
        self._twins = _twins(dependencies, lineages)
        self._ids: dict[tuple[str | None, str | None], int] = {
            (i, None): n for n, i in enumerate(self._shown)
        }
        self._columns: dict[tuple[int, str], int] = {}
        self._spellings: dict[int, str] = {}
        self._edges: dict[_EdgeKey, _Evidence] = {}
        self._first_seen: dict[_EdgeKey, int] = {}
        self._statements: list[QuotedStatement] = []
        self._mentions: list[Row] = []
        self._problems: dict[Problem, None] = {}
        self._routines: dict[object, RoutineUse] = {}
        self._spoken_for: set[tuple[Any, ...]] = set()
        self._written_at: dict[str, int] = {}
        self._redundant: set[int] = set()
        self._families: set[str] = set()

    def add(
        self, number: int, sighting: Sighting, lineage: CaptureLineage, own: Statuses, is_donor: bool
    ) -> None:
        """`own` is how the process's other runs leave it. A donor lends its metadata to a later sighting."""
        statuses = self._with_context(number, own)
        gives_edges = sighting.applied and self._add_edges(number, sighting, lineage, statuses)
        last_writes = {
            target
            for target, operation in lineage.operations.items()
            if (operation in REFRESHING or operation == "drop")
            and (sighting.wrote_at or 0) > self._written_at.get(target, 0)
        }
        self._written_at |= dict.fromkeys(last_writes, sighting.wrote_at or 0)
        self._families |= {
            m.resolved.identity
            for m in lineage.mentions
            if m.mention.use == "output"
            and (m.resolved.is_member or ("*" in m.resolved.dataset.name and not m.resolved.dataset.is_path))
        }
        # A write that another process has superseded stays on record, so that its edges can come back.
        on_record = last_writes | {target for target in lineage.operations if statuses[target] != own[target]}
        if own[None] != "standing" and not gives_edges and not on_record:
            self._redundant |= set() if is_donor else {number}
            return
        self._add_mentions(number, sighting.applied, lineage, statuses, on_record)
        if statuses[None] == "standing" and not sighting.expired:
            self._problems |= dict.fromkeys(lineage.problems)
        if statuses[None] == "standing" and sighting.applied:
            for use in lineage.routines:
                key = use.namespace, replace(use.what, line=1)
                self._routines.setdefault(key, use._replace(sighting=number, seen=sighting.last_seen))

    def _with_context(self, number: int, own: Statuses) -> Statuses:
        others = self._context.superseded
        if not others:
            return own
        return with_overall({t: worst(each, others.get((number, str(t)), each)) for t, each in own.items()})

    def finish(self, fell_back: bool) -> ProcessRows:
        quoted: dict[int, int] = {}
        keys, best = list(self._edges), list(self._edges.values())
        cells = edge_columns([each.edge for each in best])
        cells |= {name: [codes[each] for each in cells[name]] for name, codes in _CODE_OF.items()}
        cells |= {
            "source": [key[0] for key in keys],
            "target": [key[1] for key in keys],
            "expired": [each.expired for each in best],
            "sighting": [each.sighting for each in best],
            "first_seen": [self._first_seen.get(key, -1) for key in keys],
            "excluded": [each and json.dumps(sorted(each)) for each in cells["excluded"]],
            "statement": [
                quoted.setdefault(each.first_statement + each.edge.statement, len(quoted))
                if each.edge.origin == "parsed"
                else -1
                for each in best
            ],
            "nested": [key[3] is not None or key[4] is not None for key in keys],
            "span_start": cells["start"],
            "span_end": cells["end"],
        }
        asked = {identity: schema_digest(names) for identity, names in self._depends_on.asked.items()}
        return ProcessRows(
            list(self._shown.items()),
            list(self._columns),
            self._spellings,
            np.array([cells[name] for name in EDGE_NUMBERS], np.int64),
            {name: [each or None for each in cells[name]] for name in EDGE_TEXTS if any(cells[name])},
            [self._statements[place]._asdict() | {"number": number} for place, number in quoted.items()],
            self._mentions,
            list(self._problems),
            list(self._dependencies(asked)),
            asked,
            list(self._routines.values()),
            self._depends_on.answers,
            self._families,
            self._redundant,
            fell_back,
        )

    def _add_edges(
        self, number: int, sighting: Sighting, lineage: CaptureLineage, statuses: Statuses
    ) -> bool:
        first, gives_edges, ids = len(self._statements), False, self._ids
        self._statements += lineage.statements
        for edge in lineage.edges:
            source, target = ids.get(edge[:2]), ids.get(edge[2:4])
            source = self._entity(*edge[:2]) if source is None else source
            target = self._entity(str(edge.target), edge.target_column) if target is None else target
            key = source, target, edge.role, edge.path, edge.target_path
            status = statuses.get(edge.target) or statuses[None]
            if sighting.first_seen is not None:
                self._first_seen[key] = min(
                    self._first_seen.get(key, sighting.first_seen), sighting.first_seen
                )
            if status != "retired":
                evidence = _Evidence(
                    edge, edge.expired or sighting.expired or status == "expired", number, first
                )
                known = self._edges.setdefault(key, evidence)
                gives_edges |= known is evidence or self._improve(key, known, evidence)
        return gives_edges

    def _improve(self, key: _EdgeKey, known: _Evidence, other: _Evidence) -> bool:
        """Keep the surer evidence, and stop only the names that both stop. True if `other` adds anything."""
        best = self._edges[key] = other if other.doubt < known.doubt else known
        stopped = tuple(name for name in known.edge.excluded if name in other.edge.excluded)
        is_wider = stopped != known.edge.excluded
        best.edge = best.edge._replace(excluded=stopped)
        return best is other or is_wider

    def _add_mentions(
        self, number: int, applied: bool, lineage: CaptureLineage, statuses: Statuses, on_record: set[str]
    ) -> None:
        """The newest word on a dataset is current. An older write is kept too, for its operation."""
        said, replaced = set(), replacements(lineage)
        common = {"sighting": number, "applied": applied, "context": self._context.digest}
        for named in lineage.mentions:
            identity, mention = named.resolved.identity, named.mention
            is_output = mention.use == "output"
            stands = statuses[identity if is_output else None] != "retired"
            covers = covered_by(named) if stands else None
            topic = identity, mention.use, applied, mention.columns is not None and mention.authority
            current = stands and topic not in self._spoken_for
            if current or covers or (is_output and (stands or identity in on_record)):
                said.add(topic)
                row = self._mention(named, current) | common | {"covers": covers}
                if is_output:
                    row |= {"operation": lineage.operations[identity], "replaces": replaced.get(identity)}
                self._mentions.append(row)
        self._spoken_for |= said | {(*topic[:3], False) for topic in said}

    def _entity(self, dataset: str, column: str | None) -> int:
        """Spellings that differ in case are one column, unless its table is known to have both."""
        if (found := self._ids.get((dataset, column))) is None:
            assert column is not None
            identity = column if (dataset, column.lower()) in self._twins else column.lower()
            key = self._ids[dataset, None], identity
            found = self._ids[dataset, column] = self._columns.setdefault(
                key, len(self._shown) + len(self._columns)
            )
            if column != identity:
                self._spellings[found] = max(column, self._spellings.get(found, ""))
        return found

    def _mention(self, named: ResolvedMention, current: bool) -> Row:
        (identity, dataset, partition, _), mention, alterations = (
            named.resolved,
            named.mention,
            named.alterations,
        )
        row: Row = {
            "dataset": self._ids[identity, None],
            "current": current,
            "indirect": named.indirect,
            "quoted": named.quoted,
            "namespace": dataset.namespace,
            "name": dataset.name,
            "use": mention.use,
            "subtype": mention.subtype,
            "partition": partition if mention.use == "output" else None,
        }
        columns = (*(mention.columns or ()), *mention.column_notes) if current else ()
        row["column_ids"] = [self._entity(identity, column.name) for column in columns]
        if not current:
            return row
        notes = [column for column in columns if column.description or column.tags]
        return row | {
            "authority": mention.authority if mention.columns is not None or alterations else None,
            "columns": None if mention.columns is None else encode_columns(mention.columns),
            "alterations": json.dumps([asdict(each) for each in alterations]) if alterations else None,
            "column_notes": encode_columns(notes) if notes else None,
            "owner": mention.owner,
            "description": mention.description,
            "tags": mention.tags or None,
            "freshness_sla_seconds": mention.freshness_sla_seconds,
        }

    def _dependencies(self, asked: dict[str, int]) -> Iterator[Row]:
        for (namespace, name), (identity, dataset, *_) in self._depends_on.spellings.items():
            yield {
                "namespace": namespace,
                "name": name,
                "dataset": number_for(identity),
                "naming": number_for(dataset.key),
                "schema": asked.get(identity),
            }


def _twins(dependencies: Dependencies, lineages: list[CaptureLineage]) -> set[tuple[str, str]]:
    """The datasets and lower-case names that some schema has in two spellings."""
    schemas = [(identity, names_of(names)) for identity, names in dependencies.asked.items() if names]
    for named in (named for lineage in lineages for named in lineage.mentions if named.mention.columns):
        schemas.append((named.resolved.identity, [column.name for column in named.mention.columns or ()]))
    twins = set()
    for identity, names in schemas:
        if not "".join(names).islower():
            twins |= {(identity, name) for name, n in Counter(map(str.lower, set(names))).items() if n > 1}
    return twins
