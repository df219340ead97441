"""Small repositories, in cases/*.sql.

    -- case [postgres]: what it shows
    -- file: migrations/1_first.sql
    CREATE TABLE t AS SELECT a FROM s;
    --> t.a <- s.a
    --> t (a)
    --> no old_table
    --> problem unread_include

The lines with arrows give all of the lineage between columns and all of the problems, the columns of some
tables, and the tables that must not exist. A struct's field follows a colon.
"""

import re
from pathlib import Path

import pytest

from headwater.model.dataset import is_query


def read_cases():
    for path in sorted((Path(__file__).parent / "cases").glob("*.sql")):
        pieces = re.split(r"(?m)^-- case \[(\w+)\]: (.*)\n", path.read_text(encoding="utf-8"))
        for dialect, title, body in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
            files = re.split(r"(?m)^-- file: (\S+)\n", re.sub(r"(?m)^--> .*\n", "", body))
            expected = set(re.findall(r"(?m)^--> (.*)", body))
            yield pytest.param(dialect, dict(zip(files[1::2], files[2::2], strict=True)), expected, id=title)


def name_of(key, column=None, path=None):
    return key.partition("/")[2] + (f".{column}" if column else "") + (f":{path}" if path else "")


@pytest.mark.parametrize(("dialect", "files", "expected"), list(read_cases()))
def test_case(store, tmp_path, dialect, files, expected):
    for name, text in files.items():
        (tmp_path / "code" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "code" / name).write_text(text)
    store.build(tmp_path / "code", dialect=dialect)
    graph = store.view().graph
    found = {f"problem {each.code}" for each in graph.problems()}
    for edge in graph.edges().to_pylist():
        if edge["kind"] == "lineage" and edge["source_column"] and not is_query(edge["target"]):
            target = name_of(edge["target"], edge["target_column"], edge["target_path"])
            found.add(f"{target} <- {name_of(edge['source'], edge['source_column'], edge['path'])}")
    tables = {name_of(each.key): each.schema or () for each in graph.datasets() if not each.dropped}
    found |= expected & {f"{name} ({', '.join(c.name for c in each)})" for name, each in tables.items()}
    found |= {each for each in expected if each.startswith("no ") and each[3:] not in tables}
    assert found == expected
