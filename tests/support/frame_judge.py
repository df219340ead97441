"""Runs a program for real, with one source column altered at a time, and judges its edges."""

import contextlib
import csv
import io
import re
import warnings
from collections import Counter
from random import Random
from typing import NamedTuple

from headwater import analyze_python

OUTPUT = "out.csv"
_COUNTS = re.compile(r"size\(|cumcount|pl\.len|row_index|count\('\*'\)|lit\(")
_UNITES = re.compile(r"concat\(|union|melt|unpivot|stack|how='outer'|'full'")


class Verdict(NamedTuple):
    claimed: set  # the pairs of a source column and a column of the result that have an edge
    confirmed: set  # those that an alteration bore out


class Judge:
    """`tables` gives, for each column of each file, a function that makes its twelve values from a Random.

    The folder `base` holds the files, and a folder for each column holds them with that one altered.
    """

    def __init__(self, folder, tables):
        random = Random(1)
        makers = {(file, name): make for file, columns in tables.items() for name, make in columns.items()}
        self.folder, self.schema = folder, {file: list(columns) for file, columns in tables.items()}
        self.base = {column: make(random) for column, make in makers.items()}
        self.variants = {None: self.base} | {c: self.base | {c: make(random)} for c, make in makers.items()}
        for variant, values in self.variants.items():
            self.folder_of(variant).mkdir()
            for file, names in self.schema.items():
                with open(self.folder_of(variant) / file, "w", newline="") as stream:
                    csv.writer(stream).writerows(
                        [names, *zip(*(values[file, n] for n in names), strict=True)]
                    )

    def folder_of(self, variant):
        return self.folder / "_".join(variant or ["base"])

    def run(self, program, variants):
        """For each variant, the names of the result's columns and its rows."""
        code, results = compile(program, "program", "exec"), []
        for variant in variants:
            with contextlib.chdir(self.folder_of(variant)), contextlib.redirect_stdout(io.StringIO()):
                with warnings.catch_warnings(action="ignore"):
                    exec(code, {})
                with open(OUTPUT, newline="") as stream:
                    names, *rows = csv.reader(stream)
            results.append((names, [row or [""] for row in rows]))
        return results

    def judge(self, program):
        """Fails if a result changes with no edge, or if a copy holds values that its sources lack."""
        found = analyze_python(program, schema=self.schema)
        edges = [e for e in found.edges if e.source_column and e.target == OUTPUT and e.role != "reference"]
        shaping = {edge[:2] for edge in edges if edge.target_column is None}  # these may change anything
        altered = [each for each in self.base if each[0] in found.reads and each not in shaping]
        assert {file for file in self.schema if file in program} <= set(found.reads), program
        (names, rows), *others = self.run(program, [None, *altered])
        written = next(each.columns for each in found.effects if each.table == OUTPUT)
        if written and not any(edge.assumed for edge in edges):
            assert [each.name for each in written] == names, (names, program)
        columns, verdict = _columns(names, rows), Verdict(set(), set())
        for source, (other_names, other_rows) in zip(altered, others, strict=True):
            targets = {edge.target_column for edge in edges if edge[:2] == source}
            other = _columns(other_names, other_rows)
            changed = {name for name in names if other.get(name) != columns[name]}
            assert changed <= targets or "*" in targets, (source, changed - targets, program)
            assert targets or _bag(other_rows) == _bag(rows), (source, program)
            verdict.claimed.update((source, name) for name in targets)
            verdict.confirmed.update((source, name) for name in changed)
        # A number of rows has no source column, so in a union it stands among copied values.
        numbers = set(range(1000)) if _COUNTS.search(program) and _UNITES.search(program) else set()
        for name, values in columns.items():
            own = [edge for edge in edges if edge.target_column == name]
            if own and all(edge.role == "identity" for edge in own):
                held = {None, *(_plain(value) for edge in own for value in self.base[edge[:2]])}
                assert set(values) <= held | numbers, (name, program)
        return verdict


def _plain(value):
    """A value in the same form, whichever library has written it."""
    text = "" if value is None else str(value)
    with contextlib.suppress(ValueError):
        return None if text.lower() in ("", "nan") else round(float(text), 6)
    return text


def _columns(names, rows):
    return {name: Counter(_plain(row[n]) for row in rows) for n, name in enumerate(names)}


def _bag(rows):
    return Counter(tuple(map(_plain, row)) for row in rows)


def check_without_schema(program, schema):
    """Without the schema, an edge may be assumed or lost to a problem, but none is invented or just gone."""
    known, unknown = (analyze_python(program, schema=each) for each in (schema, None))
    true, found = (
        [_in_lower_case(edge) for edge in each.edges if edge.source_column and edge.role != "reference"]
        for each in (known, unknown)
    )
    for edge in found:
        if not edge.assumed and "*" not in (edge.source_column, edge.target_column):
            assert edge[:4] in {each[:4] for each in true}, ("invented", edge, program)
    doubted = {table for problem in unknown.problems for table in problem.tables}
    for edge in true:
        assert edge.source in doubted or any(_covers(each, edge) for each in found), ("lost", edge, program)


def _in_lower_case(edge):
    return edge._replace(source_column=edge.source_column.lower())


def _covers(edge, other):
    if (edge.source, edge.target) != (other.source, other.target) or other.source_column in edge.excluded:
        return False
    if edge.source_column == edge.target_column == "*":
        return other.target_column is not None and other.source_column == other.target_column.lower()
    is_its_source = edge.assumed or edge.source_column in ("*", other.source_column)
    return is_its_source and edge.target_column in ("*", other.target_column)
