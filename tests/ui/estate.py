"""A store with what real ones have: long and repeated names, a hub, late tables, and runs that went wrong."""

from datetime import UTC, datetime, timedelta
from uuid import NAMESPACE_URL, uuid5

import headwater
from tests.support.openlineage import dataset, event

REPORTS = [f"rpt_opportunity_revenue_by_sales_territory_and_quarter_{n:02}_final" for n in range(12)]
READERS, PATH_COLUMNS, STEPS = 200, 30, 12
DB = "postgres://db:5432"

_WIDE = ", ".join(f"seed + {n} AS c{n:02}" for n in range(PATH_COLUMNS))
_KEYS = ", ".join(f"k{n}" for n in range(7))
_FILES = {
    "reports": "\n".join(
        f"CREATE TABLE rpt.{name} AS SELECT amount FROM crm.deals WHERE won;" for name in REPORTS
    ),
    "orders": "\n".join(
        f"CREATE TABLE {s}.orders AS SELECT amount FROM raw.feed;" for s in ("eu", "us", "apac")
    ),
    "hub": "\n".join(f"CREATE TABLE out.reader_{n:03} AS SELECT id FROM core.hub;" for n in range(READERS)),
    "through": "CREATE TABLE core.hub AS SELECT id FROM raw.start;",
    "goal": "CREATE TABLE end_.goal AS SELECT id FROM out.reader_150;",
    "wide": f"CREATE TABLE calc.wide AS SELECT {_WIDE} FROM calc.seeds;",
    "structs": "CREATE TABLE geo.people (id int, address STRUCT<city text, zip text>);"
    "CREATE TABLE geo.cities AS SELECT (address).city AS city FROM geo.people;"
    "CREATE TABLE geo.zips AS SELECT (address).zip AS zip FROM geo.people;",
    # Each step reads the ledger and the step before, and joins them on seven keys.
    "dense": "\n".join(
        f"CREATE TABLE dense.step_{n + 1:02} AS SELECT l.total, {_KEYS} FROM dense.ledger l "
        f"JOIN dense.step_{n:02} USING ({_KEYS});"
        for n in range(STEPS)
    ),
    "daily_revenue": "CREATE TABLE mart.daily_revenue AS SELECT amount FROM eu.orders;",
    **{f"{team}/query": "SELECT amount FROM raw.feed;" for team in ("finance", "growth")},
}


def task(
    type, hours_ago, name, *, dag_run="r1", attempt=1, index=-1, reads=(), writes=(), error=None, **ours
):
    """An event as the plugin sends it. `name` is `dag.task`."""
    dag_id, _, task_id = name.partition(".")
    ours |= {"dagId": dag_id, "taskId": task_id, "dagRunId": dag_run, "tryNumber": attempt, "mapIndex": index}
    made = event(
        type,
        job=name,
        run=str(uuid5(NAMESPACE_URL, f"{name} {dag_run} {attempt} {index}")),
        inputs=reads,
        outputs=writes,
        job_facets={"ownership": {"owners": [{"name": "ingest-team"}]}},
        headwater=ours,
        **({"errorMessage": {"message": error}} if error else {}),
    )
    return made | {"eventTime": (datetime.now(UTC) - timedelta(hours=hours_ago)).isoformat()}


def ran(type, hours_ago, name, **more):
    start = task("START", hours_ago + 0.01, name, **more | {"error": None})
    return [start, task(type, hours_ago, name, **more)]


def with_sla(name, hours):
    return dataset(name, headwater={"freshnessSlaSeconds": hours * 3600})


def _late():
    """`late.mart` is stale because the loader of `late.feed`, which has no SLA, has failed."""
    load = {"reads": ["late.api"], "writes": ["late.feed"]}
    return [
        *ran("COMPLETE", 30, "late.load", **load),
        *ran("COMPLETE", 29, "late.build", reads=["late.feed"], writes=[with_sla("late.mart", 2)]),
        *ran("FAIL", 1, "late.load", dag_run="r2", error="The vendor's API is down", **load),
        *ran("FAIL", 1, "late.first", writes=["late.never"], error="No such bucket"),
    ]


def _runs():
    """The DAG `etl` has an older run `r1`, and `r2` in which all kinds of things happen."""
    r2, crash = {"dag_run": "r2"}, {"dag_run": "r2", "reads": ["f.in"], "writes": ["f.out"]}
    script = {"sql": "INSERT INTO m.out (id) SELECT id FROM m.old", "dialect": "postgres", "namespace": DB}
    return [
        *ran("COMPLETE", 9, "etl.moved", scripts=[script]),
        *ran("COMPLETE", 5, "etl.moved", **r2, reads=["m.new"], writes=["m.out"]),
        *(
            e
            for n in (0, 1)
            for e in ran("COMPLETE", 5, "etl.each", **r2, index=n, reads=[f"e.in{n}"], writes=[f"e.out{n}"])
        ),
        *ran("COMPLETE", 5, "etl.load", **r2, reads=["l.in"], writes=["l.out"]),
        *ran("COMPLETE", 5, "etl.load.archive", **r2, reads=["l.out"], writes=["l.archive"]),
        *ran("FAIL", 5, "etl.flaky", **r2, reads=["k.in"], writes=["k.out"], error="first"),
        *ran("FAIL", 4, "etl.flaky", **r2, attempt=2, reads=["k.in"], writes=["k.out"], error="second"),
        task("FAIL", 3.99, "etl.flaky", **r2, attempt=2, partial=True),
        *ran("FAIL", 5, "etl.crashed", **crash, error="out of memory"),
        task("COMPLETE", 4, "etl.crashed", **r2, marked=True, partial=True),
        *ran("COMPLETE", 8, "again.job", reads=["a.deleted"], writes=["a.out"]),
        *ran("COMPLETE", 7.9, "again.other", reads=["a.deleted"], writes=["a.side"]),
        *ran("COMPLETE", 2, "again.job", reads=["a.kept"], writes=["a.out"]),
    ]


def build_estate(folder):
    for name, sql in _FILES.items():
        file = folder / "sql" / f"{name}.sql"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(sql)
    (folder / "headwater.toml").write_text(
        f'sources = [{{ name = "e", path = "sql", dialect = "postgres", namespace = "{DB}" }}]'
    )
    store = headwater.open(folder / "store", config=folder / "headwater.toml")
    store.add_events([*_late(), *_runs()])
    store.build()
    store.set_record("late.feed", owner="vendor-desk")
    return store
