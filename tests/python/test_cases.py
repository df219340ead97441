"""Each case in cases/ gives exactly the edges that it lists, with evidence that points into its code."""

import logging

import pytest

from headwater.python.program import code_of
from tests.support.python_cases import read_cases


@pytest.mark.parametrize("case", list(read_cases()), ids=lambda case: case.name)
def test_case(case, caplog):
    caplog.set_level(logging.DEBUG, "headwater.python")
    found = case.analyze()
    assert case.described(found) == case.expected
    assert not caplog.records, "a handler failed"
    for edge in found.edges:
        statement, excerpt = found.statements[edge.statement], found.excerpts[edge.statement]
        text = case.files[excerpt.file] if excerpt.file else case.source
        text = code_of(text, is_ipynb=text.startswith('{"cells"'))
        assert excerpt.text == text[statement.start : statement.end]
        assert statement.start <= edge.start < edge.end <= statement.end
        assert edge.line == text.count("\n", 0, edge.start) + 1
