"""Events from concurrent clients, while builds run and a reader asks: does each arrive exactly once?

python -m benchmarks.http_events [--edges 1000000] [--events 20000] [--clients 16]

Each event is one POST. Builds run back to back in another process. At the end the stored events are counted.
"""

import argparse
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import quantiles
from typing import Any

import headwater
from benchmarks.estate import make_store, run_events, table_key
from benchmarks.http_server import client_of, served
from headwater.build.events.history import stored_events
from headwater.model import times

_JOBS = 500


def post_all(url: str, events: list[dict[str, Any]]) -> list[float]:
    with client_of(url) as client:
        return [timed(partial(client.post, "/api/v1/lineage", json=event)) for event in events]


def timed(send: Callable[[], Any]) -> float:
    start = time.perf_counter()
    send().raise_for_status()
    return (time.perf_counter() - start) * 1000


def keep_building(store: Path, done: threading.Event) -> None:
    while not done.is_set():
        command = [sys.executable, "-m", "headwater", "build", "--store", str(store)]
        subprocess.run(command, cwd=store, check=True, capture_output=True)


def keep_reading(url: str, key: str, done: threading.Event) -> list[float]:
    waits = []
    with client_of(url) as client:
        while not done.wait(1):
            waits.append(timed(partial(client.get, f"/api/v1/lineage/assets/{key}/graph")))
    return waits


def stored_counts(store: Path, events: list[dict[str, Any]]) -> Counter[int]:
    """How many of the events are stored 0, 1, 2, ... times. They are read back from the Parquet files."""
    opened = headwater.open(store)
    opened.build(inbox_only=True)
    state = opened.view().state
    stored = Counter((e.run_id, e.type) for e in stored_events(state, {e["run"]["runId"] for e in events}))
    return Counter(stored[event["run"]["runId"], event["eventType"]] for event in events)


def spread(waits: list[float]) -> str:
    if len(waits) < 2:
        return "too few to measure"
    cuts = quantiles(waits, n=100, method="inclusive")
    return f"median {cuts[49]:.0f} ms, 99th percentile {cuts[98]:.0f} ms"


def measure(store: Path, edges: int, count: int, clients: int) -> None:
    make_store(store, edges)
    events, done = list(run_events(0, count // 2, _JOBS, times.now())), threading.Event()
    with served(store) as url, ThreadPoolExecutor(clients + 2) as pool:
        building = pool.submit(keep_building, store, done)
        reading = pool.submit(keep_reading, url, table_key(0, edges), done)
        start = time.perf_counter()
        try:
            shares = pool.map(partial(post_all, url), (events[n::clients] for n in range(clients)))
            posts = [wait for share in shares for wait in share]
        finally:
            seconds = time.perf_counter() - start
            done.set()
        building.result()
        reads = reading.result()
    builds = len(headwater.open(store).versions()) - 1
    counts = stored_counts(store, events)
    print(f"{len(events):,} events from {clients} clients, on {edges:,} edges, during {builds} builds")
    print(f"posts  {len(events) / seconds:,.0f} a second; {spread(posts)}")
    print(f"reads  {spread(reads)}")
    print(f"stored once {counts[1]:,}; lost {counts[0]:,}; repeated {len(events) - counts[0] - counts[1]:,}")
    sys.exit(counts[1] != len(events))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--edges", type=int, default=1_000_000)
    parser.add_argument("--events", type=int, default=20_000)
    parser.add_argument("--clients", type=int, default=16)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), arguments.edges, arguments.events, arguments.clients)
