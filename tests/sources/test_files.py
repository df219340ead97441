import pytest

from headwater.model.dataset import Dataset
from headwater.model.problems import PARSE_ERROR
from tests.support.sources import built, capture, lineage, project_with, read, script


def test_a_folder_gives_its_sql_files_in_order(tmp_path):
    names = ["b.SQL", "a/z.hql", "a/y.sql.j2", "notes.md", ".hidden/x.sql", "node_modules/x.sql"]
    project = project_with(tmp_path, {f"sql/{name}": "SELECT 1" for name in names})
    (tmp_path / "sql/a/again").symlink_to(tmp_path / "sql")
    assert list(read(project, "sql")) == ["sql/a/y.sql.j2", "sql/a/z.hql", "sql/b.SQL"]


def test_include_and_exclude(tmp_path):
    names = ["a.sql", "x/b.sql", "x/c.bq", "x/old/d.sql", "x/e_test.sql", "x/f.txt"]
    config = '[[sources]]\npath = "sql"\ninclude = ["x/**/*.sql", "*.bq"]\nexclude = ["x/old", "*_test.sql"]'
    project = project_with(tmp_path, {f"sql/{name}": "SELECT 1" for name in names}, config)
    assert list(read(project)) == ["sql/x/b.sql", "sql/x/c.bq"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    project = project_with(tmp_path, {"a.sql": "\ufeffSELECT 1\r\nFROM é\r\n".encode(encoding)})
    assert script(read(project, "a.sql")["a.sql"]).sql == "SELECT 1\nFROM é\n"


@pytest.mark.parametrize("encoding", ["utf-16-le", "latin-1"])
def test_another_encoding_is_a_problem_and_the_rest_is_read(tmp_path, encoding):
    found = read(project_with(tmp_path, {"a.sql": "SELECT é".encode(encoding), "b.sql": "SELECT 1"}), ".")
    [problem] = capture(found["a.sql"]).problems
    assert (problem.code, problem.file) == (PARSE_ERROR, "a.sql")
    assert "UTF-8" in problem.message
    assert script(found["b.sql"]).sql == "SELECT 1"


def test_secrets_are_masked(tmp_path):
    project = project_with(tmp_path, {"a.sql": "CREATE USER etl PASSWORD 'hunter2'"})
    assert "hunter2" not in repr(read(project, "a.sql"))


@pytest.mark.parametrize(
    ("pattern", "name"),
    [
        ("{stem}", "shop.public.orders"),
        ("{folder}.{stem}", "shop.marts.orders"),
        ("{path}", "eu.marts.orders"),
    ],
)
def test_a_bare_select_is_named_by_its_path(tmp_path, pattern, name):
    config = f'[[sources]]\npath = "sql"\ntarget = "{pattern}"\ndatabase = "shop"\nschema = "public"'
    [process] = read(project_with(tmp_path, {"sql/eu/marts/orders.sql": "SELECT 1"}, config)).values()
    assert script(process).target == Dataset("default", name)


@pytest.mark.parametrize(
    ("encoding", "cause"), [("utf-16-le", "it is UTF-16"), ("cp1252", "0xE9 is not UTF-8")]
)
def test_a_source_can_state_its_encoding(tmp_path, encoding, cause):
    files, config = {"sql/a.sql": "SELECT 1 -- café".encode(encoding)}, '[[sources]]\npath = "sql"\n'
    [problem] = capture(read(project_with(tmp_path, files, config))["sql/a.sql"]).problems
    assert cause in problem.message
    remedy = problem.message[problem.message.index("encoding = ") : -1]
    assert script(read(project_with(tmp_path, files, config + remedy))["sql/a.sql"]).sql == "SELECT 1 -- café"


def test_a_table_is_named_by_any_of_the_folders_above_its_file(tmp_path):
    files = {
        "sql/acme/raw/users/schema.yaml": "fields:\n- mode: NULLABLE\n  name: on\n  type: BOOL",
        "sql/acme/raw/users/metadata.yaml": "owners:\n- name: data\n  type: team",
        "sql/acme/mart/people/query.sql": "SELECT * FROM acme.raw.users",
        "sql/adhoc.sql": "SELECT `on` FROM acme.mart.people",
    }
    for pattern in ("{folders}", "{folders[0]}.{folders[-2]}.{folder}"):
        config = f'[[sources]]\npath = "sql"\ndialect = "bigquery"\ntarget = "{pattern}"'
        store = built(project_with(tmp_path, files, config))
        assert lineage(store, "people", "on") == {"acme.raw.users.on > acme.mart.people.on"}
        assert (len(store.view().graph.dataset("people").readers), store.view().problems()) == (1, [])


def test_a_placeholder_takes_its_value_from_the_settings(tmp_path):
    config = '[[sources]]\npath = "a.sql"\nvalues = { schema = "raw" }'
    project = project_with(tmp_path, {"a.sql": "SELECT '${x}' FROM ${schema}.a, $(schema).b"}, config)
    assert script(read(project)["a.sql"]).sql == "SELECT '${x}' FROM raw.a, raw.b"
