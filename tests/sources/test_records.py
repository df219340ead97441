import gzip
import json
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from headwater.sources.paths import UNREADABLE, cause_of
from headwater.sources.records import Faults, records

FIELDS = {"query": ("query_text", "sql"), "user": ("user_name",), "session": ("session_info.session_id",)}
SQL = 'SELECT "a", b;\nFROM t'
ROW = {"SQL": SQL, "other": 1, "session_info": {"session_id": "s"}}
CSV = '"SELECT ""a"", b;\nFROM t"'


def read(path, content=None):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    faults = Faults()
    return [
        tuple(values) for _, values in records(str(path), FIELDS, partial(faults.add, "f"))
    ], faults.problems()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"query_text,session_info.session_id\n{CSV},s\n"),
        ("a.CSV", f"\ufeffQuery Text;SESSION_INFO_SESSION_ID\r\n\r\n{CSV};s\r\n;\r\n"),
        ("a.tsv", f"Query\n\nsql\tsession_info.session_id\t\n{CSV}\ts\t\nsql\tsession_info.session_id\t\n"),
        ("a.csv", f"SQL\nsep=|\nsql| session_info.session_id\n{CSV}| s"),
        ("a.csv.gz", gzip.compress(f"sql,session_info.session_id,more\n{CSV},s\n".encode(), mtime=0)),
        ("a.csv", f"sql\tsession_info.session_id\r\n{CSV}\ts\r\n".encode("utf-16")),
        ("a.json", json.dumps({"meta": [{"name": "SQL"}], "data": [ROW], "rows": 1}, indent=1)),
        ("a.json", json.dumps({"schema": {"fields": []}, "data": [ROW]})),
        ("a.csv", f"sql|session_info.session_id\n---+---\n{CSV}|s\n(1 row)\n"),
        ("a.csv", f'sql,session_info\n{CSV},"{{""session_id"": ""s""}}"'),
        ("a.csv", f'sql,session_info\n{CSV},"{{""session_info"": {{""session_id"": ""s""}}}}"'),
        ("a.jsonl", f"\n{json.dumps(ROW)}\r\n\n"),
        ("a.json", json.dumps([ROW])),
        ("a.json", "\ufeff" + json.dumps([ROW], indent=2)),
        ("a.json", json.dumps(ROW, indent=2)),
    ],
)
def test_every_way_of_saving_gives_the_same_record(tmp_path, name, content):
    assert read(tmp_path / name, content) == ([(SQL, None, "s")], ())


def test_parquet(tmp_path):
    pq.write_table(pa.Table.from_pylist([ROW, ROW | {"session_info": None}]), tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet") == ([(SQL, None, "s"), (SQL, None, None)], ())


def test_the_items_of_an_array_keep_their_lines(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([{"sql": f"q{n}"} for n in range(50)], indent=1))
    found = [(line, values[0]) for line, values in records(str(tmp_path / "a.json"), FIELDS, None)]
    assert found == [(2 + 3 * n, f"q{n}") for n in range(50)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "sql,user_name\nq,u\nSELECT a, b,u\nq,u\n", "3 fields, and the header has 2"),
        ("a.csv", 'sql,user_name\nq,u\n"q"x,u\nq,u\n', "not valid CSV"),
        ("a.jsonl", '{"sql":"q","user_name":"u"}\n\n{"sql": \n{"sql":"q","user_name":"u"}', "not valid JSON"),
        ("a.json", '[{"sql":"q","user_name":"u"},\n\n{"sql":"\\ud83d"},{"sql":"q","user_name":"u"}]', "JSON"),
        ("a.jsonl", '{"sql":"q","user_name":"u"}\n\n7\n{"sql":"q","user_name":"u"}', "not a JSON object"),
    ],
)
def test_a_bad_record_is_reported_and_the_rest_is_read(tmp_path, name, content, cause):
    rows, [problem] = read(tmp_path / name, content)
    assert (rows, problem.line) == ([("q", "u", None)] * 2, 3)
    assert cause in problem.message


def test_many_bad_records_are_counted(tmp_path):
    _, problems = read(tmp_path / "a.jsonl", "x\n" * 1000)
    assert (len(problems), problems[-1].message) == (11, "990 more records were left out.")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,name\n1,x\n", "no column is called query_text or sql"),
        ("a.csv", "sql\né\n".encode("cp1252"), "Save it as UTF-8"),
        ("a.json", '[{"sql": "q"},\n{"sql": ', "line 2"),
        ("a.csv.gz", gzip.compress(b"sql,x\n" * 99, mtime=0)[:-12], "ended before"),
        ("a.parquet", "PAR1 and no more", "Parquet"),
    ],
)
def test_an_unusable_file_is_a_clear_error(tmp_path, name, content, message):
    with pytest.raises(UNREADABLE) as raised:
        read(tmp_path / name, content)
    assert message in cause_of(raised.value)
