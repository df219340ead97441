"""PostgreSQL runs each change to a random project, and `check` gives its verdict on it."""

import re
import shutil
from contextlib import closing
from functools import cached_property
from typing import NamedTuple
from unittest import mock

import psycopg2
import sqlalchemy

import headwater
from tests.support.random_changes import Change, Changes, Migrations
from tests.support.random_projects import Project, frame_job

_CURSOR_JOB = '''import psycopg2
with psycopg2.connect("postgresql://db:5432") as connection:
    connection.cursor().execute("""{}""")
'''
_READ_VIEWS = """DO $$ DECLARE name text; BEGIN
    FOR name IN SELECT viewname FROM pg_views WHERE schemaname = 'public' LOOP
        EXECUTE format('SELECT * FROM %I', name);
    END LOOP;
END $$"""
_FILL = """
    SELECT format('INSERT INTO %%I VALUES (%%s)', table_name, string_agg(CASE data_type
        WHEN 'integer' THEN '1' WHEN 'numeric' THEN '1.5' WHEN 'date' THEN '''2026-01-31'''
        WHEN 'boolean' THEN 'true' ELSE '''one''' END, ', ' ORDER BY ordinal_position))
    FROM information_schema.columns WHERE table_schema = 'public' AND table_name = %s GROUP BY table_name"""


class Session(psycopg2.extensions.connection):
    """One transaction, which pandas cannot end."""

    def commit(self):
        pass

    rollback = commit

    def undo(self):
        super().rollback()

    @cached_property
    def engine(self):
        return sqlalchemy.create_engine(
            "postgresql+psycopg2://", creator=lambda: self, poolclass=sqlalchemy.pool.StaticPool
        )


def connect(url):
    return closing(psycopg2.connect(url, connection_factory=Session))


def _frame_error(connection, python):
    with mock.patch("sqlalchemy.create_engine", return_value=connection.engine):
        try:
            exec(python, {})
        except Exception as error:  # whatever it is, the job has failed
            return repr(error)[:200]
    return None


def failure(connection, files):
    """The database's first error. Each table gets a row, each view is read, and each job's work is undone."""
    with connection.cursor() as cursor:
        try:
            for name, sql in files.items():
                if python := frame_job(sql):
                    cursor.execute("SAVEPOINT job")
                    if error := _frame_error(connection, python):
                        return error
                    cursor.execute("ROLLBACK TO job")
                    continue
                cursor.execute(
                    f"SAVEPOINT job; {sql}\n; {'ROLLBACK TO job' if name[0] == 'j' else 'DISCARD TEMP'}"
                )
                made = re.search(r"CREATE [A-Z ]+ (\w+)|ALTER TABLE (\w+)", sql)
                if name[0] == "t" and made and f"{name}_next" not in files:
                    cursor.execute(_FILL, [made[1] or made[2]])
                    for (insert,) in cursor.fetchall():
                        cursor.execute(insert)
            cursor.execute(_READ_VIEWS)
        except psycopg2.Error as error:
            return str(error).splitlines()[0]
        finally:
            connection.undo()
    return None


class Verdict(NamedTuple):
    seed: int
    change: Change
    failure: str | None
    passed: bool

    @property
    def outcome(self):
        if self.failure:
            return "miss" if self.passed else "caught"
        if self.change.harmless:
            return "passed" if self.passed else "false alarm"
        return "ran and passed" if self.passed else "ran, but was stopped"


def judge(connection, seed, changes, folder):
    """The verdicts on some changes to one project."""
    # A project may fail on its own data, as by a NULL from an outer join. Another is then drawn.
    drawn = (Project(seed + 10**6 * attempt) for attempt in range(10))
    project, sql = next(each for each in drawn if not failure(connection, each.files)), folder / "sql"

    kind = Migrations if seed % 3 == 2 else Changes

    def write(files):
        """Every other job sends its SQL from Python."""
        shutil.rmtree(sql, ignore_errors=True)
        (sql / "migrations").mkdir(parents=True)
        for name, text in files.items():
            if python := frame_job(text) or (re.fullmatch(r"j\d*[02468]", name) and _CURSOR_JOB.format(text)):
                (sql / f"{name}.py").write_text(python)
            elif kind is Migrations and name[0] != "j":
                (sql / f"migrations/V{int(name[1:] or 999)}__{name}.sql").write_text(text)
            else:
                (sql / f"{name}.sql").write_text(text)

    write(project.files)
    (folder / "headwater.toml").touch()
    store = headwater.open(folder / "store", config=folder)
    store.build(sql, "postgres", "postgres://db:5432")
    for change in (kind(project).any() for _ in range(changes)):
        error = failure(connection, change.files)
        assert not (error and change.harmless), (seed, change.kind, error)
        write(change.files)
        yield Verdict(seed, change, error, store.check(sql).ok)
