"""Tells whether a loop must be read again, because one round leaves a value for the next."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from headwater.sql.variables import Variable


@dataclass(slots=True)
class Loop:
    start: int  # in the text that is being read
    schema_changes: int  # how many the script had made before it
    read: dict[str, Variable] = field(default_factory=dict)  # each as the first statement to use it saw it

    def note(self, seen: Mapping[str, Variable], now: Mapping[str, Variable]) -> None:
        """`seen` are the variables that a statement names. Those that it has not assigned, it has read."""
        for name, variable in seen.items():
            if name in now and now[name].given is variable.given:
                self.read.setdefault(name, variable)

    def has_grown(self, now: Mapping[str, Variable]) -> bool:
        """Whether a variable has gained a source since a statement of the loop read it."""
        return any(_columns(now[name]) - _columns(then) for name, then in self.read.items() if name in now)


def _columns(variable: Variable) -> set[object]:
    return {(source.table, source.column, source.path) for source in variable.value.flow}
