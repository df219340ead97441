"""What is seen of the statements that a task sends through real drivers."""

import asyncio
import multiprocessing
import sqlite3
import threading
import traceback
import tracemalloc
from contextlib import closing, suppress

import duckdb
import psycopg
import psycopg2
import psycopg2.extras
import psycopg2.pool
import psycopg2.sql
import pytest
import sqlalchemy

import headwater
from headwater.emit import Recorder, run_event
from headwater.emit.observers import dbapi
from headwater.emit.observers.statements import DatabaseAddress
from headwater.model.naming.resolver import Connection
from tests.support.airflow import new_database
from tests.support.emit import task_run

TABLES = [f"CREATE TABLE {name} (id int PRIMARY KEY, email text)" for name in ("source", "a", "b", "c")]
ROWS = "INSERT INTO source VALUES (1, 'ann@example.com'), (2, 'bob@example.com')"


def copy_to(table):
    return f"INSERT INTO {table} SELECT id, email FROM source"


@pytest.fixture
def url(postgres):
    with psycopg.connect(made := new_database(postgres)) as connection:
        connection.execute(";".join([*TABLES, ROWS]))
    return made


@pytest.fixture(params=["psycopg2", "psycopg", "sqlite3", "duckdb"])
def connect(request, tmp_path):
    """Opens a connection on which statements wait for a commit. Its `mark` stands for a parameter."""
    name = request.param
    if name.startswith("psycopg"):
        address = request.getfixturevalue("url")

        def connect():
            return (psycopg if name == "psycopg" else psycopg2).connect(address)
    else:
        with closing((sqlite3 if name == "sqlite3" else duckdb).connect(tmp_path / "shop.db")) as connection:
            for sql in [*TABLES, ROWS]:
                connection.execute(sql)
            connection.commit()

        def connect():
            return (
                sqlite3.connect(tmp_path / "shop.db")
                if name == "sqlite3"
                else duckdb.connect(tmp_path / "shop.db").begin()
            )

    connect.driver, connect.mark = name, "%s" if name.startswith("psycopg") else "?"
    return connect


def cursor_of(connection):
    """DuckDB's cursors are connections of their own."""
    return connection if isinstance(connection, duckdb.DuckDBPyConnection) else connection.cursor()


def filled(connect):
    with closing(connect()) as connection:
        cursor = cursor_of(connection)
        return {
            table
            for table in "abc"
            if cursor.execute(f"SELECT * FROM {table}") is not False and cursor.fetchall()
        }


def commit_then_close(connection, cursor):
    cursor.execute(copy_to("a"))
    connection.commit()
    cursor.execute("BEGIN" if isinstance(cursor, duckdb.DuckDBPyConnection) else "SELECT 1")
    cursor.execute(copy_to("b"))


def roll_back(connection, cursor):
    cursor.execute(copy_to("a"))
    connection.rollback()
    cursor.execute(copy_to("b"))
    connection.commit()


def in_words(connection, cursor):
    cursor.execute(copy_to("a"))
    cursor.execute("ROLLBACK")
    cursor.execute("BEGIN")
    cursor.execute(copy_to("b"))
    cursor.execute("commit;")


def fail_then_commit(connection, cursor):
    cursor.execute(copy_to("a"))
    with suppress(Exception):
        cursor.execute("INSERT INTO b SELECT 1, email FROM source")
    with suppress(Exception):
        connection.commit()


def misspell_then_commit(connection, cursor):
    cursor.execute(copy_to("a"))
    with suppress(Exception):
        cursor.execute(copy_to("nowhere"))
    connection.commit()


def savepoints(connection, cursor):
    if isinstance(cursor, duckdb.DuckDBPyConnection):
        return
    for sql in (
        copy_to("a"),
        "SAVEPOINT s",
        copy_to("b"),
        "ROLLBACK TO SAVEPOINT s",
        copy_to("c"),
        "RELEASE s",
    ):
        cursor.execute(sql)
    connection.commit()


def in_a_block(connection, cursor):
    with connection:
        cursor.execute(copy_to("a"))


def raise_in_a_block(connection, cursor):
    with suppress(KeyError), connection:
        cursor.execute(copy_to("a"))
        raise KeyError


@pytest.mark.parametrize(
    "work",
    [
        commit_then_close,
        roll_back,
        in_words,
        fail_then_commit,
        misspell_then_commit,
        savepoints,
        in_a_block,
        raise_in_a_block,
    ],
)
def test_the_tables_that_are_recorded_as_written_are_those_that_have_rows(recording, connect, work):
    with recording() as seen, closing(connect()) as connection:
        work(connection, cursor_of(connection))
    assert seen.writes.keys() == filled(connect)


def test_a_read_counts_without_a_commit_and_keeps_no_value(recording, connect):
    with recording() as seen, closing(connect()) as connection:
        cursor = cursor_of(connection)
        cursor.execute(
            f"SELECT id FROM source WHERE email = 'ann@example.com' OR email = {connect.mark}", ["bob@x"]
        )
        assert cursor.fetchall() == [(1,)]
    assert seen.sql == [f"SELECT id FROM source WHERE email = '?' OR email = {connect.mark}"]
    (name,) = seen.reads
    assert name.endswith(
        {"sqlite3": "source", "duckdb": "shop.main.source"}.get(connect.driver, ".public.source")
    )


def test_a_load_is_one_statement_with_all_its_rows(recording, connect):
    with recording() as seen, closing(connect()) as connection:
        cursor = cursor_of(connection)
        cursor.executemany(f"INSERT INTO a VALUES ({connect.mark}, {connect.mark})", [(1, "x"), (2, "y")])
        for number in range(50):
            cursor.execute(f"INSERT INTO b (id, email) VALUES ({number}, 'user{number}@example.com')")
        connection.commit()
    assert len(seen.sql) == 2
    assert seen.writes == ({"a": None, "b": None} if connect.driver == "duckdb" else {"a": 2, "b": 50})


def test_the_task_gets_the_same_types_and_errors(recording, connect):
    def look():
        with closing(connect()) as connection:
            cursor = cursor_of(connection)
            result = cursor.execute("SELECT id FROM source")
            with pytest.raises(Exception) as raised:
                cursor.execute("SELEC")
            frames = [each.name for each in traceback.extract_tb(raised.tb)][1:]
            return type(connection), type(cursor), type(result), raised.type, str(raised.value), frames

    before = look()
    with recording():
        assert look() == before
    assert "observed" not in before[-1]


def test_a_connection_from_before_the_task_is_seen(recording, connect):
    with closing(connect()) as connection, recording() as seen:
        cursor_of(connection).execute(copy_to("a"))
        connection.commit()
    assert seen.writes.keys() == {"a"}


def write(connect, table):
    with closing(connect()) as connection:
        cursor_of(connection).execute(copy_to(table))
        connection.commit()


def test_threads_and_forks_are_seen(recording, connect):
    with recording() as seen:
        fork = multiprocessing.get_context("fork").Process(target=write, args=[connect, "a"])
        for worker in (fork, threading.Thread(target=write, args=[connect, "b"])):
            worker.start()
            worker.join()
    assert seen.writes.keys() == filled(connect) == {"a", "b"}


def test_a_loop_leaves_its_last_state_and_takes_no_memory(recording):
    with recording() as seen, closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        connection.execute("CREATE TABLE t (a)")
        tracemalloc.start()
        for number in range(3000):
            connection.execute(f"UPDATE t SET a = {number}")
            connection.execute("CREATE TABLE w (a)")
            connection.execute("DROP TABLE w")
        connection.execute("SELECT a FROM t")
        held = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
    assert held < 500_000
    assert (len(seen.sql) < 10, seen.sql[-2], seen.writes) == (True, "DROP TABLE w", {})


def test_psycopg2s_helpers_and_composed_sql(recording, url, tmp_path):
    (tmp_path / "in.csv").write_text("7,x\n")
    with recording() as seen, psycopg2.connect(url, cursor_factory=psycopg2.extras.DictCursor) as connection:
        cursor = connection.cursor()
        rows = [(number, "select; it's") for number in range(250)]
        psycopg2.extras.execute_values(
            cursor, "INSERT INTO a (id, email) VALUES %s ON CONFLICT DO NOTHING", rows
        )
        psycopg2.extras.execute_batch(cursor, "UPDATE a SET id = %s WHERE email = %s AND id < 0", rows)
        cursor.execute(psycopg2.sql.SQL(copy_to("{}")).format(psycopg2.sql.Identifier("b")))
        with open(tmp_path / "in.csv") as file:
            cursor.copy_expert("COPY c FROM STDIN WITH CSV", file)
        with open(tmp_path / "out.txt", "w") as file:
            cursor.copy_to(file, "b", columns=["email"])
    assert seen.writes == {"a": 250, "b": 2, "c": 1, "out.txt": None}
    assert "it's" not in str(seen.event) and "it''s" not in str(seen.event)
    database = url.rpartition("/")[2]
    assert {f"in.csv > {database}.public.c", f"{database}.public.b.email > out.txt.email"} <= seen.edges(
        tmp_path
    )


def test_psycopgs_blocks_copy_and_named_cursors(recording, url):
    with recording() as seen, psycopg.connect(url, autocommit=True) as connection:
        with connection.transaction():
            connection.execute(psycopg.sql.SQL(copy_to("{}")).format(psycopg.sql.Identifier("a")))
            with connection.transaction():
                connection.execute(copy_to("b"))
                raise psycopg.Rollback
            assert connection.cursor("named").execute("SELECT email FROM c").fetchall() == []
        with connection.cursor().copy("COPY c (id) FROM STDIN") as copy:
            copy.write_row([5])
    assert seen.writes == {"a": 2, "c": 1}
    assert "SELECT email FROM c" in seen.sql


def test_psycopgs_asynchronous_side(recording, url):
    async def work():
        async with await psycopg.AsyncConnection.connect(url) as connection:
            await connection.execute(copy_to("a"))
            async with connection.transaction():
                await connection.execute(copy_to("b"))
                raise psycopg.Rollback
            async with connection.cursor().copy("COPY c (id) FROM STDIN") as copy:
                await copy.write_row([5])
        connection = await psycopg.AsyncConnection.connect(url)
        await connection.execute("DELETE FROM source")
        await connection.close()

    with recording() as seen:
        asyncio.run(work())
    assert (seen.writes, seen.unseen) == ({"a": 2, "c": 1}, set())


def test_a_pool_rolls_back_what_was_left_open_and_two_phases_commit(recording, url):
    with recording() as seen:
        pool = psycopg2.pool.SimpleConnectionPool(1, 1, url)
        pool.getconn("first").cursor().execute(copy_to("a"))
        pool.putconn(pool.getconn("first"))
        connection = pool.getconn()
        connection.cursor().execute(copy_to("b"))
        connection.reset()
        connection.tpc_begin(connection.xid(1, "load", "one"))
        connection.cursor().execute(copy_to("c"))
        connection.tpc_commit()
        pool.closeall()
    assert seen.writes.keys() == filled(lambda: psycopg2.connect(url)) == {"c"}


def test_sqlite_commits_before_a_script_and_when_it_is_switched_to_autocommit(recording, tmp_path):
    sqlite3.connect(tmp_path / "shop.db").executescript(";".join([*TABLES, ROWS]))
    with recording() as seen, closing(sqlite3.connect(tmp_path / "shop.db")) as connection:
        connection.execute(copy_to("a"))
        with suppress(sqlite3.Error):
            connection.executescript("SELEC")
        connection.execute(copy_to("b"))
        connection.isolation_level = None
    assert seen.writes == {"a": 2, "b": 2}


@pytest.mark.parametrize("at", [3, 700])
def test_a_statement_that_only_starts_like_the_rest_of_a_load_is_its_own(recording, url, at):
    with recording() as seen, psycopg.connect(url) as connection:
        for number in range(at + 5):
            email = "(SELECT max(email) FROM source)" if number == at else f"'user{number}'"
            connection.execute(f"INSERT INTO a (id, email) VALUES ({number}, {email})")
    assert (seen.writes, len(seen.reads)) == ({"a": at + 5}, 1)


def call_refill(url, script, end):
    with closing(psycopg.connect(url)) as connection:
        for sql in script:
            connection.execute(sql)
        getattr(connection, end)()


@pytest.mark.parametrize(
    ("script", "in_fork"),
    [
        (["SELECT * FROM refill()"], False),
        (["SELECT refill()"], False),
        (["SELECT * FROM refill()"], True),
        (["SELECT refill()"], True),
        (["CREATE TEMP TABLE t AS SELECT email FROM c", "SELECT refill(), email FROM t"], False),
        (["CREATE TEMP TABLE t AS SELECT email FROM c", "SELECT refill(), email FROM t"], True),
    ],
)
@pytest.mark.parametrize("end", ["commit", "rollback"])
def test_a_routine_in_a_query_writes_only_if_it_is_committed(recording, url, tmp_path, script, in_fork, end):
    body = f"{copy_to('a')}; SELECT email FROM b"
    with recording() as defined, psycopg.connect(url) as connection:
        connection.execute(f"CREATE FUNCTION refill() RETURNS SETOF text LANGUAGE sql AS $$ {body} $$")
    with recording() as called:
        kind = multiprocessing.get_context("fork").Process if in_fork else threading.Thread
        (worker := kind(target=call_refill, args=[url, script, end])).start()
        worker.join()
    store = headwater.open(tmp_path / "store")
    store.add_events(
        run_event("COMPLETE", task_run(name), seen.observed)
        for name, seen in (("define", defined), ("call", called))
    )
    edges = [each for each in store.view().graph.edges().to_pylist() if each["process"].endswith("call")]
    fetched = {each["source"].rpartition(".")[2] for each in edges if each["target"].startswith("query/")}
    assert fetched == ({"b", "c"} if script[1:] else {"b"})
    written = {each["target"].rpartition(".")[2] for each in edges if not each["target"].startswith("query/")}
    assert written == ({"a"} if end == "commit" else set())


def test_a_query_of_a_temporary_table_reads_what_filled_it_even_with_no_commit(recording, url):
    with recording() as seen, closing(psycopg.connect(url)) as connection:
        connection.execute("CREATE TEMP TABLE t (id int, email text)")
        connection.execute(copy_to("t"))
        connection.execute("INSERT INTO a SELECT * FROM b")
        connection.execute("SELECT lower(email) FROM t")
    assert ({each.rpartition(".")[2] for each in seen.reads}, seen.writes) == ({"source"}, {})


DUPLICATE = "INSERT INTO source VALUES (1, 'again')"
PIPELINES = {
    "sound": ([copy_to("a"), "SELECT 1", "fetch", copy_to("b")], {"a", "b"}),
    "failing": ([copy_to("a"), DUPLICATE, copy_to("b")], set()),
    "failing after a fetch": ([copy_to("a"), "SELECT 1", "fetch", copy_to("b"), DUPLICATE], set()),
    "failing in a fetch": ([copy_to("a"), f"{DUPLICATE} RETURNING id", "fetch"], set()),
    "failing between syncs": (
        [copy_to("a"), "sync", copy_to("b"), DUPLICATE, "sync", copy_to("c")],
        {"a", "c"},
    ),
    "left by the task's error": ([copy_to("a"), "raise"], {"a"}),
    "failing behind the task's error": ([copy_to("a"), DUPLICATE, "raise"], set()),
    "with a transaction": ([copy_to("a"), "sync", "BEGIN", copy_to("b"), "sync", "ROLLBACK"], {"a"}),
}


@pytest.mark.parametrize(("steps", "written"), PIPELINES.values(), ids=PIPELINES)
def test_a_pipeline_under_autocommit_is_committed_as_it_is_synchronized(recording, url, steps, written):
    with recording() as seen, closing(psycopg.connect(url, autocommit=True)) as connection:
        cursor = connection.cursor()
        with suppress(psycopg.Error, ZeroDivisionError), connection.pipeline() as pipeline:
            others = {"sync": pipeline.sync, "fetch": cursor.fetchall, "raise": lambda: 1 / 0}
            for step in steps:
                with suppress(psycopg.Error):
                    others[step]() if step in others else cursor.execute(step)
    assert seen.writes.keys() == filled(lambda: psycopg.connect(url)) == written


def test_each_session_has_its_own_default_schema(recording, url):
    with psycopg.connect(url) as connection:
        connection.execute(
            "CREATE SCHEMA x; CREATE TABLE x.a (id int); CREATE SCHEMA y; CREATE TABLE y.a (id int)"
        )
    with recording() as seen:
        for options, first in (
            ("", "SET search_path TO x"),
            ("-c search_path=nowhere,y", "SELECT 1"),
            ("", "SELECT 1"),
        ):
            with psycopg.connect(url, options=options) as connection:
                connection.execute(first)
                connection.execute("INSERT INTO a (id) VALUES (1)")
    assert {each["name"].partition(".")[2] for each in seen.event["outputs"]} == {"x.a", "y.a", "public.a"}


@pytest.mark.parametrize("driver", ["postgresql+psycopg2", "postgresql+psycopg", "sqlite"])
def test_sqlalchemy_gives_the_tasks_statements_and_none_of_its_own(recording, url, tmp_path, driver):
    engine = sqlalchemy.create_engine(
        f"sqlite:///{tmp_path}/shop.db" if driver == "sqlite" else url.replace("postgresql", driver)
    )
    if driver == "sqlite":
        sqlite3.connect(tmp_path / "shop.db").executescript(";".join([*TABLES, ROWS]))
    with recording() as seen:
        table = sqlalchemy.Table("a", sqlalchemy.MetaData(), autoload_with=engine)
        with engine.begin() as connection:
            connection.execute(table.insert(), [{"id": 1}, {"id": 2}])
            with connection.begin_nested() as inner:
                connection.execute(sqlalchemy.text(copy_to("b")))
                inner.rollback()
        with engine.connect() as connection:
            connection.execute(sqlalchemy.text(copy_to("c")))
    engine.dispose()
    assert (seen.writes, seen.reads, len(seen.sql)) == ({"a": 2}, set(), 1)


def test_the_orchestrators_own_database_is_left_out(recording, tmp_path):
    with recording(ignores=lambda connection, path: path == str(tmp_path / "airflow.db")) as seen:
        sqlite3.connect(tmp_path / "airflow.db").execute("CREATE TABLE log (id)")
    assert (seen.sql, seen.observed.watched) == ([], True)


def test_sqlites_own_trace_sees_nothing_of_ours(recording, tmp_path):
    traced = []
    with recording():
        connection = sqlite3.connect(tmp_path / "shop.db")
        connection.set_trace_callback(traced.append)
        connection.execute("SELECT 1")
    assert traced == ["SELECT 1"]


class OtherCursor:
    """Of a driver that is built on another, and whose cursors do not tell their connection."""

    def __init__(self, inner):
        self.inner = inner

    def execute(self, operation):
        self.inner.execute(operation)

    def commit(self):
        self.inner.connection.commit()


class OtherConnection:
    def __init__(self):
        self.inner = sqlite3.connect(":memory:")
        self.inner.executescript(";".join(TABLES))

    def cursor(self):
        return OtherCursor(self.inner.cursor())

    def commit(self):
        self.inner.commit()

    def rollback(self):
        self.inner.rollback()


@pytest.mark.parametrize(
    ("dialect", "written"), [("mysql", {"b"}), (None, {"b"}), ("trino", {"a", "b", "c"})]
)
def test_any_driver_is_seen_once_it_is_named(recording, dialect, written):
    connection = OtherConnection()
    with recording() as seen:
        assert dbapi.observe(
            Recorder.current, connection, DatabaseAddress(Connection("c", "other://db", dialect=dialect))
        )
        for table, end in (("a", connection.rollback), ("b", connection.commit), ("c", list)):
            connection.cursor().execute(operation=copy_to(table))
            end()
    assert seen.writes.keys() == written
    assert {each.connection.namespace for each in seen.observed.statements} == {"other://db"}


def test_a_cursor_may_commit_for_its_connection(recording):
    connection = OtherConnection()
    with recording() as seen:
        dbapi.observe(Recorder.current, connection, DatabaseAddress(Connection("c", "other://db")))
        cursor = connection.cursor()
        cursor.execute(copy_to("a"))
        cursor.commit()
    assert seen.writes.keys() == {"a"}
