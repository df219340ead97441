"""What is seen of pandas, Polars, pyarrow and DuckDB, and of the programs that a task starts."""

import csv
import inspect
import os
import pickle
import sqlite3
import subprocess
import sys
import tempfile

import duckdb
import pandas as pd
import polars as pl
import psycopg
import pyarrow.csv
import pyarrow.dataset
import pyarrow.fs
import pyarrow.parquet
import pytest
import sqlalchemy
from pandas import read_csv

from tests.support.airflow import new_database
from tests.support.programs import require


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text("id,email\n1,ann@example.com\n")


def through_open():
    with open("in.csv") as source, open("out.csv", "w") as target:
        csv.writer(target).writerows(csv.reader(source))


def through_a_temporary_file():
    with tempfile.NamedTemporaryFile(suffix=".parquet") as scratch:
        pd.read_csv("in.csv").to_parquet(scratch.name)
        pd.read_parquet(scratch.name).to_csv("out.csv")


@pytest.mark.parametrize(
    ("work", "output"),
    [
        (lambda: pd.read_csv("in.csv").to_parquet(path="out.parquet"), "out.parquet"),
        (lambda: read_csv(filepath_or_buffer="./in.csv")["email"].to_json("out.json"), "out.json"),
        (lambda: pl.scan_csv("in.csv").sink_parquet("out.parquet"), "out.parquet"),
        (lambda: pl.read_csv("in.csv").write_ndjson("out.jsonl"), "out.jsonl"),
        (lambda: pyarrow.parquet.write_table(pyarrow.csv.read_csv("in.csv"), "out.parquet"), "out.parquet"),
        (
            lambda: pyarrow.dataset.write_dataset(
                pyarrow.dataset.dataset("in.csv", format="csv"), "out", format="parquet"
            ),
            "out",
        ),
        (lambda: duckdb.sql("COPY (SELECT email FROM 'in.csv') TO 'out.parquet'"), "out.parquet"),
        (
            lambda: duckdb.connect().read_csv("in.csv").project("email").write_parquet("out.parquet"),
            "out.parquet",
        ),
        (through_open, "out.csv"),
        (through_a_temporary_file, "out.csv"),
    ],
)
def test_a_file_leads_to_a_file(recording, tmp_path, work, output):
    with recording() as seen:
        work()
    assert (seen.reads, seen.writes.keys(), seen.unseen) == ({"in.csv"}, {output}, set())
    assert f"in.csv > {output}" in seen.edges(tmp_path)


def test_a_file_that_cannot_be_read_and_data_given_as_text_are_no_inputs(recording):
    with recording() as seen:
        with pytest.raises(FileNotFoundError):
            pd.read_csv("missing.csv")
        pl.read_csv(b"a\n1\n").write_csv()
    assert (seen.reads, seen.writes) == (set(), {})


def test_a_url_loses_its_query_and_a_file_system_gives_its_scheme(recording, s3_store, s3_environment):
    bucket, endpoint = s3_store.split("/")[2], s3_environment["AWS_ENDPOINT_URL"]
    system = pyarrow.fs.S3FileSystem(
        endpoint_override=endpoint, access_key="a", secret_key="b", region="us-east-1"
    )
    with recording() as seen:
        pyarrow.parquet.write_table(pyarrow.table({"a": [1]}), f"{bucket}/a.parquet", filesystem=system)
        pd.read_xml(f"{endpoint}/?token=hunter2", parser="etree")
    assert [each.key for each in seen.observed.outputs] == [f"s3://{bucket}/a.parquet"]
    assert [each.namespace for each in seen.observed.inputs] == [endpoint]
    assert "hunter2" not in str(seen.event)


def test_a_wrapped_function_can_still_be_sent_to_another_process(recording):
    with recording():
        assert pickle.loads(pickle.dumps(pd.read_csv)) is pd.read_csv


@pytest.mark.parametrize("driver", ["postgresql+psycopg2", "postgresql+psycopg", "sqlite"])
def test_a_frame_goes_to_a_table_and_back(recording, postgres, tmp_path, driver):
    url = "sqlite:///shop.db" if driver == "sqlite" else new_database(postgres).replace("postgresql", driver)
    engine = sqlalchemy.create_engine(url)
    people = pd.DataFrame({"id": range(1500), "email": "ann@example.com"})
    people.to_sql("people", engine, index=False)
    with recording() as seen:
        pd.read_sql_table("people", engine).to_sql("copy", engine, if_exists="replace", index=False)
        pl.read_database("SELECT id FROM people", engine).write_database("ids", engine)
    assert (seen.writes, {name.rpartition(".")[2] for name in seen.reads}) == (
        {"copy": 1500, "ids": 1500},
        {"people"},
    )
    assert len(str(seen.event)) < 10_000


def test_pandas_on_a_bare_sqlite_connection(recording, tmp_path):
    with recording() as seen:
        pd.read_csv("in.csv").to_sql("people", sqlite3.connect("shop.db"), index=False)
    assert seen.edges(tmp_path) == {"in.csv > people"}


def test_duckdb_still_finds_the_callers_frames_and_they_are_no_tables(recording, tmp_path):
    with recording() as seen:
        people = pd.read_csv("in.csv")
        with duckdb.connect("shop.duckdb") as connection:
            connection.execute("CREATE TABLE kept AS SELECT email FROM people")
            connection.register("again", people)
            connection.sql("SELECT id FROM again").create("ids")
            connection.execute("CREATE TABLE people AS SELECT * FROM people")
        assert duckdb.sql("SELECT count(*) FROM people").fetchall() == [(1,)]
    assert seen.edges(tmp_path) == {f"in.csv > shop.main.{name}" for name in ("kept", "ids", "people")}
    assert duckdb.sql("SELECT count(*) FROM people").fetchall() == [(1,)]


def test_tables_in_memory_only_pass_columns_on(recording, tmp_path):
    with recording() as seen, duckdb.connect() as connection:
        connection.execute("CREATE TABLE people AS SELECT id, email FROM read_csv('in.csv')")
        domains = connection.sql("SELECT lower(email) AS domain FROM people")  # noqa: F841
        connection.execute("COPY (SELECT domain FROM domains) TO 'out.csv'")
    assert seen.edges(tmp_path) == {"in.csv > out.csv", "in.csv.email > out.csv.domain"}


def test_no_library_is_imported_that_the_task_does_not():
    script = """
import sys
from headwater.emit import Deadline, Recorder
recorder = Recorder()
recorder.start()
libraries = {"duckdb", "pandas", "polars", "psycopg", "psycopg2", "pyarrow", "sqlalchemy", "sqlite3"}
assert not libraries & set(sys.modules)
from pyarrow.csv import read_csv
read_csv("in.csv")
print(*recorder.stop(Deadline(30)).inputs, type(sys.modules["pyarrow.csv"].__spec__.loader).__name__)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed == "Dataset(namespace='file', name='in.csv') SourceFileLoader\n"


@pytest.mark.parametrize(
    ("run", "programs"),
    [
        (lambda: subprocess.run("set -e; mkdir -p out && echo 'cat; done' # cp", shell=True), set()),
        (lambda: subprocess.run(["bash", "-c", "A=1 cat in.csv | /usr/bin/wc -l"]), {"cat", "wc"}),
        (lambda: subprocess.run([sys.executable, "-c", "'password=hunter2'"]), {"python"}),
        (lambda: os.system("cp in.csv out.csv"), {"cp"}),
    ],
)
def test_a_program_that_may_move_data_is_unseen(recording, run, programs):
    with recording() as seen:
        run()
    assert seen.unseen == {(f"the program {name}", None) for name in programs}


def test_psql_is_read_if_it_succeeds(recording, postgres, tmp_path):
    url, psql = new_database(postgres), require("psql")
    with psycopg.connect(url) as connection:
        connection.execute("CREATE TABLE people (id int, email text)")
    (tmp_path / "ids.sql").write_text("CREATE TABLE ids AS SELECT id FROM people")
    script = f"""
{psql} "$URL" -v ON_ERROR_STOP=1 -qc "\\copy people FROM 'in.csv' CSV HEADER" -f ids.sql
{psql} -d $URL <<SQL
CREATE TABLE $TARGET AS SELECT lower(email) AS address FROM people;
SQL
{psql} $URL -c "COPY (SELECT id FROM ids) TO STDOUT" > out.csv
"""
    with recording() as seen:
        subprocess.run(
            ["bash", "-c", script], env=os.environ | {"URL": url, "TARGET": "addresses"}, check=True
        )
        subprocess.run([psql, url, "-c", "CREATE TABLE failed AS SELECT nothing FROM people"])
    namespace, _, database = url.replace("postgresql://postgres@", "postgres://").rpartition("/")
    edges = {each.replace(f"{database}.public.", "") for each in seen.edges(tmp_path)}
    assert {
        "in.csv > people",
        "people.id > ids.id",
        "people.email > addresses.address",
        "ids.id > out.csv.id",
    } <= edges
    assert "failed" not in seen.writes
    assert seen.unseen == {("the program psql", f"{namespace}/{database}")}


def test_a_librarys_warning_names_the_tasks_line(recording, tmp_path):
    (tmp_path / "in.csv").write_text("a::b\n1::2\n")
    with recording(), pytest.warns(pd.errors.ParserWarning) as caught:
        pd.read_csv(tmp_path / "in.csv", sep="::")
        line = inspect.currentframe().f_lineno - 1
    assert (caught[0].filename, caught[0].lineno) == (__file__, line)
