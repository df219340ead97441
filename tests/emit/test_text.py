"""How the texts that a task sends are read: shell scripts, and SQL with its transaction control."""

import pytest

from headwater import shell
from headwater.sql.text.steps import RowsInsert, steps


@pytest.mark.parametrize(
    ("sql", "kinds"),
    [
        ('SELECT "delete", t.update FROM t FOR UPDATE', ["read"]),
        ("WITH gone AS (DELETE FROM t RETURNING a) SELECT a FROM gone", ["write"]),
        ("SELECT a INTO b FROM t", ["write"]),
        ("SELECT load_all()", ["write"]),
        ("SELECT relname FROM pg_catalog.pg_class JOIN pg_namespace ON true", ["nothing"]),
        ("START TRANSACTION ISOLATION LEVEL SERIALIZABLE; TRUNCATE t; END", ["write"]),
        (
            "begin; savepoint s; drop table t; rollback to s; commit",
            ["begin", "savepoint", "definition", "rollback_to", "commit"],
        ),
        ("INSERT INTO log VALUES ('; ROLLBACK;') -- ; ROLLBACK", ["write"]),
    ],
)
def test_a_text_is_cut_at_its_transaction_control(sql, kinds):
    assert [step.kind for step in steps(sql, "postgres")] == kinds


def test_the_rows_of_a_dump_are_left_out():
    (step,) = steps(
        "COPY t (a) FROM stdin;\nann@example.com\n\\.\nINSERT INTO u SELECT a FROM t;", "postgres"
    )
    assert " ".join(step.text.split()) == "COPY t (a) FROM stdin; INSERT INTO u SELECT a FROM t"


@pytest.mark.parametrize(
    ("rows", "is_like"),
    [
        ("(2, 'it''s (a); select'), (3, lower('B'))", True),
        ("(2, (SELECT max(b) FROM other))", False),
        ("(2, 'b') ON CONFLICT (a) DO UPDATE SET b = excluded.a", False),
        ("(2, 'b'); DROP TABLE other", False),
    ],
)
def test_an_insert_repeats_another_only_if_it_has_nothing_but_values(rows, is_like):
    first = RowsInsert.of("INSERT INTO t (a, b) VALUES (1, 'a')")
    for alike in (0, 100):
        texts = [first.sql] * alike + [f"INSERT INTO t (a, b) VALUES {rows}"] + [first.sql] * alike
        assert first.matches(texts) is is_like


@pytest.mark.parametrize(
    ("script", "words", "is_certain"),
    [
        (
            "export T=a; psql \\\n  -c \"DROP TABLE ${T}\" -c 'SELECT $1'",
            ["psql", "-c", "DROP TABLE a", "-c", "SELECT $1"],
            True,
        ),
        ("PGHOST=db psql $FLAGS 2>&1 >/dev/null", ["psql", "-q", "-t"], True),
        ('psql -c "DROP TABLE t_$(date +%F)"', ["psql", "-c", "DROP TABLE t_$(date +%F)"], False),
        ("psql -c $UNSET", ["psql", "-c", "$UNSET"], False),
        ("true || psql", ["psql"], False),
        ("if true; then psql; fi", ["psql"], False),
    ],
)
def test_a_command_is_certain_only_if_its_words_are_known_and_it_always_runs(script, words, is_certain):
    last = shell.commands(script, {"FLAGS": "-q -t"})[-1]
    assert (last.words, last.is_certain) == (words, is_certain)


def test_psql_takes_its_connection_from_options_before_variables():
    (command,) = shell.commands(
        "psql --host=db -Uann -p 5433 shop --file a.sql -Atc VACUUM", {"PGHOST": "other"}
    )
    call = shell.Psql.of(command)
    assert call.settings == {"host": "db", "user": "ann", "port": "5433", "dbname": "shop"}
    assert call.inputs == [("file", "a.sql"), ("command", "VACUUM")]
