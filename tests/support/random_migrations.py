"""Random histories of migrations that PostgreSQL accepts, and what its catalog says of the result."""

import random
from collections import defaultdict
from contextlib import suppress
from itertools import count

import psycopg2

_COLUMNS = """
    SELECT table_schema || '.' || table_name, array_agg(column_name::text ORDER BY ordinal_position)
    FROM information_schema.columns
    WHERE table_schema NOT IN ('pg_catalog', 'information_schema') GROUP BY 1"""
_VIEW_COLUMNS = """
    SELECT view_schema || '.' || view_name, table_schema || '.' || table_name, column_name
    FROM information_schema.view_column_usage WHERE view_schema NOT IN ('pg_catalog', 'information_schema')"""
_TRIGGERS = """
    SELECT n.nspname || '.' || c.relname, t.tgname
    FROM pg_trigger t JOIN pg_class c ON c.oid = t.tgrelid JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE NOT t.tgisinternal"""
_VIEWS = "SELECT schemaname || '.' || viewname FROM pg_views"
_SCHEMAS = ("public", "public", "one", "two")


def tables_in(cursor):
    cursor.execute(_COLUMNS)
    return dict(cursor.fetchall())


def view_dependencies(cursor):
    cursor.execute(_VIEW_COLUMNS)
    found = defaultdict(set)
    for view, table, column in cursor.fetchall():
        found[view].add((table, column))
    return dict(found)


def triggers_in(cursor):
    cursor.execute(_TRIGGERS)
    return set(cursor.fetchall())


class History:
    """Tries statements on the database, and keeps those that it accepts. Names are used again."""

    def __init__(self, cursor, seed):
        self._cursor, self._random, self._numbers = cursor, random.Random(seed), count()

    def files(self, how_many):
        for _ in range(how_many):
            yield ";\n".join(self._accepted() for _ in range(self._random.randint(1, 4))) + ";\n"

    def _accepted(self):
        while True:
            with suppress(psycopg2.Error, IndexError):
                self._cursor.execute(statement := self._statement())

                return statement

    def _name(self):
        schema, name = self._random.choice(_SCHEMAS), f"r{self._random.randrange(9)}"
        return name if schema == "public" and self._random.random() < 0.7 else f"{schema}.{name}"

    def _statement(self):
        pick, known = self._random.choice, tables_in(self._cursor)
        self._cursor.execute(_VIEWS)
        views = {name for (name,) in self._cursor.fetchall()} & known.keys()
        fresh, columns = f"c{self._random.randrange(8)}", self._random.sample(range(8), 3)
        listed = ", ".join(f"c{n} int" for n in columns)
        create = f"CREATE TABLE {pick(['', 'IF NOT EXISTS '])}{self._name()} ({listed})"
        if len(known) < 2:
            return pick([create, f"CREATE SCHEMA {pick(_SCHEMAS)}"])
        a, b = (pick(sorted(known)) for _ in range(2))
        x, y, kind = pick(known[a]), pick(known[b]), "VIEW" if a in views else "TABLE"
        keep = ", ".join(f"t.{y} AS {name}" for name in known[a])
        function, trigger = f"{pick(_SCHEMAS)}.f{self._random.randrange(2)}", f"g{self._random.randrange(3)}"
        work = f"w{next(self._numbers)}"
        cascade, has_spare = pick(["", " CASCADE"]), len(known[a]) > 1
        query = pick(
            [
                f"SELECT * FROM {a}",
                f"SELECT {x}, {x} + 1 AS d{next(self._numbers)} FROM {a} WHERE {pick(known[a])} > 0",
                f"SELECT s.{x} AS {fresh}, t.{y} FROM {a} s JOIN {b} t ON s.{pick(known[a])} = t.{y}",
            ]
        )
        return pick(
            [
                *[create, f"CREATE VIEW {self._name()} AS {query}"] * 3,
                f"CREATE TABLE {self._name()} AS {query}",
                f"CREATE OR REPLACE VIEW {a} AS SELECT {keep} FROM {b} t" if a != b else create,
                f"ALTER TABLE {a} ADD COLUMN {pick(['', 'IF NOT EXISTS '])}{fresh} int",
                *[f"ALTER {kind} {a} RENAME COLUMN {x} TO {fresh}"] * 2,
                f"ALTER TABLE {a} DROP COLUMN {x}{cascade}" if has_spare else create,
                f"ALTER TABLE {a} ADD {fresh} int, DROP {x}{cascade}",
                f"ALTER {kind} {a} RENAME TO {self._name().rpartition('.')[2]}",
                f"ALTER {kind} {a} SET SCHEMA {pick(_SCHEMAS)}",
                f"DROP {kind} {pick(['', 'IF EXISTS '])}{a}{cascade}",
                f"INSERT INTO {a} ({x}) SELECT {y} FROM {b}" if kind == "TABLE" else create,
                pick(["CREATE SCHEMA one", "CREATE SCHEMA two", "ALTER SCHEMA one RENAME TO two"]),
                pick(["CREATE SCHEMA one", "CREATE SCHEMA two", "DROP SCHEMA two CASCADE"]),
                f"CREATE TABLE {self._name()} ({fresh} int) INHERITS ({a})",
                f"ALTER TABLE {a} NO INHERIT {b}",
                f"CREATE FUNCTION {function}() RETURNS trigger AS 'BEGIN RETURN NEW; END' LANGUAGE plpgsql",
                *[f"CREATE TRIGGER {trigger} AFTER UPDATE ON {a} EXECUTE FUNCTION {function}()"] * 3,
                pick([f"DROP TRIGGER {trigger} ON {a}", f"DROP FUNCTION {function} CASCADE"]),
                f"ALTER FUNCTION {function} {pick(['RENAME TO f0', 'RENAME TO f1', 'SET SCHEMA one'])}",
                f"DO $$ BEGIN EXECUTE 'ALTER TABLE {a} ' || 'RENAME {x} TO {fresh}'; END $$",
                f"CREATE TEMP TABLE {work} AS {query}; ALTER TABLE {a} RENAME {x} TO {fresh}; "
                f"CREATE TABLE {self._name()} AS SELECT * FROM {work}; DROP TABLE {work}",
            ]
        )
