"""A routine is part of its callers, whichever source defines it."""

from random import Random

import pytest

import headwater
from headwater.graph import routines
from tests.support import call_graphs
from tests.support.stores import DB, edges, everything, run, write

LOOKUP = (
    "CREATE OR REPLACE FUNCTION email_of(uid int) RETURNS text LANGUAGE sql AS $$ SELECT {} FROM users $$"
)
MAILING = "INSERT INTO mailing (address) SELECT email_of(1)"
LOAD = """CREATE OR REPLACE FUNCTION mart.load() RETURNS void LANGUAGE sql AS $$
          INSERT INTO o (x) SELECT a FROM {} $$"""
AUDIT = """CREATE OR REPLACE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS $$
           BEGIN INSERT INTO log (x) VALUES (NEW.{}); RETURN NEW; END $$"""
TRIGGER = "CREATE TRIGGER noted AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION audit()"


@pytest.fixture
def build(store, tmp_path):
    def build(dialect="postgres", **files):
        return store.build(write(tmp_path / "sql", **files), dialect, DB)

    return build


def into(store, table):
    return {each for each in edges(store, columns=True) if f">{table}." in each}


def last_write(store, table):
    return store.view().graph.dataset(f"{DB}/{table}").last_write


def test_a_changed_routine_derives_its_callers_and_no_others(store, build, tmp_path):
    assert build(caller=MAILING, other="INSERT INTO p (x) SELECT other_fn(a) FROM t").problems == []
    assert build(function=LOOKUP.format("email")).analyzed == 2
    assert into(store, "mailing") == {"users.email>mailing.address"}
    assert build(function=LOOKUP.format("work_email")).analyzed == 2
    assert into(store, "mailing") == {"users.work_email>mailing.address"}
    assert build(function="-- moved down\n" + LOOKUP.format("work_email")).analyzed == 1
    assert build(second_caller=MAILING).analyzed == 1
    (tmp_path / "sql" / "function.sql").unlink()
    build()
    assert into(store, "mailing") == set()


def test_a_task_that_calls_a_function_gets_its_edges_and_refreshes_its_table(store, build):
    build(load=LOAD.format("t"))
    assert last_write(store, "o") is None
    store.add_events([run(1, sql="SELECT mart.load()")])
    assert last_write(store, "o")  # before any build
    build(load=LOAD.format("u"))
    own = store.view().graph.edges_of(["airflow/load"])["airflow/load"]
    assert {(edge.source, edge.source_column) for edge in own} == {(f"{DB}/u", "a"), (f"{DB}/u", None)}
    assert store.view().problems() == []


def test_a_routine_of_another_database_is_not_followed(store, tmp_path):
    store.build(write(tmp_path / "sql", load=LOAD.format("t")), "postgres", "postgres://other:5432")
    store.add_events([run(1, sql="SELECT mart.load()")])
    assert [problem.code for problem in store.view().problems()] == ["opaque_call"]


def test_a_trigger_and_its_function_in_two_files_are_fired_by_a_task(store, build):
    assert [problem.code for problem in build(function=AUDIT.format("a")).problems] == ["unknown_table"]
    assert build(trigger=TRIGGER).problems == []
    assert into(store, "log") == {"t.a>log.x"}
    store.add_events([run(1, sql="DELETE FROM t WHERE a > 0")])
    assert last_write(store, "log") is None
    store.add_events([run(2, sql="INSERT INTO t (a) SELECT b FROM u")])
    assert last_write(store, "log")


def test_a_temp_table_is_shared_down_the_calls_and_not_with_strangers(store, build):
    save = "CREATE PROC save_{0} AS INSERT {0}_total (n) SELECT n FROM #work"
    load = "CREATE PROC load_{0} AS SELECT {0} AS n INTO #work FROM farm EXEC pass_{0}"
    between = "CREATE PROC pass_{0} AS EXEC save_{0}"
    texts = {"save": save, "load": load, "pass": between}
    report = build(
        "tsql", **{f"{k}_{n}": text.format(n) for k, text in texts.items() for n in ("eggs", "wool")}
    )
    assert report.problems == []
    assert edges(store, columns=True) == {"farm.eggs>eggs_total.n", "farm.wool>wool_total.n"}


def test_the_latest_migration_defines_a_routine(store, tmp_path):
    def migrate(number, sql):
        (tmp_path / "db").mkdir(exist_ok=True)
        (tmp_path / "db" / f"V{number}__step.sql").write_text(sql)
        assert store.build(tmp_path / "db", "postgres", DB).problems == []
        return into(store, "log") | into(store, "o") | into(store, "v")

    first = f"CREATE TABLE t (a int, b int); {AUDIT.format('a')}; {TRIGGER}; {LOAD.format('t')};"
    first += f"{LOOKUP.format('email')}; CREATE VIEW v AS SELECT email_of(1) AS m"
    assert migrate(1, first) == {"t.a>log.x", "t.a>o.x", "users.email>v.m"}
    second = f"{AUDIT.format('b')}; {LOAD.format('u')}; {LOOKUP.format('phone')}"
    assert migrate(2, second) == {"t.b>log.x", "u.a>o.x", "users.phone>v.m"}
    third = "DROP TRIGGER noted ON t; DROP FUNCTION audit(), mart.load"
    assert migrate(10, third) == {"users.phone>v.m"}
    assert migrate(11, f"{AUDIT.format('a')}; {TRIGGER}") == {"t.a>log.x", "users.phone>v.m"}
    assert "t.a>log.x" not in migrate(12, "DROP TABLE t; DROP FUNCTION audit")


def test_a_later_run_replaces_a_routine(store):
    store.add_events([run(1, sql=LOAD.format("t"), job="old"), run(2, sql=LOAD.format("u"), job="new")])
    store.add_events([run(3, sql="SELECT mart.load()")])
    store.build()
    assert into(store, "o") == {"u.a>o.x"}


def test_a_remote_table_is_not_the_local_one(store, build):
    build(
        copy="INSERT INTO t (a) SELECT v FROM dblink('host=far dbname=crm', 'SELECT a FROM t') AS r (v int)"
    )
    assert set(store.view().graph.keys()) == {f"{DB}/t", "postgres://far:5432/crm.public.t"}


def test_the_graph_says_who_defines_calls_and_drops(store, build):
    build(function=LOOKUP.format("email"), caller=f"\n{MAILING}", drop="DROP FUNCTION email_of(integer)")
    uses = routines.named(store.view().graph, ["email_of"])
    assert sorted((use.action, use.what.line) for use in uses) == [("call", 2), ("define", 1), ("drop", 1)]


@pytest.mark.parametrize("shape", call_graphs.SHAPES.values(), ids=call_graphs.SHAPES)
def test_deep_calls_reach_the_top(store, build, shape):
    problems = build(**shape(40)).problems
    assert len(problems) == (
        7 if shape is call_graphs.values_up else 0
    )  # the definitions more than 32 above base
    graph = store.view().graph
    [top] = [each.key for each in graph.processes.all() if each.key.endswith("top.sql")]
    ends = {
        str(end).rpartition("/")[2]
        for edge in graph.edges_of([top])[top]
        for end in (edge.source, edge.target)
    }
    assert {"base", "o39"} & ends


def test_workers_give_the_same_graph(store, tmp_path):
    folder = write(tmp_path / "sql", **call_graphs.values_down(210))
    other = headwater.open(tmp_path / "other")
    store.build(folder, "postgres")
    other.build(folder, "postgres", workers=2)
    assert edges(other, columns=True) == edges(store, columns=True) >= {"start.a>o209.v"}


@pytest.mark.parametrize("seed", range(3))
def test_any_history_of_edits_gives_what_one_build_gives(store, build, tmp_path, seed):
    random = Random(seed)

    def function(number):
        callee, table = f"f{random.randrange(5)}", f"t{random.randrange(9)}"
        body = random.choice(
            [
                f"RETURN {callee}(x) + (SELECT a FROM {table});",
                f"INSERT INTO o{number} (v) VALUES ({callee}(x)); RETURN x;",
                f"CREATE TEMP TABLE w AS SELECT a FROM {table}; RETURN {callee}(1);",
                "INSERT INTO shared (v) SELECT a FROM w; RETURN 1;",
            ]
        )
        return f"CREATE FUNCTION f{number}(x int) RETURNS int LANGUAGE plpgsql AS $$ BEGIN {body} END $$"

    build(top="CREATE VIEW v AS SELECT f0(a) AS p, f1(b) AS q FROM start")
    for _ in range(6):
        build(**{f"f{number}": function(number) for number in random.sample(range(5), 2)})
    fresh = headwater.open(tmp_path / "fresh")
    fresh.build(tmp_path / "sql", "postgres", DB)
    assert everything(store, times=False)[0] == everything(fresh, times=False)[0]


def migrated(store, folder, *scripts, dialect="postgres"):
    files = {f"migrations__{number}_step": sql for number, sql in enumerate(scripts, 1)}
    assert store.build(write(folder, **files) / "migrations", dialect, DB).problems == []
    return edges(store, columns=True)


@pytest.mark.parametrize("files", [1, 3])
def test_a_trigger_follows_its_renamed_table(store, tmp_path, files):
    made = f"CREATE TABLE t (a int); CREATE TABLE log (x int); {AUDIT.format('a')}; {TRIGGER}"
    steps = [made, "ALTER TABLE t RENAME TO u", "ALTER TABLE u RENAME TO w; CREATE TABLE t (a int)"]
    scripts = steps if files > 1 else [";".join(steps)]
    assert migrated(store, tmp_path, *scripts) == {"w.a>log.x"}
    store.add_events([run(1, sql="INSERT INTO t (a) VALUES (1)")])
    assert last_write(store, "log") is None
    store.add_events([run(2, sql="INSERT INTO w (a) VALUES (1)")])
    assert last_write(store, "log")


def test_a_data_migration_runs_a_function_as_it_was_then(store, tmp_path):
    tables = "CREATE TABLE users (email text, phone text); CREATE TABLE mailing (address text, other text)"
    first = f"{tables}; {LOOKUP.format('email')}; INSERT INTO mailing (other) SELECT email_of(2)"
    second = f"{MAILING}; CREATE VIEW v AS SELECT email_of(1) AS m"
    migrated(store, tmp_path, first, second, LOOKUP.format("phone"))
    assert into(store, "mailing") == {"users.email>mailing.other", "users.email>mailing.address"}
    assert into(store, "v") == {"users.phone>v.m"}


def test_a_migration_can_call_a_function_and_then_drop_it(store, tmp_path):
    first = f"CREATE TABLE users (email text); CREATE TABLE mailing (address text); {LOOKUP.format('email')}"
    assert migrated(store, tmp_path, first, f"{MAILING}; DROP FUNCTION email_of") == {
        "users.email>mailing.address"
    }


@pytest.mark.parametrize(
    ("dialect", "trigger", "rename"),
    [
        (
            "mysql",
            "AFTER INSERT ON `t` FOR EACH ROW INSERT INTO log (x) VALUES (NEW.a)",
            "RENAME TABLE t TO u",
        ),
        ("tsql", "ON [t] AFTER INSERT AS INSERT log (x) SELECT a FROM inserted", "EXEC sp_rename 't', 'u'"),
    ],
)
def test_a_trigger_with_a_body_follows_its_table(store, tmp_path, dialect, trigger, rename):
    scripts = "CREATE TABLE t (a int); CREATE TABLE log (x int)", f"CREATE TRIGGER noted {trigger}", rename
    assert migrated(store, tmp_path, *scripts, dialect=dialect) == {"u.a>log.x"}


@pytest.mark.parametrize(
    ("statement", "fired"),
    [
        ("MERGE INTO t USING s ON t.k = s.k WHEN NOT MATCHED THEN INSERT (price) VALUES (s.k)", {"added"}),
        ("MERGE INTO t USING s ON t.k = s.k WHEN MATCHED THEN DELETE", {"gone"}),
        ("INSERT INTO t (price) VALUES (1) ON CONFLICT (k) DO UPDATE SET k = 2", {"added", "taxed"}),
        ("UPDATE t SET price = 1", {"priced", "taxed"}),
    ],
)
def test_a_write_fires_only_the_triggers_of_what_it_does(store, tmp_path, statement, fired):
    """A trigger on a generated column may be fired by any update."""
    events = {"added": "INSERT", "gone": "DELETE", "priced": "UPDATE OF price", "taxed": "UPDATE OF tax"}
    tables = "CREATE TABLE t (k int, price int, tax int GENERATED ALWAYS AS (price / 5) STORED)"
    (tmp_path / "tables.sql").write_text(tables)
    for name, event in events.items():
        (tmp_path / f"{name}.sql").write_text(
            f"CREATE FUNCTION {name}() RETURNS trigger AS 'BEGIN INSERT INTO {name} (x) SELECT k FROM s; END'"
            f" LANGUAGE plpgsql; CREATE TRIGGER {name} AFTER {event} ON t EXECUTE FUNCTION {name}()"
        )
    (tmp_path / "job.sql").write_text(statement)
    store.build(tmp_path, dialect="postgres")
    found = [each for each in store.view().graph.edges().to_pylist() if each["process"] == "job.sql"]
    assert {each["target"].partition("/")[2] for each in found} - {"t"} == fired
