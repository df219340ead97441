"""Seeded projects of tables, views, routines and jobs, and changes to them, for PostgreSQL to judge."""

import random
import re
import shutil
from contextlib import closing
from functools import cached_property
from itertools import count
from typing import NamedTuple
from unittest import mock

import psycopg2
import sqlalchemy

import headwater

TYPES = {"int": "1", "numeric": "1.5", "text": "'one'", "date": "'2026-01-31'", "boolean": "true"}
_EXPRESSIONS = {
    "int": [("{} + 1", "int"), ("coalesce({}, 0)", "int"), ("{} > 0", "boolean"), ("{}::text", "text")],
    "numeric": [("round({} * 2)", "numeric"), ("abs({})", "numeric"), ("{} / 3", "numeric")],
    "text": [("upper({})", "text"), ("length({})", "int"), ("{} || '!'", "text"), ("md5({})", "text")],
    "date": [
        ("{} + 1", "date"),
        ("extract(year FROM {})", "numeric"),
        ("greatest({}, current_date)", "date"),
    ],
    "boolean": [("NOT {}", "boolean"), ("CASE WHEN {} THEN 1 ELSE 0 END", "int")],
}
_FILTERS = {
    "int": ["{} > 0", "{} IN (1, 2)", "{} IS NOT NULL"],
    "numeric": ["{} BETWEEN 0 AND 9", "{} <> 0"],
    "text": ["{} LIKE '%'", "{} <> 'none'"],
    "date": ["{} > '2020-01-01'", "{} < now() + interval '90 years'"],
    "boolean": ["{}", "{} OR true"],
}
_AGGREGATES = {"int": "sum", "numeric": "avg", "text": "max", "date": "min", "boolean": "bool_or"}
_CURSOR_JOB = '''import psycopg2
with psycopg2.connect("postgresql://db:5432") as connection:
    connection.cursor().execute("""{}""")
'''
_FRAME_JOB = """import pandas as pd, sqlalchemy
engine = sqlalchemy.create_engine("postgresql://db:5432")
rows = pd.read_sql("SELECT * FROM {source}", engine)
rows = rows[rows["{column}"]{test}]
rows = pd.DataFrame({{"{filled}": rows["{column}"], "id": rows["id"]}})
rows.to_sql("{target}", engine, if_exists="append", index=False)
"""
_FRAME_TESTS = {"int": " / 2 > -9", "numeric": ".abs() < 99", "text": ".str.len() > 0"}


class Project:
    """Each object has a file of its name, and every relation a column `id`. Files run in their order."""

    def __init__(self, seed):
        self.chance, self._numbers = random.Random(seed), count(1)
        self.files = {}
        self.relations = {}  # the types of their columns
        self.tables = []
        self.rigid = set()  # the relations whose order or number of columns matters to something
        self.stars = {}  # the relations that each `*` view copies
        for _ in range(4):
            self._table()
        makers = [
            self._select,
            self._summary,
            self._star,
            self._join,
            self._union,
            self._subquery,
            self._function,
        ]
        makers += [
            self._insert,
            self._update,
            self._procedure,
            self._trigger,
            self._table_function,
            self._staged,
            self._frame,
        ]
        for make in self.chance.choices(makers, k=12):
            make()

    def name(self, letter):
        return f"{letter}{next(self._numbers)}"

    def pick(self, relation, type=None):
        names = [name for name, own in self.relations[relation].items() if type in (None, own)]
        return self.chance.choice(names) if names else None

    def _any(self):
        return self.chance.choice(list(self.relations))

    def _freeze(self, *relations):
        for each in relations:
            self.rigid.add(each)
            self._freeze(*self.stars.get(each, ()))

    def _define(self, columns, query):
        kind = self.chance.choice(["VIEW", "VIEW", "TABLE", "MATERIALIZED VIEW"])
        name = self.name("v")
        self.files[name], self.relations[name] = f"CREATE {kind} {name} AS\n{query}", columns
        return name

    def _table(self):
        name = self.name("t")
        columns = {"id": "int"} | {self.name("c"): self.chance.choice([*TYPES]) for _ in range(4)}
        rules = {
            c: self.chance.choice(["", "", "", f" NOT NULL DEFAULT {TYPES[t]}"]) for c, t in columns.items()
        }
        self.files[name] = (
            f"CREATE TABLE {name} (\n" + ",\n".join(f"{c} {columns[c]}{rules[c]}" for c in columns) + "\n)"
        )
        self.relations[name] = columns
        self.tables.append(name)

    def _filter(self, relation, prefix=""):
        column = self.pick(relation)
        return self.chance.choice(_FILTERS[self.relations[relation][column]]).format(prefix + column)

    def _computed(self, relation):
        column = self.pick(relation)
        template, type = self.chance.choice(_EXPRESSIONS[self.relations[relation][column]])
        return template.format(column), type

    def _select(self):
        source, made = self._any(), self.name("c")
        value, type = self._computed(source)
        kept = {name: self.relations[source][name] for name in ("id", self.pick(source))}
        query = f"SELECT {', '.join(kept)}, {value} AS {made}\nFROM {source} WHERE {self._filter(source)}"
        if self.chance.random() < 0.3:
            query = f"WITH x AS ({query})\nSELECT * FROM x"
        self._define(kept | {made: type}, query)

    def _summary(self):
        source, made = self._any(), self.name("c")
        column = self.pick(source)
        type = self.relations[source][column]
        value = f"{_AGGREGATES[type]}({column})" + "::int" * (type == "int")
        key = self.chance.choice(["id", "1"])
        self._define({"id": "int", made: type}, f"SELECT id, {value} AS {made}\nFROM {source} GROUP BY {key}")

    def _star(self):
        source = self._any()
        order = f" ORDER BY {self.chance.randint(1, len(self.relations[source]))}" * (
            self.chance.random() < 0.3
        )
        self.stars[self._define(dict(self.relations[source]), f"SELECT * FROM {source}{order}")] = [source]
        self._freeze(*[source] * bool(order))

    def _join(self):
        one, other = self.chance.sample(list(self.relations), 2)
        shared = self.relations[one].keys() & self.relations[other].keys()
        columns = self.relations[one] | self.relations[other]
        how = self.chance.choice(["ON", "USING", "NATURAL"] if shared == {"id"} else ["ON"])
        if how == "ON":
            own = {name: columns[name] for name in (self.pick(one), self.pick(other)) if name not in shared}
            listed = ", ".join(["a.id", *own])
            self._define({"id": "int"} | own, f"SELECT {listed}\nFROM {one} a JOIN {other} b ON a.id = b.id")
        else:
            join = f"JOIN {other} USING (id)" if how == "USING" else f"NATURAL JOIN {other}"
            self.stars[self._define(columns, f"SELECT * FROM {one} {join}")] = [one, other]
            self._freeze(one, other)

    def _union(self):
        one, other = self._any(), self._any()
        if self.chance.random() < 0.4:
            copy = self._copy_of(one)
            self.stars[
                self._define(
                    dict(self.relations[one]), f"SELECT * FROM {one}\nUNION ALL SELECT * FROM {copy}"
                )
            ] = [one]
            return
        column, made = self.pick(one), self.name("c")
        type = self.relations[one][column]
        second = self.pick(other, type) or f"{TYPES[type]}::{type}"
        query = f"SELECT id, {column} AS {made} FROM {one}\nUNION ALL SELECT id, {second} FROM {other}"
        self._define({"id": "int", made: type}, query)

    def _copy_of(self, source):
        """A table with columns of the same types, in the same order."""
        name = self.name("t")
        columns = {c if c == "id" else self.name("c"): type for c, type in self.relations[source].items()}
        self.files[name] = (
            f"CREATE TABLE {name} (\n" + ",\n".join(f"{c} {t}" for c, t in columns.items()) + "\n)"
        )
        self.relations[name] = columns
        self.tables.append(name)
        self._freeze(source, name)
        return name

    def _subquery(self):
        source, other = self._any(), self._any()
        if self.chance.random() < 0.4:
            other = self._define({"id": "int"}, f"SELECT id FROM {other}")
            self._freeze(other)
            test = f"id IN (SELECT * FROM {other})"
        else:
            test = f"EXISTS (SELECT 1 FROM {other} b WHERE b.id = a.id AND {self._filter(other, 'b.')})"
        kept = {name: self.relations[source][name] for name in ("id", self.pick(source))}
        self._define(kept, f"SELECT {', '.join(kept)}\nFROM {source} a WHERE {test}")

    def _function(self):
        name, source, made = self.name("f"), self._any(), self.name("c")
        column = self.pick(source)
        type = self.relations[source][column]
        query = f"SELECT {column} FROM {source} WHERE id = wanted"
        body = self.chance.choice(
            [f"sql AS $$ {query} $$", f"plpgsql AS $$ BEGIN RETURN ({query} LIMIT 1); END $$"]
        )
        self.files[name] = f"CREATE FUNCTION {name}(wanted int) RETURNS {type}\nLANGUAGE {body}"
        user = self._any()
        if self.chance.random() < 0.5:
            self._define({"id": "int", made: type}, f"SELECT id, {name}(id) AS {made}\nFROM {user}")
        else:
            self.files[self.name("j")] = f"SELECT {name}(1)"

    def _write(self):
        source = self._any()
        if self.chance.random() < 0.25:
            return f"INSERT INTO {self._copy_of(source)} SELECT * FROM {source}"
        target = self.chance.choice(self.tables)
        column = self.pick(target)
        columns = {name: self.relations[target][name] for name in ("id", column)}
        if self.chance.random() < 0.3:
            constants = ", ".join(map(TYPES.get, columns.values()))
            return f"INSERT INTO {target} ({', '.join(columns)}) VALUES ({constants})"
        values = [self.pick(source, type) or TYPES[type] for type in columns.values()]
        return f"INSERT INTO {target} ({', '.join(columns)})\nSELECT {', '.join(values)} FROM {source}"

    def _change_rows(self):
        target = self.chance.choice(self.tables)
        value, type = self._computed(target)
        if column := self.pick(target, type):
            return f"UPDATE {target} SET {column} = {value}\nWHERE {self._filter(target)}"
        return f"DELETE FROM {target} WHERE {self._filter(target)}"

    def _insert(self):
        statement = self._write()
        self.files[self.name("j")] = statement

    def _update(self):
        self.files[self.name("j")] = self._change_rows()

    def _procedure(self):
        body, name = f"{self._write()};\n{self._change_rows()};", self.name("p")
        self.files[name] = f"CREATE PROCEDURE {name}() LANGUAGE plpgsql AS $$ BEGIN\n{body}\nEND $$"
        self.files[self.name("j")] = f"CALL {name}()"

    def _trigger(self):
        name, table = self.name("g"), self.chance.choice(self.tables)
        column = self.pick(table)
        test = self._filter(table, "NEW.")
        body = f"BEGIN IF {test} THEN NEW.{column} := NEW.{column}; END IF; RETURN NEW; END"
        self.files[name] = (
            f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ {body} $$;\n"
            f"CREATE TRIGGER on_{name} BEFORE INSERT ON {table} FOR EACH ROW EXECUTE FUNCTION {name}()"
        )
        self.files[self.name("j")] = f"INSERT INTO {table} (id) VALUES (1)"

    def _table_function(self):
        name, source, made = self.name("r"), self._any(), self.name("c")
        column = self.pick(source)
        type = self.relations[source][column]
        query = f"SELECT id, {column}::{type} FROM {source}"
        self.files[name] = (
            f"CREATE FUNCTION {name}() RETURNS TABLE (id int, {made} {type})\nLANGUAGE sql AS $$ {query} $$"
        )
        self._define({"id": "int", made: type}, f"SELECT id, {made}\nFROM {name}()")

    def _staged(self):
        source, target = self._any(), self.chance.choice(self.tables)
        value, type = self._computed(source)
        query = f"SELECT DISTINCT ON (id) id, {value} AS made FROM {source}"
        staged = f"CREATE TEMP TABLE staged AS {query};\n"
        column = self.pick(target, type)
        change = f"UPDATE SET {column} = s.made" if column else "DELETE"
        self.files[self.name("j")] = (
            f"{staged}MERGE INTO {target} t USING staged s ON s.id = t.id WHEN MATCHED THEN {change}"
        )

    def _frame(self):
        """Its file only lists the words from which `frame_job` writes the Python."""
        source, target = self.chance.choices(self.tables, k=2)
        type = self.relations[source][column := self.pick(source)]
        if filled := self.pick(target, type):
            self.files[self.name("j")] = f"FRAME {source} {column} {type} {target} {filled}"

    def naming(self, word):
        """The files that hold a word."""
        return [name for name, sql in self.files.items() if re.search(rf"\b{word}\b", sql)]


def frame_job(text):
    if not (words := text.partition("FRAME")[2].split()):
        return None
    source, column, type, target, filled = words
    test = _FRAME_TESTS.get(type, ".notna()")
    return _FRAME_JOB.format(source=source, column=column, test=test, target=target, filled=filled)


class Change(NamedTuple):
    kind: str
    files: dict
    harmless: bool  # by construction


class Changes:
    """Each method gives the files after one change, or None where the project offers no such change."""

    def __init__(self, project):
        self._project, self._chance, self._files = project, project.chance, project.files

    def any(self):
        while True:
            kind = self._chance.choice(
                [name for name in vars(type(self)) if name.startswith(("safe_", "risky_"))]
            )
            if (files := getattr(self, kind)()) and files != self._files:
                return Change(kind, files, kind.startswith("safe_"))

    def _edit(self, name, pattern, new):
        return self._files | {name: re.sub(pattern, new, self._files[name], count=1)}

    def _everywhere(self, old, new):
        return {name: re.sub(rf"\b{old}\b", new, sql) for name, sql in self._files.items()}

    def _without(self, *names):
        return {name: sql for name, sql in self._files.items() if name not in names}

    def _after(self, name, sql):
        """With a new file that runs right after that one."""
        items = list(self._files.items())
        items.insert(list(self._files).index(name) + 1, (f"{name}_next", sql))
        return dict(items)

    def _column(self, tables=None):
        table = self._chance.choice(tables or self._project.tables)
        return table, self._project.pick(table)

    def _with_columns(self, table, edit):
        head, *columns, end = self._files[table].replace(",\n", "\n").split("\n")
        return self._files | {table: "\n".join([head, ",\n".join(edit(columns)), end])}

    def _add(self, table, definition):
        if self._chance.random() < 0.4:
            return self._after(table, f"ALTER TABLE {table} ADD COLUMN {definition}")
        place = self._chance.randint(0, len(self._project.relations[table]))
        return self._with_columns(table, lambda columns: [*columns[:place], definition, *columns[place:]])

    def _drop(self, table, column):
        if self._chance.random() < 0.4:
            return self._after(table, f"ALTER TABLE {table} DROP COLUMN {column}")
        return self._with_columns(table, lambda columns: [c for c in columns if c.split()[0] != column])

    def _flexible(self):
        return [each for each in self._project.tables if each not in self._project.rigid]

    def _of_kind(self, letters):
        return self._chance.choice([name for name in self._files if name[0] in letters] or [None])

    def safe_layout(self):
        name = self._of_kind("tvjfpgr")
        return self._files | {
            name: "-- A note.\n" + self._files[name].replace("\n", "\n    ").replace("SELECT", "select")
        }

    def safe_moved_file(self):
        moved = self._of_kind("tvjfpgr")
        return {f"{name}_moved" if name == moved else name: sql for name, sql in self._files.items()}

    def safe_new_column(self):
        definition = self._chance.choice(["int", "text NOT NULL DEFAULT ''"])
        return self._flexible() and self._add(self._column(self._flexible())[0], f"fresh {definition}")

    def safe_unused_column_dropped(self):
        table, column = self._column(self._flexible())
        return (
            table in self._flexible()
            and self._project.naming(column) == [table]
            and self._drop(table, column)
        )

    def safe_column_dropped_with_its_jobs(self):
        table, column = self._column(self._flexible())
        users = set(self._project.naming(column)) - {table}
        if table in self._flexible() and all(name[0] == "j" for name in users):
            return {name: sql for name, sql in self._drop(table, column).items() if name not in users}
        return None

    def safe_unused_column_retyped(self):
        table, column = self._column(self._flexible())
        if table in self._flexible() and self._project.naming(column) == [table]:
            return self._edit(table, rf"\b{column} [^,\n]*", f"{column} {self._chance.choice([*TYPES])}")
        return None

    def safe_wider_type(self):
        return self._edit(self._of_kind("t"), r"\b(c\d+) text\b", r"\1 varchar(99)")

    def safe_columns_reordered(self):
        return self._flexible() and self._with_columns(self._column(self._flexible())[0], reversed)

    def safe_column_renamed_everywhere(self):
        return self._everywhere(self._column(list(self._project.relations))[1], "renamed")

    def safe_object_renamed_everywhere(self):
        return self._everywhere(self._of_kind("tvfpr"), "renamed")

    def safe_leaf_deleted(self):
        name = self._of_kind("tvjfpgr")
        return set(self._project.naming(name)) <= {name} and self._without(name)

    def safe_routine_deleted_with_its_jobs(self):
        users = (name := self._of_kind("fp")) and set(self._project.naming(name)) - {name}
        return name and all(each[0] == "j" for each in users) and self._without(name, *users)

    def safe_new_reader(self):
        relation, column = self._column(list(self._project.relations))
        return self._files | {"v_new": f"CREATE VIEW v_new AS SELECT {column} FROM {relation}"}

    def safe_other_filter(self):
        return (name := self._of_kind("vj")) and self._edit(name, r"\bWHERE ", "WHERE 2 > 1 AND ")

    def safe_optional_parameter(self):
        return (name := self._of_kind("f")) and self._edit(
            name, "wanted int", "wanted int, more int DEFAULT 0"
        )

    def risky_column_dropped(self):
        return self._drop(*self._column())

    def risky_column_renamed(self):
        table, column = self._column()
        if self._chance.random() < 0.4:
            return self._after(table, f"ALTER TABLE {table} RENAME COLUMN {column} TO renamed")
        return self._edit(table, rf"\b{column}\b", "renamed")

    def risky_column_retyped(self):
        (table, column), type = self._column(), self._chance.choice([*TYPES])
        if (
            self._chance.random() < 0.3
            and "DEFAULT" not in re.search(rf"\b{column} .*", self._files[table])[0]
        ):
            return self._after(
                table, f"ALTER TABLE {table} ALTER COLUMN {column} TYPE {type} USING {TYPES[type]}"
            )
        return self._edit(table, rf"\b{column} [^,\n]*", f"{column} {type}")

    def risky_required_column(self):
        return self._add(self._of_kind("t"), "fresh int NOT NULL")

    def risky_default_dropped(self):
        return self._edit(self._of_kind("t"), r" DEFAULT [^,\n]*", "")

    def risky_column_added(self):
        table, (other, column) = self._of_kind("t"), self._column(list(self._project.relations))
        name = "fresh" if column in self._project.relations[table] else column
        return self._add(table, f"{name} {self._project.relations[other][column]}")

    def risky_columns_reordered(self):
        return self._with_columns(
            self._of_kind("t"), lambda columns: self._chance.sample(columns, len(columns))
        )

    def risky_file_deleted(self):
        return self._without(self._of_kind("tvfpr"))

    def risky_object_renamed(self):
        name = self._of_kind("tvfpr")
        return self._edit(name, rf"\b{name}\b", "renamed")

    def risky_object_dropped(self):
        name = self._of_kind("tvfpr")
        return self._after(name, "DROP " + re.match(rf"CREATE (.*? {name})\b", self._files[name])[1])

    def risky_table_turned_temporary(self):
        return self._edit(self._of_kind("tv"), "CREATE TABLE", "CREATE TEMP TABLE")

    def risky_output_renamed(self):
        return (name := self._of_kind("v")) and self._edit(name, r" AS c\d+", " AS renamed")

    def risky_output_retyped(self):
        return (name := self._of_kind("v")) and self._edit(
            name, r", ([^,\n]+) AS (c\d+)\n", r", (\1)::text AS \2\n"
        )

    def risky_output_added(self):
        return (name := self._of_kind("v")) and self._edit(name, r"\sFROM (?=[tv]\d)", ", 1 AS fresh FROM ")

    def risky_misspelt_column(self):
        return (name := self._of_kind("vjfpgr")) and self._edit(name, r"(?<!AS )\bc\d+\b", "misspelt")

    def risky_parameter_added(self):
        return (name := self._of_kind("fp")) and self._edit(
            name, r"\((wanted int)?\)", lambda found: f"(more int{', wanted int' * bool(found[1])})"
        )

    def risky_parameter_retyped(self):
        return (name := self._of_kind("f")) and self._edit(name, "wanted int", "wanted text")

    def risky_result_retyped(self):
        return (name := self._of_kind("f")) and self._edit(
            name, r"RETURNS \w+", f"RETURNS {self._chance.choice([*TYPES])}"
        )


class Migrations(Changes):
    """The objects are a history of migrations, and each change adds one to its end."""

    def __init__(self, project):
        super().__init__(project)
        self._files = dict(sorted(project.files.items(), key=lambda each: each[0][0] == "j"))

    def _then(self, sql, without=()):
        history = {name: text for name, text in self._files.items() if name[0] != "j"}
        jobs = {name: text for name, text in self._files.items() if name[0] == "j" and name not in without}
        return history | {"m": sql} | jobs

    def risky_column_retyped(self):
        table, column = self._column()
        type, alter = self._chance.choice([*TYPES]), f"ALTER TABLE {table} ALTER COLUMN {column}"
        default = f"{alter} SET DEFAULT {TYPES[type]}"
        return self._then(f"{alter} DROP DEFAULT;\n{alter} TYPE {type} USING {TYPES[type]};\n{default}")

    def safe_new_column(self):
        return self._flexible() and self._then(
            f"ALTER TABLE {self._column(self._flexible())[0]} ADD fresh int"
        )

    def safe_new_view(self):
        relation, column = self._column()
        return self._then(f"CREATE VIEW v_new AS SELECT {column} FROM {relation}")

    def safe_column_of_views_renamed(self):
        table, column = self._column()
        users = set(self._project.naming(column)) - {table}
        is_passed_on = any(table in each for each in self._project.stars.values())
        if table in self._flexible() and all(name[0] == "v" for name in users) and not is_passed_on:
            return self._then(f"ALTER TABLE {table} RENAME {column} TO renamed")
        return None

    def safe_table_of_views_renamed(self):
        table = self._of_kind("t")
        users = set(self._project.naming(table)) - {table}
        return all(name[0] == "v" for name in users) and self._then(f"ALTER TABLE {table} RENAME TO renamed")

    def safe_procedure_dropped_with_its_jobs(self):
        name = self._of_kind("p")
        return name and self._then(f"DROP PROCEDURE {name}", without=self._project.naming(name))

    def safe_trigger_dropped_with_its_function(self):
        if not (name := self._of_kind("g")):
            return None
        table = re.search(r" ON (\w+)", self._files[name])[1]
        return self._then(f"DROP TRIGGER on_{name} ON {table};\nDROP FUNCTION {name}()")

    def risky_column_dropped(self):
        return self._then("ALTER TABLE {} DROP COLUMN {}".format(*self._column()))

    def risky_column_renamed(self):
        return self._then("ALTER TABLE {} RENAME {} TO renamed".format(*self._column()))

    def risky_column_added_twice(self):
        return self._then("ALTER TABLE {} ADD COLUMN {} int".format(*self._column()))

    def risky_misspelt_column(self):
        return self._then(f"ALTER TABLE {self._of_kind('t')} DROP COLUMN misspelt")

    def risky_required_column(self):
        alter = f"ALTER TABLE {self._of_kind('t')}"
        return self._then(f"{alter} ADD fresh int NOT NULL DEFAULT 1;\n{alter} ALTER fresh DROP DEFAULT")

    def risky_table_created_twice(self):
        return self._then(self._files[self._of_kind("t")])

    def risky_table_renamed(self):
        return self._then(f"ALTER TABLE {self._of_kind('t')} RENAME TO renamed")

    def risky_object_dropped(self):
        name = self._of_kind("tvfpgr")
        return self._then("DROP " + re.match(rf"CREATE (.*? {name})\b", self._files[name])[1])

    def risky_view_replaced(self):
        name = self._of_kind("v")
        is_view = name and self._files[name].startswith("CREATE VIEW")
        return is_view and self._then(f"CREATE OR REPLACE VIEW {name} AS SELECT 1 AS id")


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


def _run_frame(connection, python):
    with mock.patch("sqlalchemy.create_engine", return_value=connection.engine):
        exec(python, {})


def failure(connection, files):
    """The database's first error. Each table gets a row, each view is read, and each job's work is undone."""
    with connection.cursor() as cursor:
        try:
            for name, sql in files.items():
                if python := frame_job(sql):
                    cursor.execute("SAVEPOINT job")
                    _run_frame(connection, python)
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
        except (
            psycopg2.Error,
            sqlalchemy.exc.DBAPIError,
            OSError,
            LookupError,
            TypeError,
            AttributeError,
        ) as error:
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
