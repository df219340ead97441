"""PostgreSQL judges `headwater check` on random changes to random projects.

    python -m benchmarks.check_judge [CHANGES [FIRST_SEED]]

A project has tables, views, routines, and jobs in SQL and in Python. In one project of three the objects are
a history of migrations, to which each change adds one. The database runs every file of the changed project.

A miss is a change on which it fails and the check passes. A false alarm is one that is harmless by
construction, on which the check fails. Any other change that the database runs may still be stopped, as when
values move to other columns of the same type.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks import measure
from tests.support.check_judge import connect, judge
from tests.support.programs import running_postgres

_PER_PROJECT = 10


def run(changes: int = 1000, first_seed: int = 1000) -> bool:
    counts: Counter[str] = Counter()
    with running_postgres() as url, connect(url) as connection:
        for seed in range(first_seed, first_seed + changes // _PER_PROJECT):
            with tempfile.TemporaryDirectory() as folder:
                for number, each in enumerate(judge(connection, seed, _PER_PROJECT, Path(folder))):
                    counts[each.outcome] += 1
                    if each.outcome in ("miss", "false alarm"):
                        print(
                            f"{each.outcome} at {seed}:{number}, {each.change.kind}: {each.failure}",
                            flush=True,
                        )
    measure.heading(f"{counts.total():,} changes")
    for outcome in ("caught", "miss", "passed", "false alarm", "ran and passed", "ran, but was stopped"):
        measure.report(outcome, counts[outcome])
    return not (counts["miss"] or counts["false alarm"])


if __name__ == "__main__":
    sys.exit(not run(*map(int, sys.argv[1:])))
