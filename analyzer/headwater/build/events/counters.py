"""Tells names that a job numbers run after run, such as `batch_17`, from shards that it writes again."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, pairwise

from headwater.model.dataset import Dataset
from headwater.model.naming.families import counter_in
from headwater.model.naming.resolver import qualified
from headwater.model.process import Capture, Script
from headwater.sql import Outline

# How many runs of a DAG, each with a number of its own, show a family.
_RISING_RUNS = 5
_UNORDERED_RUNS = 20
_MOST_WATCHED = 200  # families, for one job


@dataclass(slots=True)
class Counters:
    """The numbers in what one job has written, by the key of the family that they may form."""

    watched: dict[str, dict[str, list[int]]] = field(default_factory=dict)  # and then by DAG run
    families: list[str] = field(default_factory=list)
    shards: list[str] = field(default_factory=list)  # the numbers of these have come again

    def note(self, dag_run: str, capture: Capture) -> None:
        """Take in a successful run. Mapped instances and retries share their DAG run."""
        written: dict[str, set[int]] = defaultdict(set)
        outputs = (each.dataset for each in capture.mentions if each.use == "output")
        for dataset in chain(outputs, *map(_written_by, capture.scripts)):
            if counter := counter_in(dataset):
                written[Dataset(dataset.namespace, counter.family).key].add(counter.number)
        for family in sorted(written.keys() - {*self.families, *self.shards}):
            self._watch(family, dag_run, written[family])
        for family in list(self.watched)[:-_MOST_WATCHED]:
            del self.watched[family]

    def _watch(self, family: str, dag_run: str, numbers: set[int]) -> None:
        runs = self.watched.pop(family, {})
        earlier = {number for run, each in runs.items() if run != dag_run for number in each}
        runs[dag_run] = sorted(numbers.union(runs.get(dag_run, ())))
        first, *others = runs.values()
        # A run may also drop or update the table of the run before it, but no table is in all the runs.
        if numbers <= earlier or (len(runs) >= _RISING_RUNS and set(first).intersection(*others)):
            self.shards.append(family)
        elif len(runs) >= (_RISING_RUNS if _rises(runs) else _UNORDERED_RUNS):
            self.families.append(family)
        else:
            self.watched[family] = runs


@lru_cache(maxsize=1024)  # most runs have the SQL of the run before
def _written_by(script: Script) -> list[Dataset]:
    outline = Outline(script.sql, script.dialect)
    names = (outline.defines | outline.fills) - outline.temporary
    tables = [Dataset(script.namespace, qualified(name, script.database, script.schema)) for name in names]
    return [*tables, script.target] if script.target else tables


def _rises(runs: dict[str, list[int]]) -> bool:
    return all(before[-1] < after[-1] for before, after in pairwise(runs.values()))
