"""The Python API takes what a Python programmer would give it."""

from datetime import UTC, datetime, timedelta

import pytest

import headwater
from tests.support.openlineage import event


@pytest.fixture
def store(tmp_path):
    (tmp_path / "headwater.toml").touch()
    (tmp_path / "sql").mkdir()
    (tmp_path / "sql/paid.sql").write_text("CREATE VIEW paid AS SELECT amount FROM orders")
    opened = headwater.open(tmp_path / "store", config=tmp_path)
    opened.build(tmp_path / "sql")
    return opened


def test_one_event_is_taken_and_text_leaves_no_rejects_behind(store):
    assert store.add_events(event(inputs=["a"], outputs=["b"])).accepted == 1
    with pytest.raises(headwater.InputError, match="as dicts"):
        store.add_events('{"eventType": "START"}')
    assert store.problems() == []


def test_dates_and_spans_may_be_pythons_own(store):
    assert store.lineage("paid", version=datetime.now(UTC).date() + timedelta(days=2)).version == 1
    assert store.set_record("paid", freshness_sla_seconds=timedelta(hours=3)).freshness_sla_seconds == 10_800
    assert store.vacuum(timedelta(days=3), dry_run=True).versions == 0
    with pytest.raises(headwater.InputError, match="neither a version"):
        store.view(1.5)


def test_a_row_count_may_have_commas(store):
    assert store.set_record("paid", min_rows="1,000").volume_bounds.min_rows == 1000


def test_one_source_is_forgotten_by_its_name(store):
    store.build(forget="sql")
    assert store.search() == []


@pytest.mark.parametrize("method", ["search", "records", "entities"])
def test_a_negative_limit_is_refused(store, method):
    with pytest.raises(headwater.InputError, match="0 or more"):
        getattr(store, method)(limit=-1)


def test_a_build_does_not_report_a_dismissed_problem(store):
    (folder := store.project.root / "sql").joinpath("bad.sql").write_text("SELECT FROM WHERE (")
    assert [each.code for each in store.build(folder).problems] == ["parse_error"]
    store.dismiss("parse_error", reason="It is a draft.")
    assert store.build(folder).problems == []


def test_a_tag_is_stopped_and_cleared_in_any_case(store):
    store.tag_column("orders", "amount", "PII")
    store.tag_column("paid", "amount", stop="pii")
    assert [each.key for each in store.tags().columns] == ["default/orders"]
    assert store.tag_column("orders", "amount", clear="pii").tags == ()


def test_an_alert_for_a_tag_watches_the_datasets_whose_columns_have_it(store):
    rule = 'name = "privacy"\nformat = "slack"\nurl_env = "UNSET"\ntags = ["pii"]'
    (store.project.root / "headwater.toml").write_text(f"[[alerts]]\n{rule}")
    store.tag_column("orders", "amount", "pii")
    (store.project.root / "sql/paid.sql").write_text(
        "CREATE VIEW paid AS SELECT -amount AS amount FROM orders"
    )
    store.build(store.project.root / "sql")
    (due,) = headwater.open(store.location, config=store.project.root).send_alerts(dry_run=True)
    assert due.lines == ("default/paid: column amount is made differently",)
