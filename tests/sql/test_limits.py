"""Large, deep and damaged SQL. How long it takes is for benchmarks/sql_growth.py."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from headwater import analyze
from headwater.model.problems import INTERNAL_ERROR, REMEDIES
from headwater.sql.limits import MAX_NESTING, MAX_STATEMENT_CHARACTERS
from tests.support import large_sql
from tests.support.damaged_sql import damaged

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("sql", "edges"),
    [
        (large_sql.columns(2000), 2001),
        (large_sql.branches(2000), 4000),
        (large_sql.chain(500), 3),
        (large_sql.diamond(30), 3),
        (large_sql.nested_structs(40), 4),
        (large_sql.rows(5000), 0),
        ("SELECT " + "array(struct(" * 20 + "a" + "))" * 20 + " FROM t", 2),
        ("SELECT 1 FROM t" + " LEFT JOIN u JOIN t" * 20, 2),
        (f"SELECT {' + '.join(f'c{n}' for n in range(3000))} FROM t", 3001),
        ("SELECT a FROM (" * MAX_NESTING + "SELECT a FROM t" + ") AS x" * MAX_NESTING, 2),
    ],
    ids=["columns", "branches", "chain", "diamond", "structs", "rows", "types", "joins", "sum", "subqueries"],
)
def test_large_sql_is_understood(sql, edges):
    found = analyze(sql)
    assert (len(found.edges), found.problems) == (edges, [])


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT " + "(" * 5000 + "a" + ")" * 5000, "nested more than 100 deep"),
        ("SELECT " + "NOT " * 20_000 + "a", "nested too deeply"),
        ("SELECT " + "t.using, " * 40 + "1 FROM t" + " JOIN t" * 40, "too many steps"),
        (
            "WITH RECURSIVE r AS (SELECT a FROM t UNION SELECT a FROM r, (" * 20
            + "SELECT b FROM u"
            + ") AS z) SELECT a AS b FROM r" * 20,
            "too many steps to resolve",
        ),
        ("SELECT 1 FROM t" + ", t" * 6000, "too many steps to resolve"),
        ("SELECT '" + "x" * MAX_STATEMENT_CHARACTERS + "'", "longer than 10,000,000"),
        (
            "".join(f"DO $t{n}$ " for n in range(12)) + "".join(f"$t{n}$ " for n in range(11, -1, -1)),
            "inside strings",
        ),
    ],
    ids=["brackets", "operators", "backtracking", "recursion", "joins", "length", "embedding"],
)
def test_a_statement_past_a_limit_costs_only_itself(sql, cause):
    found = analyze(f"{sql}; SELECT a FROM after", "postgres")
    [problem] = found.problems
    assert cause in problem.message
    assert found.reads == ["after"]


def test_damaged_sql_meets_no_bug():
    """DAMAGE_ROUNDS asks for a longer trial."""
    for case, sql in damaged(3, int(os.environ.get("DAMAGE_ROUNDS", 3000))):
        found = case.analyze(sql)
        assert all(problem.code in REMEDIES and problem.line for problem in found.problems)
        assert INTERNAL_ERROR not in {problem.code for problem in found.problems}, (case.dialect, sql)
        assert all(edge.statement < len(found.statements) for edge in found.edges)


@pytest.mark.parametrize("error", [AttributeError, KeyError, TypeError, ZeroDivisionError])
@pytest.mark.parametrize("place", ["query.select.order_and_limit", "procedural.control.peel"])
def test_a_bug_is_an_internal_error_with_a_logged_traceback(monkeypatch, caplog, place, error):
    def fail(*arguments):
        raise error("hunter2")

    monkeypatch.setattr(f"headwater.sql.{place}", fail)
    found = analyze("CREATE VIEW v AS SELECT a FROM t; INSERT INTO o VALUES (1)")
    assert ([problem.code for problem in found.problems], found.writes) == ([INTERNAL_ERROR], ["o"])
    assert "hunter2" not in found.problems[0].message
    assert [record.exc_info[0] for record in caplog.records] == [error]


def test_sql_that_multiplies_its_own_size_ends_under_a_cap_on_memory_and_time():
    program = """
import resource
from headwater import analyze
from tests.support.large_sql import EXPLOSIONS
resource.setrlimit(resource.RLIMIT_DATA, (600 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for name, sql in EXPLOSIONS.items():
    found = analyze(f"{sql}; SELECT a FROM after", "duckdb", {"known": ["a", "b"]})
    print(name, "after" in found.reads, *{each.code for each in found.problems} - {"unknown_schema"})"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, cwd=ROOT)
    assert (done.returncode, done.stderr) == (0, "")
    refused = {"stars", "known_stars", "repeated", "pivots", "products"}
    assert done.stdout.splitlines() == [
        f"{name} True{' parse_error' * (name in refused)}" for name in large_sql.EXPLOSIONS
    ]
