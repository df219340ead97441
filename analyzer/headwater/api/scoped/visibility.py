"""Which processes, datasets and entities exist for a caller."""

from collections.abc import Iterable

from headwater.api.caller import Caller
from headwater.api.scopes import Scope
from headwater.catalog import ids
from headwater.catalog.entities import Entity
from headwater.graph.facts import ProcessInfo
from headwater.graph.graph import Graph
from headwater.model.dataset import QUERY_NAMESPACE, is_query
from headwater.model.errors import NotFoundError


class Visibility:
    def __init__(self, caller: Caller, graph: Graph) -> None:
        self.caller, self.can, self._graph = caller, caller.can, graph

    def process(self, key: str) -> ProcessInfo | None:
        return self._graph.processes.get(key)

    def sees_dags(self, dag_ids: Iterable[str]) -> bool:
        return self.caller.may_read_dag is None or all(map(self.caller.may_read_dag, dag_ids))

    def sees_process(self, key: str) -> bool:
        if self.caller.sees_every_process:
            return True
        process = self.process(key) if self.can(Scope.PROCESSES) else None
        return process is not None and self.sees_dags(process.dags)

    def sees_runs_of(self, key: str) -> bool:
        if not self.can(Scope.RUNS):
            return False
        process = self.process(key)
        return self.sees_dags(process.dags) if process else self.caller.may_read_dag is None

    def sees_dataset(self, key: str) -> bool:
        """A query's node is named after its process, and is hidden with it. No edge leaves such a node."""
        if not is_query(key) or self.caller.sees_every_process:
            return True
        process = key.removeprefix(f"{QUERY_NAMESPACE}/")
        return self.process(process) is None or self.sees_process(process)

    def sees_entity(self, entity: Entity) -> bool:
        if entity.kind == ids.PROCESS:
            return self.sees_process(str(entity.key))
        if entity.kind == ids.DAG:
            return self.can(Scope.PROCESSES) and self.sees_dags([str(entity.dag_id)])
        if entity.kind == ids.COLUMN and not self.can(Scope.COLUMNS):
            return False
        if entity.key in self._graph:
            return self.sees_dataset(str(entity.key))
        return entity.kind in ids.CONTAINERS or self.can(Scope.CATALOG_READ)


def not_found(noun: str, name: str, near: list[str]) -> NotFoundError:
    """It reads the same whether the name is hidden, unknown or ambiguous."""
    return NotFoundError(f"No one {noun} is called {name!r}.{' The nearest are:' if near else ''}", near)
