"""No case of the table reaches a store, by any way in. The plugin's tests run it against tasks."""

import csv
import json
import uuid

import pytest

import headwater
from tests.support.secrets import IN_JSON, IN_SQL, IN_TEXT, SECRET, files_holding

COPY = "INSERT INTO o (a) SELECT a FROM t"


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return headwater.open(tmp_path / "store")


def assert_clean(store, paths=()):
    assert files_holding(SECRET, store.location) == []
    report = store.build(paths)
    assert files_holding(SECRET, store.location) == []
    assert SECRET not in repr(report)
    return report


def event(text="", sql=COPY, more=None):
    """An event that has the text in each of its fields."""
    facets = {"documentation": {"description": text}, "dataSource": {"uri": text}, "custom": more}
    return {
        "eventType": "FAIL",
        "eventTime": "2026-01-31T08:00:00Z",
        "producer": text,
        "run": {
            "runId": str(uuid.uuid4()),
            "facets": {
                "errorMessage": {"message": text, "stackTrace": f"Traceback:\n  {text}\n"},
                "headwater": {"scripts": [{"sql": sql, "namespace": "postgres://db", "fromSource": True}]},
                "airflow": {"task": {"bash_command": text}},
            },
        },
        "job": {
            "namespace": "n",
            "name": "j",
            "facets": {"sql": {"query": sql}, "sourceCode": {"a": [text]}},
        },
        "inputs": [{"namespace": "postgres://db", "name": "t", "facets": facets}],
    }


def every_event():
    return [
        *(event(text, f"{COPY} /* {text} */" if "\n" in text else f"{COPY} -- {text}") for text in IN_TEXT),
        *(event(sql, sql) for sql in IN_SQL),
        *(event(more=value) for value in IN_JSON),
    ]


def every_script():
    quoted = (text.replace("'", "''") for text in IN_TEXT)
    return [
        *(f"{sql}\n;\n{COPY}" for sql in IN_SQL),
        *(f"INSERT INTO o (a) /* {text} */ SELECT a FROM t" for text in IN_TEXT),
        *(f"{COPY} WHERE b = '{text}'" for text in quoted),
    ]


def test_sql_files(store, tmp_path):
    (tmp_path / "sql").mkdir()
    for number, sql in enumerate(every_script()):
        (tmp_path / f"sql/{number}.sql").write_text(sql)
    assert assert_clean(store, "sql").totals["processes"] == len(every_script())


def test_query_logs(store, tmp_path):
    with open(tmp_path / "log.csv", "w", newline="") as file:
        csv.writer(file).writerows([["query_text", "user"], *([sql, "app"] for sql in every_script())])
    assert assert_clean(store, "log.csv").totals["edges"]


def test_any_field_of_an_event(store):
    assert store.add_events(every_event()).rejected == []
    assert assert_clean(store).totals["events"] == len(every_event())


@pytest.mark.parametrize(
    "spoil",
    [
        lambda body: json.dumps(body | {"eventTime": "soon"}),
        lambda body: json.dumps(body)[:-1],
        lambda body: json.dumps(body, indent=1)[:-1],
    ],
    ids=["invalid", "cut", "cut and indented"],
)
def test_rejected_events(store, tmp_path, spoil):
    for number, body in enumerate(every_event()):
        (tmp_path / f"{number}.json").write_text(spoil(body))
    report = store.ingest(sorted(tmp_path.glob("*.json")))
    assert len(report.rejected) >= len(every_event())
    assert [each.text for each in report.rejected if SECRET in each.text] == []
    assert_clean(store)


def test_a_literal_that_only_a_run_knows_is_not_stored(store):
    body = event() | {"eventType": "COMPLETE", "outputs": [{"namespace": "postgres://db", "name": "o"}]}
    body["job"]["facets"]["sql"]["query"] = sql = f"{COPY} WHERE email = '{SECRET}@example.com'"
    body["run"]["facets"]["headwater"]["scripts"] = [{"sql": sql, "namespace": "postgres://db"}]
    store.add_events([body])
    assert_clean(store)
    assert len(store.lineage("t", "email", "downstream").edges) == 1


def test_a_webhook_that_is_named_as_a_dataset(store):
    output = {"namespace": "https://hooks.slack.com", "name": f"services/T0/B0/{SECRET}"}
    assert store.add_events([event() | {"outputs": [output]}]).accepted == 1
    assert_clean(store)
