"""The explorer in Chromium, with over 500 nodes of a large store shown: is the page ever stuck?

python -m benchmarks.explorer [--edges 1000000] [--repeats 5]

Each step is timed until its last node is drawn. The browser reports every main-thread task over 50 ms.
The figures are medians, but for the longest task, which is the worst of all repeats.
"""

import argparse
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from playwright.sync_api import Page

from benchmarks.estate import layer_width, make_store, table_key
from benchmarks.http_server import client_of, served
from benchmarks.measure import heading, report
from tests.support.browser import chromium

_WATCH = """
window.tasks = [];
new PerformanceObserver((list) => tasks.push(...list.getEntries().map((task) => task.duration)))
  .observe({ type: "longtask", buffered: true });
"""
_DRAWN = """(least) => document.querySelectorAll(".node").length >= least
  && document.querySelectorAll(".edge").length >= least - 1 && !document.querySelector("[aria-busy=true]")"""


def diagram_of_500(url: str, edges: int) -> tuple[dict[str, Any], int]:
    """The address of the smallest diagram with 500 nodes or more, among a few pivots, and its size."""
    found = []
    with client_of(url) as client:
        for layer in range(2, 7):
            for depth in (4, 5, 6):
                query = {"pivot": table_key(layer_width(edges) * layer + 1, edges), "depth": depth}
                size = len(client.get("/api/v1/explorer/diagram", params=query).json()["nodes"])
                found.append((query, size))
    return min((each for each in found if each[1] >= 500), key=lambda each: each[1])


def steps(
    page: Page, url: str, query: dict[str, Any], size: int
) -> Iterator[tuple[str, Callable[[], object]]]:
    def visit(address: dict[str, Any], least: int) -> None:
        page.goto(f"{url}?{urlencode(address)}")
        page.wait_for_function(_DRAWN, arg=least, polling=20)

    def expand() -> None:
        page.evaluate("document.querySelector('.side[aria-expanded=false]').click()")
        page.wait_for_function(_DRAWN, arg=size + 1, polling=20)

    def click(selector: str, then: str) -> None:
        page.evaluate("(selector) => document.querySelector(selector).click()", selector)
        page.wait_for_function("(selector) => document.querySelector(selector)", arg=then, polling=20)

    yield "first paint, as it opens by default", lambda: visit({"pivot": query["pivot"]}, 2)
    yield f"first paint, {size} nodes", lambda: visit(query, size)
    yield "expanding a node", expand
    yield "selecting a node", lambda: click(".pivot .node-header", ".neighbour")
    yield "fitting them all on the screen", lambda: click("[title='Fit the graph']", ".zoomed-out")
    yield "lighting a column's path", lambda: click(".pivot .column", ".edge.traced")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()

    taken, longest = defaultdict(list), defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        make_store(Path(folder), arguments.edges)
        with served(Path(folder)) as url, client_of(url) as client, chromium() as browser:
            query, size = diagram_of_500(url, arguments.edges)
            for _ in range(arguments.repeats):
                page = browser.new_page(
                    viewport={"width": 1440, "height": 900},
                    extra_http_headers={"Authorization": client.headers["Authorization"]},
                )
                page.add_init_script(_WATCH)
                for name, step in steps(page, url, query, size):
                    start = time.perf_counter()
                    step()
                    taken[name].append((time.perf_counter() - start) * 1000)
                    page.wait_for_timeout(1500)
                    longest[name].append(max(page.evaluate("tasks.splice(0)"), default=0))
                page.close()

    heading(f"The explorer on {arguments.edges:,} edges")
    for name in taken:
        report(f"{name}, ms", statistics.median(taken[name]))
        report("  longest main-thread task, ms", max(longest[name]), at_most=200)


if __name__ == "__main__":
    main()
