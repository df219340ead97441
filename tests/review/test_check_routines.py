"""Functions and procedures, and those that call them."""

import pytest

from tests.support.review import summary

RAW = "CREATE TABLE raw (id int, email text)"
FUNCTION = (
    "CREATE FUNCTION email_of(uid int) RETURNS text LANGUAGE sql AS 'SELECT email FROM raw WHERE id = uid'"
)
CALL = "CREATE TABLE mailing AS SELECT upper(email_of(1)) AS address"


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"new": "DROP FUNCTION IF EXISTS email_of(int)"}, "removed_routine"),
        ({"new": "ALTER FUNCTION email_of RENAME TO mail_of"}, "removed_routine"),
        ({"function": None}, "removed_routine"),
        ({"function": FUNCTION.replace("email_of", "mail_of")}, "removed_routine"),
        ({"function": FUNCTION.replace("uid int", "uid int, more int")}, "changed_routine"),
    ],
)
def test_a_file_and_a_task_that_call_it_break(repo, change, code):
    repo.build(raw=RAW, function=FUNCTION, user=CALL).run("task", sql="SELECT email_of(2)")
    assert summary(repo.check(**change).breaking) == [(code, "email_of", ["sql/user.sql", "task"])]


def test_a_drop_needs_no_known_definition(repo):
    repo.build(raw=RAW).run("task", sql="CALL mart.load()").run("other", sql="CALL stage.load()")
    found = repo.check(new="DROP PROCEDURE mart.load")
    assert summary(found.breaking) == [("removed_routine", "mart.load", ["task"])]


@pytest.mark.parametrize(
    ("change", "broken"),
    [
        (
            {
                "function": FUNCTION.replace("RETURNS text", "RETURNS int").replace(
                    "SELECT email", "SELECT id"
                )
            },
            "user",
        ),
        ({"raw": RAW.replace("id int", "id text")}, "function"),
        ({"new": "SELECT email_of(email) FROM raw"}, "new"),
    ],
)
def test_its_types_are_judged(repo, change, broken):
    [finding] = repo.build(raw=RAW, function=FUNCTION, user=CALL).check(**change).breaking
    assert (finding.code, finding.file) == ("type_mismatch", f"sql/{broken}.sql")


@pytest.mark.parametrize(
    "change",
    [
        {"function": None, "moved": FUNCTION},
        {"function": None, "user": None},
        {"function": f"DROP FUNCTION IF EXISTS email_of; {FUNCTION}"},
        {"function": FUNCTION.replace("uid int", "uid int, more int DEFAULT 0")},
        {"new": "DROP FUNCTION email_of(text)"},
    ],
)
def test_harmless_changes(repo, change):
    found = repo.build(raw=RAW, function=FUNCTION, user=CALL).check(**change)
    assert (found.breaking, found.warnings) == ([], [])


def test_a_migration_that_has_run_calls_nothing(repo):
    repo.build(V1__raw=RAW, V2__function=FUNCTION, V3__fill="UPDATE raw SET email = email_of(1)")
    assert repo.check(V4__drop="DROP FUNCTION email_of").ok


@pytest.mark.parametrize(
    ("dialect", "routine", "call"),
    [
        ("postgres", FUNCTION, "SELECT email_of(uid => 1)"),
        ("tsql", "CREATE PROC p @n AS int = 0, @uid AS int AS SELECT 1", "EXEC p @uid = 1"),
    ],
)
def test_a_renamed_parameter_breaks_a_call_that_names_it(repo, dialect, routine, call):
    repo.build(dialect, raw=RAW, routine=routine, user=call)
    assert repo.check(other=call).ok
    [finding] = repo.check(other=None, routine=routine.replace("uid", "who")).breaking
    assert (finding.code, finding.file) == ("wrong_argument", "sql/user.sql")


def test_a_write_through_a_view_follows_the_view_to_a_renamed_column(repo):
    view, load = (
        "CREATE VIEW people AS SELECT email AS mail FROM raw",
        "INSERT INTO people (mail) SELECT m FROM s",
    )
    repo.build(raw=RAW, view=view, load=load)
    assert not repo.check(raw=RAW.replace("email", "contact"), view=view.replace("email", "contact")).breaking
    assert "sql/load.sql" in str(summary(repo.check(view=view.replace("AS mail", "AS other")).breaking))
