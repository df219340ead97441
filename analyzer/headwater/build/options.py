"""How a build does its work."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from headwater.build.changes import ChangeSet
from headwater.build.derive import analyses
from headwater.model.digests import number_for

Progress = Callable[[str, int, int | None], None]  # what is being done, how much is done, and of how much


def quietly(doing: str, done: int, total: int | None) -> None:
    """Report no progress."""


@dataclass(frozen=True)
class BuildOptions:
    workers: int = 1
    analyze: analyses.Analyze = analyses.analyze
    progress: Progress = quietly
    # How many stored processes may be derived again because of others. A reader sets it, to answer at once.
    most_dependents: int | None = None
    most_edges: int | None = None  # likewise: past these, one process's wide statements are refused

    def analyze_for_process(self) -> analyses.Analyze:
        return analyses.EdgeAllowance(self.analyze, self.most_edges) if self.most_edges else self.analyze

    def admitted(self, changes: ChangeSet, keys: Collection[str]) -> set[str]:
        """Take these processes into the change, or else none that is not in it yet."""
        new = {key for key in keys if key not in changes.entries}
        if self.most_dependents is not None and changes.dependents + len(new) > self.most_dependents:
            changes.postponed |= new
            return set(keys) - new
        changes.dependents += len(changes.open(map(number_for, new)))
        return set(keys)
