import json

import pytest

from headwater.sources.json_values import read_events

A, B = {"n": "caf\u00e9"}, {"n": [1, {"m": 2}]}
LINES = f"{json.dumps(A, ensure_ascii=False)}\n{json.dumps(B)}\n"


@pytest.mark.parametrize(
    "data",
    [
        LINES.encode(),
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        LINES.replace("\n", "\r\n\r\n").encode(),
        json.dumps([A, B]).encode(),
        json.dumps([A, B], indent=0).encode(),
        (json.dumps(A, indent=2) + json.dumps(B, indent=2)).encode(),
    ],
)
def test_every_layout_gives_the_same_events(data):
    assert [(item.body, item.error) for item in read_events(data)] == [(A, None), (B, None)]


def test_items_of_an_array_know_their_lines():
    assert [item.line for item in read_events(json.dumps([A, B], indent=2).encode())] == [2, 5]


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (b'{"a": ', "cut short"),
        (b'{"a": "b', "cut short"),
        (b"INFO starting", "line 2, column 1"),
        (b'{"a": "\xe9"}', "UTF-8"),
        (b'{"a":' + b"[" * 100_000, "nested too deeply"),
    ],
    ids=["cut", "open string", "log line", "latin-1", "deep"],
)
def test_a_bad_line_costs_no_other(bad, reason):
    first, broken, last = read_events(b'{"n": 1}\n' + bad + b'\n{"n": 3}\n')
    assert (first.body, last.body, last.line) == ({"n": 1}, {"n": 3}, 3)
    assert (broken.line, broken.text) == (2, bad.decode(errors="replace").strip())
    assert reason in broken.error


def test_an_empty_file_has_no_events():
    assert list(read_events(b"")) == list(read_events(b"[]\n")) == []
