"""Who is asking."""

from collections.abc import Callable
from dataclasses import dataclass

from headwater.api.scopes import READ_SCOPES, Scope
from headwater.model.errors import HeadwaterError


class ForbiddenError(HeadwaterError):
    """The caller is known, and may not do this."""


@dataclass(frozen=True)
class Caller:
    name: str
    scopes: frozenset[Scope]
    may_read_dag: Callable[[str], bool] | None = None  # None: every DAG. It may block, so ask in a thread.

    def can(self, *scopes: Scope) -> bool:
        return self.scopes.issuperset(scopes)

    def require(self, *scopes: Scope, when: object = True) -> None:
        if when and (missing := [scope for scope in scopes if scope not in self.scopes]):
            raise ForbiddenError(f"This needs the scope {' and '.join(missing)}, which {self.name} lacks.")

    @property
    def sees_every_process(self) -> bool:
        return self.can(Scope.PROCESSES) and self.may_read_dag is None

    @property
    def sees_everything(self) -> bool:
        return self.scopes >= READ_SCOPES and self.may_read_dag is None
