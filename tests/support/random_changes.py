"""Seeded changes to a random project: harmless ones, and ones that may break it."""

import re
from typing import NamedTuple

from tests.support.random_projects import TYPES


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
