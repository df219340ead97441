"""Statements that the database would refuse after a change, though all their names still resolve."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

from headwater import sql
from headwater.graph import lookups, routines
from headwater.graph.graph import Graph
from headwater.model.analysis import Column
from headwater.model.dataset import Dataset
from headwater.model.naming.resolver import qualified
from headwater.model.problems import Problem
from headwater.model.process import Script
from headwater.model.routines import Routine
from headwater.model.types import families
from headwater.review import code
from headwater.review.check.proposal import Proposal

# A view's types come from its query. Those upstream of a change are worked out only this far.
_DEEPEST, _MOST_UPSTREAM = 20, 60


class _Validated(NamedTuple):
    problems: list[Problem]
    tables: dict[str, Sequence[Column]]  # what the process defines, by key


def new_faults(proposal: Proposal) -> Iterator[Problem]:
    """Those of each process that has more faults of a kind than before."""
    for process, (old, new) in sorted(_Validator(proposal).run().items()):
        more = Counter(each.code for each in new.problems) - Counter(each.code for each in old.problems)
        known = {each.message for each in old.problems}
        problems = [replace(each, process=process) for each in new.problems if each.code in more]
        yield from [each for each in problems if each.message not in known] or problems


class _Validator:
    """Validates processes without the change and with it, and follows each type that then differs."""

    def __init__(self, proposal: Proposal) -> None:
        self._proposal, self._graphs = proposal, (proposal.before, proposal.after)
        self._done: dict[str, list[_Validated]] = {}
        self._upstream_left = _MOST_UPSTREAM
        self._triggers = [_trigger_tables(graph) for graph in self._graphs]

    def run(self) -> dict[str, list[_Validated]]:
        proposal, found = self._proposal, {}
        waiting = deque(sorted((proposal.changed | proposal.routines.callers).difference(proposal.unread)))
        seen: set[tuple[object, ...]] = set()
        while waiting:
            process = waiting.popleft()
            found[process] = self._validate(process, 0)
            for key in {write.key for write in lookups.writes_of(proposal.after, [process])}:
                old, new = (tuple(self._columns(side, key, _DEEPEST) or ()) for side in (0, 1))
                if old != new and (key, new) not in seen:
                    seen.add((key, new))
                    waiting += sorted(self._users(key, old, new).difference(waiting, [process]))
        return found

    def _users(self, key: str, old: Sequence[Column], new: Sequence[Column]) -> set[str]:
        """Where columns only come or go, a reader is concerned only if it does not name them all."""
        info, kinds = self._proposal.after.dataset(key), {each.name.lower(): each.type for each in old}
        if any(
            families(kinds.get(each.name.lower(), each.type) or "") != families(each.type or "")
            for each in new
        ):
            triggers = (process for process, tables in self._triggers[1].items() if key in tables)
            return {*info.readers, *info.writers, *triggers}
        scripts = code.scripts_of(self._proposal.after, info.readers)
        unnamed = (process for process, own in scripts.items() if any(map(_takes_any_column, own)))
        return {*unnamed, *info.writers}

    def _validate(self, process: str, depth: int) -> list[_Validated]:
        self._done[process] = [_Validated([], {})] * 2  # for a table that is made from itself
        self._done[process] = [self._on_side(side, process, depth) for side in (0, 1)]
        return self._done[process]

    def _on_side(self, side: int, process: str, depth: int) -> _Validated:
        graph, found = self._graphs[side], _Validated([], {})
        keys = _Keys(chain(*graph.datasets_of(process), self._triggers[side].get(process, ())))

        def schema(script: Script, name: str) -> Sequence[Column] | None:
            return self._columns(side, key, depth + 1) if (key := keys.of(script, name)) else None

        for script in code.scripts_of(graph, [process]).get(process, ()):
            namespace = Dataset.from_key(graph.identify(Dataset(script.namespace, "_"))).namespace
            standing = partial(self._proposal.routines.standing, side, namespace)
            result = sql.validate(script.sql, script.dialect, partial(schema, script), standing)
            for problem in result.problems:
                line = (problem.line or 1) + script.line - 1
                found.problems.append(replace(problem, file=script.file, line=line))
            for name, columns in result.tables.items():
                if key := keys.of(script, name) if name else script.target and graph.find(script.target):
                    found.tables[key] = columns
        return found

    def _columns(self, side: int, key: str, depth: int) -> Sequence[Column] | None:
        graph = self._graphs[side]
        schema = graph.dataset(key).schema if key in graph.entities.by_key else None
        if schema and all(each.type for each in schema):
            return schema
        types: dict[str, str | None] = {}
        for write in (each for each in lookups.writes_into(graph, key) if each.defines):
            if write.process not in self._done and depth < _DEEPEST and self._upstream_left:
                self._upstream_left -= 1
                self._validate(write.process, depth)
            if write.process in self._done and (made := self._done[write.process][side].tables.get(key)):
                schema, types = schema or tuple(made), {each.name.lower(): each.type for each in made}
        return schema and [replace(each, type=each.type or types.get(each.name.lower())) for each in schema]


class _Keys:
    """The datasets of one process, by the names that its SQL gives them."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._by_name = defaultdict(set)
        for key in keys:
            parts = Dataset.from_key(key).name.lower().split(".")
            for start in range(len(parts)):
                self._by_name[".".join(parts[start:])].add(key)

    def of(self, script: Script, name: str) -> str | None:
        keys = (
            self._by_name.get(qualified(name, script.database, script.schema).lower()) or self._by_name[name]
        )
        return min(keys) if len(keys) == 1 else None


def _trigger_tables(graph: Graph) -> dict[str, set[str]]:
    """By process, the tables on which it defines triggers. One that only tests its rows has no edge."""
    found = defaultdict(set)
    for use in routines.published(graph):
        table = use.what.table if isinstance(use.what, Routine) else None
        if table and (key := graph.find(Dataset(use.namespace, table))):
            found[use.process].add(key)
    return found


def _takes_any_column(script: Script) -> bool:
    return not {"*", "natural"}.isdisjoint(sql.tokens(script.sql.replace("$", " "), script.dialect))
