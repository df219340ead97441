from headwater.model import times
from tests.support.cli import cli
from tests.support.openlineage import DB, dataset
from tests.support.review import short


def statuses(repo):
    return {short(each.key): each.status for each in repo.store.unused().tables}


def build_marts(repo):
    marts = {
        name: f"CREATE TABLE {name} AS SELECT a, b FROM raw" for name in ("asked", "shown", "owed", "idle")
    }
    repo.build(
        raw="CREATE TABLE raw (a int, b int, spare int)", orphan="CREATE TABLE orphan (a int)", **marts
    )
    repo.run("show", ["shown"], [dataset("board", datasetType={"datasetType": "DASHBOARD"})])
    repo.store.set_record("owed", freshness_sla_seconds="1d")


def build_log(repo, *queries):
    """Each query with how many days ago it ran."""
    rows = [f'"{sql}",{times.to_iso(times.now() - days * 86400 * times.SECOND)}' for sql, days in queries]
    (repo.folder / "log.csv").write_text("\n".join(["query_text,start_time", *rows]))
    repo.store.build(repo.folder / "log.csv", "postgres", DB)


def test_without_a_log_a_final_mart_is_an_end_product(repo):
    build_marts(repo)
    products = dict.fromkeys(["asked", "shown", "owed", "idle"], "end_product")
    assert statuses(repo) == products | {"orphan": "dead"}
    assert {each.queries for each in repo.store.unused().tables} == {None}
    assert [(short(c.key), c.column) for c in repo.store.unused().columns if not c.whole_table] == [
        ("raw", "spare")
    ]
    shown = cli("impact", "--unused", *repo.options).out
    assert shown.startswith("Nothing known reads 1 dead table, nor 1 column of others.")


def test_a_log_tells_an_end_product_from_a_dead_table(repo):
    build_marts(repo)
    build_log(repo, ("SELECT a FROM asked WHERE a = 1", 3), ("SELECT a FROM asked WHERE a = 2", 2))
    assert [name for name, status in statuses(repo).items() if status == "dead"] == ["idle", "orphan"]
    [asked] = repo.store.unused("asked").tables
    assert (asked.queries, asked.last_use[:10]) == (
        2,
        times.to_iso(times.now() - 2 * 86400 * times.SECOND)[:10],
    )
    assert [each.column for each in repo.store.unused("asked").columns] == ["b"]


def test_expired_readers_leave_their_counts_and_their_last_use(repo):
    build_marts(repo)
    (repo.folder / "headwater.toml").write_text('expire_after = "30d"\n')
    repo.reopen()
    build_log(repo, ("SELECT spare FROM raw", 50), ("SELECT a FROM idle", 40))
    [spare], [idle] = repo.store.unused("raw").columns, repo.store.unused("idle").tables
    assert (spare.read_before, spare.queries, bool(spare.last_use)) == (True, 1, True)
    assert (idle.status, idle.queries, idle.reason) == ("dead", 1, "no logged query reads it any more")


def test_the_systems_own_views_are_left_out(repo):
    names = (
        "information_schema.tables",
        "pg_catalog.pg_roles",
        "public.pg_stat_statements",
        "public.pg_users",
    )
    found = repo.build(ddl=";".join(f"CREATE TABLE {name} (a int)" for name in names)).store.unused()
    assert {short(each.key) for each in (*found.tables, *found.columns)} == {"public.pg_users"}


def test_the_columns_of_an_end_product_are_not_listed_one_by_one(repo):
    load = "DELETE FROM mart WHERE a > 0; INSERT INTO mart SELECT a, b FROM raw;"
    load += "COPY (SELECT a FROM raw) TO '/x.csv'"
    repo.build(raw="CREATE TABLE raw (a int, b int)", mart="CREATE TABLE mart (a int, b int)", load=load)
    assert [(short(each.key), each.whole_table) for each in repo.store.unused().columns] == [
        ("file//x.csv", True),
        ("mart", True),
    ]
