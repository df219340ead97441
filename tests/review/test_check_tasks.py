"""Tasks in Python files, with and without their runs."""

import uuid

import pytest

from tests.support.openlineage import DB, event
from tests.support.review import short, summary

RAW, WITHOUT_PHONE = "CREATE TABLE raw (id int, phone text)", "CREATE TABLE raw (id int)"
COPY = "INSERT INTO calls (n) SELECT phone FROM raw"
DAG = """from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.sdk import DAG, task
from vendor import make_sql

with DAG("etl"):
    SQLExecuteQueryOperator(task_id="stays", conn_id="db", sql="SELECT id FROM raw")
"""
OPERATOR = '    SQLExecuteQueryOperator(task_id="{}", conn_id="db", sql="{}")\n'
HOOK = '    @task\n    def {}():\n        PostgresHook("db").run("{}")\n'


def function(name, sql, more=""):
    return f"{HOOK.format(name, sql)}{more}    {name}()\n"


def dags(repo, *tasks):
    (repo.folder / "dags").mkdir(exist_ok=True)
    (repo.folder / "dags/etl.py").write_text(DAG + "".join(tasks))
    return [repo.folder / "sql", repo.folder / "dags"]


def ran(repo, task, *statements, minute=1, namespace=DB):
    scripts = [
        {"sql": each, "dialect": "postgres", "namespace": namespace, "connection": "db"}
        for each in statements
    ]
    ours = {"dagId": "etl", "taskId": task, "scripts": scripts, "watched": True}
    repo.store.add_events([event(minute=minute, job=f"etl.{task}", run=str(uuid.uuid4()), headwater=ours)])


@pytest.fixture(params=[OPERATOR.format, function], ids=["operator", "hook"])
def make(request):
    return request.param


@pytest.fixture(params=["code", "runs", "code and runs"])
def built(request, repo, make):
    """A store that knows the task `load`, which reads raw.phone, in one of three ways."""
    repo.build(raw=RAW)
    paths = dags(repo, make("load", COPY))
    if "runs" in request.param:
        ran(repo, "load", COPY)
    if "code" in request.param:
        repo.store.build(paths, "postgres", DB)
    repo.write(raw=WITHOUT_PHONE)
    return repo


def check(repo, *tasks):
    return repo.store.check(dags(repo, *tasks), "postgres", DB)


def test_a_task_is_a_user_until_the_change_mends_renames_or_deletes_it(built, make):
    for name in "load", "renamed":
        [finding] = check(built, make(name, COPY)).breaking
        known = {(user.name, user.file) for user in finding.users if user.certainty == "known"}
        assert (finding.column, known) == ("phone", {(f"etl.{name}", "dags/etl.py")})
    mended = COPY.replace("phone", "NULL AS phone")
    assert check(built, make("load", mended)).ok
    assert check(built, make("renamed", mended)).ok
    assert check(built).ok


@pytest.mark.parametrize("path", ["dags", "dags/etl.py"])
def test_inline_sql_that_drops_a_used_column_breaks(repo, make, path):
    stage = "CREATE TABLE stg AS SELECT id{} FROM raw"
    repo.write(raw=RAW, report="SELECT phone FROM stg")
    ran(repo, "stage", stage.format(", phone"))
    repo.store.build(dags(repo, make("stage", stage.format(", phone"))), "postgres", DB)
    assert repo.store.check(repo.folder / path).changed_files == []
    dags(repo, make("stage", stage.format("")))
    [finding] = repo.store.check(repo.folder / path).breaking
    assert (summary([finding]), finding.file) == (
        [("removed_column", "stg.phone", ["sql/report.sql"])],
        "dags/etl.py",
    )


def test_a_task_that_runs_a_mended_file_is_no_user(repo):
    repo.write(raw=RAW, copy=COPY)
    paths = dags(repo, OPERATOR.format("load", "../sql/copy.sql"))
    repo.store.build(paths, "postgres", DB)
    assert summary(repo.check(raw=WITHOUT_PHONE).breaking)[0][2] == ["etl.load", "sql/copy.sql"]
    assert repo.check(copy=COPY.replace("phone", "id")).ok


def test_a_deleted_dag_file_takes_its_tasks_along(repo, make):
    ran(repo.build(raw=RAW), "load", COPY)
    paths = dags(repo, make("load", COPY))
    repo.store.build(paths, "postgres", DB)
    (repo.folder / "dags/etl.py").unlink()
    found = repo.store.check([repo.write(raw=WITHOUT_PHONE), repo.folder / "dags/etl.py"])
    assert (found.breaking, found.warnings, found.deleted_files) == ([], [], ["etl.load", "etl.stays"])


def test_what_only_a_run_has_shown_stays_when_the_task_is_edited(repo):
    unseen = '        PostgresHook("db").run(make_sql())\n'
    ran(repo.build(raw=RAW), "load", "SELECT 1", COPY)
    repo.store.build(dags(repo, function("load", "SELECT 1", unseen)), "postgres", DB)
    repo.write(raw=WITHOUT_PHONE)
    found = check(repo, function("load", "SELECT 2", unseen))
    assert summary(found.breaking) == [("removed_column", "raw.phone", ["etl.load"])]


def test_types_are_judged_in_python_and_a_comment_there_accepts(repo, make):
    repo.build(raw=RAW).store.build(dags(repo), "postgres", DB)
    [finding] = check(repo, make("total", "SELECT sum(phone) FROM raw")).breaking
    assert (finding.code, finding.file) == ("type_mismatch", "dags/etl.py")
    accepting = "    # headwater: accept etl.py: the column holds digits\n"
    assert check(repo, accepting, make("total", "SELECT sum(phone) FROM raw")).ok


def test_a_development_run_does_not_hide_productions_use(repo):
    ran(repo.build(raw=RAW), "load", COPY)
    ran(repo, "load", COPY, minute=2, namespace="postgres://laptop:5432")
    assert summary(repo.check(raw=WITHOUT_PHONE).breaking) == [("removed_column", "raw.phone", ["etl.load"])]


def test_what_passes_through_an_opaque_call_is_possible(repo):
    script = f"""import pandas as pd
from vendor import clean
rows = pd.read_sql("SELECT phone FROM raw", "{DB.replace("postgres", "postgresql")}")
clean(rows).to_sql("cleaned", "{DB.replace("postgres", "postgresql")}")
"""
    (repo.write(raw=RAW) / "clean.py").write_text(script)
    store = repo.build(copy="CREATE TABLE copy AS SELECT a FROM cleaned").store
    store.tag_column("raw", "phone", add=["pii"])
    reached = {short(each.key): each.certainty for each in store.impact("raw", "phone").affected}
    assert reached.items() >= {("cleaned", "possible"), ("copy", "possible")}
    assert {"cleaned", "copy"} <= {short(each.key) for each in store.tags().possible}
    assert "cleaned" not in {short(each.key) for each in store.impact("raw", "id").affected}


def test_a_comment_accepts_only_in_the_change_that_adds_it(repo, make):
    accepting = "    # headwater: accept etl.py: the column holds digits\n"
    repo.build(raw=RAW).store.build(dags(repo, accepting), "postgres", DB)
    assert not check(repo, accepting, make("total", "SELECT sum(phone) FROM raw")).ok


def test_a_task_that_was_mended_before_is_no_user_though_it_has_not_run_since(repo, make):
    ran(repo.build(raw=RAW), "load", COPY)
    repo.store.build(dags(repo, make("load", COPY.replace("phone", "id"))), "postgres", DB)
    assert repo.check(raw=WITHOUT_PHONE).ok
    found = repo.check(raw="CREATE TABLE raw (phone text)")
    assert summary(found.breaking) == [("removed_column", "raw.id", ["etl.load", "etl.stays"])]


def test_the_runs_of_an_unchanged_task_count_where_its_code_is_not_understood(repo):
    ran(repo.build(raw=RAW), "load", "SELECT 1", COPY)
    unseen = '        PostgresHook("db").run(make_sql())\n'
    repo.store.build(dags(repo, function("load", "SELECT 1", unseen)), "postgres", DB)
    assert summary(repo.check(raw=WITHOUT_PHONE).breaking) == [("removed_column", "raw.phone", ["etl.load"])]


@pytest.mark.parametrize(("names", "codes"), [("id, phone", ["column_count"]), ("id, *rest", [])])
def test_a_new_column_breaks_a_loop_that_unpacks_all_columns(repo, names, codes):
    script = f"""import psycopg2
cursor = psycopg2.connect("{DB.replace("postgres", "postgresql")}").cursor()
cursor.execute("SELECT * FROM raw")
for {names} in cursor.fetchall():
    print(id)
"""
    (repo.write(raw=RAW) / "report.py").write_text(script)
    found = repo.build().check(raw=RAW.replace("text", "text, email text"))
    assert [each.code for each in found.breaking] == codes
