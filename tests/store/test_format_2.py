"""A project and the store that release 0.2.0 made of it. The archive must never be made again.

It has SQL files, routines, migrations, a DAG, a dbt project, a query log and a schema export; mapped, failed
and dated runs; a vacuum, merged segments and updates; catalog edits, a dismissal, tokens and alerts; and a
rejected and a waiting event.
"""

import re

import pytest

import headwater
from headwater.api.tokens import Tokens
from headwater.model.errors import NotFoundError
from headwater.store.log import ALERTS, Log
from tests.support.released import archived, unpack
from tests.support.stores import DB, edges, run, run_id

FILES, ANSWERS = archived("format_2.tar.xz")
LAST = ANSWERS["versions"][-1]["version"]


@pytest.fixture
def store(tmp_path):
    unpack(FILES, tmp_path)
    return headwater.open(tmp_path / "store", tmp_path / "headwater.toml")


def all_edges(store, version=None):
    return edges(store, version) | edges(store, version, columns=True)


def as_uses(found):
    """Of a dbt test, only which columns it uses: that release also gave it columns of its own."""
    return {re.sub(r"(>test\.shop\.\w+\.[0-9a-f]{10})\.\w+$", r"\1", each) for each in found}


def assert_whole(store):
    assert store.versions().to_dicts()[: len(ANSWERS["versions"])] == ANSWERS["versions"]
    for version, expected in ANSWERS["edges"].items():
        assert sorted(all_edges(store, version)) == expected
    assert sorted(edges(store)) == ANSWERS["latest"]
    assert (
        sorted([each.key, each.kind] for each in store.view().graph.processes.all()) == ANSWERS["processes"]
    )
    for name, expected in ANSWERS["runs"].items():
        [found] = store.run(run_id(name))
        assert [found.state, len(found.events)] == expected
    record, tokens = store.catalog().get(f"{DB}/orders"), Tokens(store.files)
    assert (record.owner, record.freshness_sla_seconds) == ("finance", 86400)
    assert f"{DB}/mailing" in {each.key for each in store.tags(tag="pii").columns}
    assert (tokens.find(ANSWERS["token"]).name, tokens.find(ANSWERS["revoked"])) == ("ci", None)
    assert len(Log(store.files, ALERTS).read()) == ANSWERS["alerts"]
    assert "parse_error" in {each.code for each in store.view().problems()}
    assert sorted(each.code for each in store.problems()) == ANSWERS["problems"]  # the other is dismissed


def test_it_answers_as_it_did_and_reading_changes_nothing(store):
    before = store.files.entries("")
    assert_whole(store)
    assert store.view().graph.dataset(f"{DB}/orders").last_write.run_id == run_id("load 22")
    with pytest.raises(NotFoundError, match="vacuumed"):
        store.view(1)
    assert store.files.entries("") == before


@pytest.mark.parametrize("inbox_only", [True, False], ids=["from its processes", "from its sources"])
def test_its_rows_are_derived_again(store, inbox_only):
    report = store.build(inbox_only=inbox_only)
    assert (report.version, report.analyzed) == (LAST + 1, len(ANSWERS["processes"]))
    assert as_uses(all_edges(store)) == as_uses({*ANSWERS["edges"][str(LAST)], "daily>export"})
    store.compact()
    assert_whole(store)


def test_its_files_and_jobs_go_on_changing(store, tmp_path):
    (tmp_path / "sql/report.sql").unlink()
    (tmp_path / "migrations/V4__rename.sql").write_text(
        "ALTER TABLE contacts RENAME COLUMN email TO address;"
    )
    later = run(0, "raw", "part1", job="split", id="later", mapIndex=0, dagRunId="next")
    store.add_events([later | {"eventTime": ANSWERS["versions"][-1]["time"]}])
    store.build()
    now = all_edges(store)
    assert {"customers.email>contacts.address", "raw>part1", "orders.amount>archive.amount"} <= now
    assert not {"totals>report", "orders>part0", "orders>part1"} & now
