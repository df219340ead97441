"""Seeded projects of tables, views, routines and jobs, for PostgreSQL to judge."""

import random
import re
from itertools import count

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
_FRAME_JOB = """import pandas as pd, sqlalchemy
engine = sqlalchemy.create_engine("postgresql://db:5432")
rows = pd.read_sql("SELECT * FROM {source}", engine)
rows = rows[rows["{column}"]{test}]
rows = pd.DataFrame({{"{filled}": rows["{column}"], "{key}": rows["{key}"]}})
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
            self.files[self.name("j")] = f"FRAME id {source} {column} {type} {target} {filled}"

    def naming(self, word):
        """The files that hold a word."""
        return [name for name, sql in self.files.items() if re.search(rf"\b{word}\b", sql)]


def frame_job(text):
    if not (words := text.partition("FRAME")[2].split()):
        return None
    key, source, column, type, target, filled = words
    test = _FRAME_TESTS.get(type, ".notna()")
    return _FRAME_JOB.format(key=key, source=source, column=column, test=test, target=target, filled=filled)
