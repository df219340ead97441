"""pandas and Polars run random programs and judge their edges. JUDGE_SEEDS asks for a longer trial."""

import os

import pytest

from headwater import analyze_python
from tests.support.frame_judge import Judge, check_without_schema
from tests.support.random_frames import PANDAS, POLARS, SCHEMA, SPARK, TABLES, Programs

SEEDS = range(int(os.environ.get("JUDGE_SEEDS", 40)))


@pytest.mark.parametrize("library", [PANDAS, POLARS], ids=["pandas", "polars"])
def test_no_result_changes_without_an_edge_and_few_edges_are_idle(library, tmp_path):
    judge = Judge(tmp_path, TABLES)
    verdicts = [judge.judge(Programs(library, seed).program()) for seed in SEEDS]
    # Twelve rows cannot bear out every edge, as when a fallback is never needed.
    assert sum(len(each.confirmed) for each in verdicts) > 0.85 * sum(len(each.claimed) for each in verdicts)


@pytest.mark.parametrize("library", [PANDAS, POLARS, SPARK], ids=["pandas", "polars", "spark"])
def test_a_schema_leaves_no_problem_and_its_lack_loses_nothing_in_silence(library):
    for seed in SEEDS:
        program = Programs(library, seed).program()
        assert analyze_python(program, schema=SCHEMA).problems == [], program
        check_without_schema(program, SCHEMA)
