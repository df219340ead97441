import random
import sqlite3
from contextlib import closing

import pytest

from headwater.sql import tokens
from headwater.sql.text.spelling import respelled


def plain(text, dialect="postgres"):
    return tuple(respelled(tokens(text, dialect), dialect))


@pytest.mark.parametrize(
    ("one", "other", "dialect"),
    [
        ("CONVERT(varchar(9), a)", "CAST(a AS varchar(9))", "tsql"),
        ("CAST(CAST(v:a.b AS text) AS date)", "v:a.b::text::date", "snowflake"),
        ("CAST(a AS timestamp(3) with time zone)", "a::timestamp(3) with time zone", "postgres"),
        ('a = "x"', "a = 'x'", "bigquery"),
        ("a AND (b AND (NOT (c = 1.5)))", "a AND b AND NOT c = 1.5", None),
        ("(CASE WHEN a OR b THEN 1 END) * 2", "CASE WHEN a OR b THEN 1 END * 2", None),
        (
            "SELECT DISTINCT(a) UNION DISTINCT SELECT b ORDER BY 1",
            "SELECT DISTINCT a UNION SELECT b ORDER BY a",
            None,
        ),
        ("SELECT f(a) a FROM t ORDER BY a", "SELECT f(a) a FROM t ORDER BY 1", None),
    ],
)
def test_two_spellings_become_one(one, other, dialect):
    assert plain(one, dialect) == plain(other, dialect)


@pytest.mark.parametrize(
    ("one", "other", "dialect"),
    [
        ("CAST(a + b AS int)", "a + b::int", "postgres"),
        ("CAST(-a AS text)", "-a::text", "postgres"),
        ("TRY_CAST(a AS int)", "CAST(a AS int)", "snowflake"),
        ("(a * b) ^ c", "a * b ^ c", "postgres"),
        ("(a + b) AT TIME ZONE c", "a + b AT TIME ZONE c", "postgres"),
        ("(a).b", "a.b", "postgres"),
        ("(a || b) AND c", "a || b AND c", "mysql"),
        ('a = "x"', "a = 'x'", "postgres"),
        ("count(a)", "count(*)", None),
        ("LATERAL VIEW OUTER explode(a)", "LATERAL VIEW explode(a)", "spark"),
        ("SELECT f(a) AS a FROM t GROUP BY a", "SELECT f(a) AS a FROM t GROUP BY 1", None),
        ("SELECT *, a FROM t ORDER BY 2", "SELECT *, a FROM t ORDER BY a", None),
        ("a UNION (SELECT b EXCEPT SELECT c)", "a UNION SELECT b EXCEPT SELECT c", None),
    ],
)
def test_two_meanings_stay_apart(one, other, dialect):
    assert plain(one, dialect) != plain(other, dialect)


def test_brackets_are_dropped_only_where_a_database_ignores_them():
    rng = random.Random(0)
    operators = ["+", "-", "*", "/", "%", "||", "&", "<<", "=", "<", "<>", "AND", "OR", "IS NOT", "LIKE"]
    forms = [f"{{}} {each} {{}}" for each in operators] + ["- {}", "NOT {}", "{} BETWEEN {} AND {}"]

    def expression(depth):
        if not depth or rng.random() < 0.2:
            return rng.choice("abc")
        text = rng.choice(forms).format(*(expression(depth - 1) for _ in range(3)))
        return f"({text})" if rng.random() < 0.6 else text

    dropped = 0
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE t (a, b, c)")
        rows = [rng.choices([None, -3, 0, 1, 2, 7], k=3) for _ in range(40)]
        database.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
        for text in (expression(3) for _ in range(2000)):
            short = " ".join(plain(text, "sqlite")).replace("between-and", "and")
            try:
                expected = database.execute(f"SELECT {text} FROM t").fetchall()
            except sqlite3.OperationalError:
                continue
            assert database.execute(f"SELECT {short} FROM t").fetchall() == expected, text
            dropped += short.count("(") < text.count("(")
    assert dropped > 500
