"""Counts how often each query, or chain of queries, was run: by whom, and from when to when."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby

import numpy as np
import numpy.typing as npt

from headwater.sources.logs.executions import NO_ID, NO_TIME, Executions
from headwater.sources.logs.sessions import chains
from headwater.sources.logs.transactions import undone
from headwater.sql import Outline


@dataclass
class Usage:
    users: Counter[int] = field(default_factory=Counter)
    first: int = NO_TIME
    last: int = NO_TIME

    def saw(self, time: int) -> None:
        if time > self.last:
            self.last = time
        if time != NO_TIME and (time < self.first or self.first == NO_TIME):
            self.first = time


def usage_of(log: Executions, statements: Sequence[Outline]) -> dict[tuple[int, ...], Usage]:
    """By the numbers of the queries that ran together, in their order."""
    usage: dict[tuple[int, ...], Usage] = defaultdict(Usage)
    calls = log.counts()
    alone = np.asarray(calls) > 0
    alone[undone(log, statements)] = False

    @lru_cache(maxsize=1024)  # a scheduled job's sessions are all alike
    def chained(queries: tuple[int, ...]) -> list[tuple[tuple[int, ...], int]]:
        return [
            (tuple(query for query, _ in groupby(queries[place] for place in places)), places[-1])
            for places in chains([statements[query] for query in queries])
        ]

    linked = []
    for rows in _linked_sessions(log, statements, alone):
        linked += rows
        for queries, place in chained(tuple(log.query[row] for row in rows)):
            usage[queries].users[log.user[rows[place]]] += calls[rows[place]]
            usage[queries].saw(log.time[rows[place]])
    alone[linked] = False
    _add_lone(log, alone, usage)
    return usage


def _add_lone(log: Executions, alone: npt.NDArray[np.bool_], usage: dict[tuple[int, ...], Usage]) -> None:
    """These are most of a log, and are added up an array at a time."""
    query, user, time, calls = (
        np.asarray(each)[alone] for each in (log.query, log.user, log.time, log.calls)
    )
    pairs, pair = np.unique(query.astype(np.int64) * len(log.users) + user, return_inverse=True)
    for key, count in zip(pairs.tolist(), np.bincount(pair, calls).tolist(), strict=True):
        usage[key // len(log.users),].users[key % len(log.users)] += int(count)
    query, time = query[time != NO_TIME], time[time != NO_TIME]
    first, last = (np.full(len(log.samples), start) for start in (time.max(initial=0), NO_TIME))
    np.minimum.at(first, query, time)
    np.maximum.at(last, query, time)
    for number in np.unique(query).tolist():
        usage[number,].saw(int(first[number]))
        usage[number,].saw(int(last[number]))


def _linked_sessions(
    log: Executions, statements: Sequence[Outline], counted: npt.NDArray[np.bool_]
) -> Iterator[list[int]]:
    """The rows of each session in which one statement affects others, in the order in which they ran."""
    session = np.asarray(log.session)
    affects = np.array([each.affects_others for each in statements], dtype=bool)[np.asarray(log.query)]
    return log.grouped(session, counted & np.isin(session, session[affects & (session != NO_ID)]))
