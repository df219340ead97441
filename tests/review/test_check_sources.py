"""A check beside tasks, logs and databases, and of files that are given from elsewhere."""

import json
import shutil
from pathlib import Path

import pytest

from headwater.model.errors import InputError
from tests.support.cli import cli
from tests.support.openlineage import DB, column_lineage, dataset, field
from tests.support.review import short, summary

RAW = "CREATE TABLE raw (id int, phone text)"
WITHOUT_PHONE = "CREATE TABLE raw (id int)"
MART = "CREATE TABLE mart AS SELECT id, phone FROM raw"
FIXED_MART = "CREATE TABLE mart AS SELECT id FROM raw"


def reported(name, **columns):
    lineage = {to: [field("raw", column, "DIRECT/IDENTITY")] for to, column in columns.items()}
    return dataset(name, columnLineage=column_lineage([field("raw", "id", "INDIRECT/FILTER")], **lineage))


def observe(repo, **tables):
    rows = [
        f"{table},{name},{n}" for table, names in tables.items() for n, name in enumerate(names.split(), 1)
    ]
    path = repo.folder / "columns.csv"
    path.write_text("\n".join(["table_name,column_name,ordinal_position", *rows]))
    repo.store.build(path, "postgres", DB)


def test_users_known_only_from_events(repo):
    repo.build(raw=RAW).run("spark", ["raw"], [reported("lake", tel="phone")])
    repo.run("inline", sql="SELECT id FROM raw WHERE phone = '1'").run(
        "other", ["raw"], [reported("ids", n="id")]
    )
    found = repo.check(raw=WITHOUT_PHONE)
    assert (summary(found.breaking), found.warnings) == (
        [("removed_column", "raw.phone", ["inline", "spark"])],
        [],
    )


def test_users_known_only_from_a_query_log(repo):
    log = repo.build(raw=RAW).folder / "log.csv"
    log.write_text("query_text,user_name\nSELECT id FROM raw WHERE phone = '1',bi_tool\n")
    repo.store.build(log, "postgres", DB)
    [finding] = repo.check(raw=WITHOUT_PHONE).breaking
    assert [(user.kind, user.use, user.run_by) for user in finding.users] == [
        ("query", "filter", ("bi_tool",))
    ]


def test_a_task_that_only_declares_datasets_warns_of_a_column_and_breaks_on_a_table(repo):
    repo.build(raw=RAW, other="SELECT 1").run("export", ["raw"], ["out"]).run("look", ["raw"])
    found = repo.check(raw=WITHOUT_PHONE)
    assert found.ok
    assert [(gap.code, gap.process) for gap in found.warnings[0].gaps] == [
        ("datasets_only", "jobs/export"),
        ("datasets_only", "jobs/look"),
    ]
    assert summary(repo.check(raw=None).breaking) == [("removed_table", "raw", ["export", "look"])]


@pytest.mark.parametrize("change", [{"raw": WITHOUT_PHONE}, {"new": "DROP TABLE raw"}])
def test_expired_edges_only_warn(repo, change):
    repo.build(raw=RAW).run("gone", sql=MART).store.build(live_tasks=[("dag", "another")])
    found = repo.check(**change)
    assert (found.ok, [user.certainty for user in found.warnings[0].users]) == (True, ["expired"])


def test_a_task_that_airflow_still_has_is_a_user_however_long_ago_it_ran(repo):
    (repo.folder / "headwater.toml").write_text('expire_after = "1s"\n')
    repo.reopen()
    repo.run("yearly", sql=MART).build(raw=RAW)
    assert repo.check(raw=WITHOUT_PHONE).ok
    for live, passes in ("yearly", False), ("yearly", False), ("another", True):
        repo.store.build(live_tasks=[("dag", live)])
        assert repo.check(raw=WITHOUT_PHONE).ok == passes


def test_a_task_whose_output_another_has_overwritten_is_a_user(repo):
    repo.build(raw=RAW).run("first", sql=MART).run("second", sql=FIXED_MART)
    assert summary(repo.check(raw=WITHOUT_PHONE).breaking) == [("removed_column", "raw.phone", ["first"])]


def test_what_a_task_no_longer_reads_only_warns(repo):
    insert = "INSERT INTO t (n) SELECT {} FROM raw"
    repo.build(raw=RAW).run("task", sql=insert.format("phone")).run("task", sql=insert.format("id"))
    assert repo.check(raw=WITHOUT_PHONE).ok


@pytest.mark.parametrize(
    ("sql", "fixed", "run"),
    [
        (MART, FIXED_MART, {"sql": MART}),
        (MART, FIXED_MART, {"inputs": ["raw"], "outputs": [reported("mart", phone="phone")]}),
        (MART, FIXED_MART, {"inputs": ["raw"], "outputs": ["mart"]}),
        (MART, None, {"sql": MART}),
        (
            "SELECT phone FROM raw",
            "SELECT id FROM raw",
            {"sql": "SELECT phone FROM raw", "file": "x/mart.sql"},
        ),
        (
            "INSERT INTO t (n) SELECT phone FROM raw",
            "INSERT INTO t (n) SELECT id FROM raw",
            {"sql": "INSERT INTO t (n) SELECT phone FROM raw", "file": "mart.sql"},
        ),
    ],
)
def test_the_task_that_runs_a_fixed_file_is_no_user(repo, sql, fixed, run):
    repo.build(raw=RAW, mart=sql).run("task", **run)
    assert not repo.check(raw=WITHOUT_PHONE).ok
    found = repo.check(mart=fixed)
    assert (found.breaking, found.warnings) == ([], [])


def test_another_task_that_writes_the_same_table_is_a_user(repo):
    insert = "INSERT INTO t (n) SELECT phone FROM raw"
    repo.build(raw=RAW, mart=insert).run("same", sql=insert).run("other", sql=f"{insert} WHERE id = 1")
    [finding] = repo.check(raw=WITHOUT_PHONE, mart=insert.replace("phone", "id")).breaking
    assert [(user.name, user.certainty) for user in finding.users] == [
        ("other", "known"),
        ("same", "possible"),
    ]


def test_a_loader_is_not_replaced_by_ddl(repo):
    loaded = dataset("raw", columnLineage=column_lineage(phone=[field("landing", "tel", "DIRECT/IDENTITY")]))
    repo.build(raw=RAW).run("load", ["landing"], [loaded])
    assert summary(repo.check(raw=WITHOUT_PHONE).breaking) == [("removed_column", "raw.phone", ["load"])]


def test_a_deleted_file_breaks_though_its_task_and_the_database_still_have_its_table(repo):
    repo.build(raw=RAW, mart=MART, top="SELECT id FROM mart").run("task", sql=MART)
    observe(repo, mart="id phone")
    assert summary(repo.check(mart=None).breaking) == [("removed_table", "mart", ["sql/top.sql"])]


def test_star_views_follow_their_table_whatever_the_database_says(repo):
    views = {"v1": "CREATE VIEW v1 AS SELECT * FROM raw", "v2": "CREATE VIEW v2 AS SELECT * FROM v1"}
    repo.build(raw=RAW, **views, top="SELECT id FROM v2 WHERE phone = ''")
    observe(repo, raw="id phone", v1="id phone", v2="id phone")
    [finding] = repo.check(raw=WITHOUT_PHONE).breaking
    assert [*map(short, finding.users[0].through)] == ["v1", "v2"]


def test_new_sql_may_be_ahead_of_a_table_that_is_changed_elsewhere(repo):
    observe(repo.build(mart=MART), raw="id phone")
    found = repo.check(ahead="SELECT added_elsewhere FROM raw")
    assert (found.ok, summary(found.warnings)) == (True, [("unknown_column", "", ["sql/ahead.sql"])])


def test_a_file_that_lags_behind_its_database_is_not_blamed_for_it(repo):
    repo.build(ddl=f"{WITHOUT_PHONE}; CREATE TABLE b (x int)", top="SELECT phone FROM raw")
    observe(repo, raw="id phone")
    found = repo.check(ddl=f"{WITHOUT_PHONE}; CREATE TABLE b (x int, y int)")
    assert (found.breaking, found.warnings, [short(each.dataset) for each in found.changes]) == (
        [],
        [],
        ["b"],
    )


@pytest.mark.parametrize("names", [("raw", "mart"), ("one", "two")])
def test_a_copy_from_another_folder_redefines_the_table(repo, names):
    repo.build(raw=RAW, mart=MART).run("task", sql=MART)
    found = repo.check("pr", **{names[0]: WITHOUT_PHONE})
    assert summary(found.breaking) == [("removed_column", "raw.phone", ["sql/mart.sql", "task"])]
    found = repo.check("pr", **{names[1]: FIXED_MART})
    assert (found.breaking, found.warnings) == ([], [])


def test_a_new_file_in_a_built_folder_is_no_copy(repo):
    insert = "INSERT INTO t (n) SELECT {} FROM raw"
    repo.write("sql/eu", load=insert.format("phone"))
    repo.build(raw=RAW).write("sql/us", load=insert.format("id"))
    paths = [repo.write(raw=WITHOUT_PHONE) / "raw.sql", repo.folder / "sql/us/load.sql"]
    assert summary(repo.store.check(paths).breaking) == [("removed_column", "raw.phone", ["sql/eu/load.sql"])]


def test_another_checkout_shows_its_deleted_files(repo, tmp_path):
    repo.build(raw=RAW, mart=MART, top="SELECT id FROM mart")
    copy = shutil.copytree(repo.folder / "sql", tmp_path / "elsewhere/sql")
    found = repo.store.check(copy)
    assert (found.ok, found.files, found.changed_files) == (True, 3, [])
    (copy / "mart.sql").unlink()
    assert summary(repo.store.check(copy).breaking) == [("removed_table", "mart", ["sql/top.sql"])]
    assert repo.store.check(copy / "raw.sql").ok


def test_a_table_under_another_name_than_the_stores_cannot_pass(repo):
    repo.run("task", sql=MART)
    folder = repo.write("pr", drop="ALTER TABLE raw DROP COLUMN phone")
    assert summary(repo.store.check(folder).breaking) == [("unknown_dataset", "default/raw", [])]
    assert summary(repo.store.check(folder, namespace=DB).breaking) == [
        ("removed_column", "raw.phone", ["task"])
    ]


def test_a_dbt_project_is_checked_by_its_manifest(repo):
    project = shutil.copytree(Path(__file__).parents[1] / "sources/dbt_shop", repo.folder / "dbt")
    repo.store.build(project)
    model, manifest = project / "models/staging/stg_customers.sql", project / "target/manifest.json"
    model.write_text(model.read_text().replace("exclude (deleted)", "exclude (deleted, email)"))
    assert [each.code for each in repo.store.check(model).breaking] == ["stale_manifest"]
    manifest.write_text(manifest.read_text().replace("exclude (deleted)", "exclude (deleted, email)"))
    [finding] = repo.store.check(model).breaking
    assert (finding.code, finding.column) == ("removed_column", "email")
    assert "customer_revenue" in {user.name for user in finding.users}
    assert repo.store.check(repo.folder).breaking == [finding]


def test_nothing_to_check_is_an_error(repo):
    with pytest.raises(InputError, match="is empty, so any change would pass"):
        repo.check(raw=RAW)
    (repo.build().folder / "docs").mkdir()
    with pytest.raises(InputError, match="no code to check"):
        repo.store.check(repo.folder / "docs")
    with pytest.raises(InputError, match="does not exist"):
        repo.store.check(repo.folder / "typo.sql")


def test_the_command_writes_nothing_and_exits_with_its_verdict(repo):
    repo.build(raw=RAW, mart=MART).store.set_record("mart", owner="@team `x` <b>\x1b[2J")
    stored = {path: path.read_bytes() for path in (repo.folder / "store").rglob("*") if path.is_file()}
    assert cli("check", repo.folder / "sql", *repo.options).code == 0

    folder = repo.write(raw=WITHOUT_PHONE)
    text, data = cli("check", folder, *repo.options), cli("check", folder, "--json", *repo.options)
    markdown = cli("check", folder, "--format", "markdown", *repo.options)
    assert (text.code, data.code, markdown.code) == (1, 1, 1)
    assert "raw.phone is removed, in sql/raw.sql\n      sql/mart.sql:1 selects it, for mart.phone" in text.out
    assert json.loads(data.out)["breaking"][0]["users"][0]["target"] == f"{DB}/mart"
    assert "- `` @team `x` <b>\\x1b[2J ``: `mart`" in markdown.out
    assert stored == {
        path: path.read_bytes() for path in (repo.folder / "store").rglob("*") if path.is_file()
    }
