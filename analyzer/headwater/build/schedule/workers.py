"""Reads files and derives processes in forked workers."""

import gc
import multiprocessing
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

from headwater.build.derive.analyses import Columns, analyze
from headwater.build.derive.context import ProcessContext
from headwater.build.derive.derivation import derive
from headwater.build.rows.writer import ProcessRows
from headwater.model.naming.resolver import Naming
from headwater.model.process import Process

CHUNK = 16
_WORTH_FORKING = 100  # files

_naming = Naming()  # in a worker: that of the build
_function: Callable[[Any], Any]  # likewise, of `forked_map`


class WorkerTask(NamedTuple):
    process: Process
    schemas: dict[str, Columns | None]  # those that it will probably ask for
    context: ProcessContext


def can_start(count: int) -> bool:
    """Only a program's main thread forks. Called from any other, as by a server, a build works alone."""
    is_main = (
        threading.current_thread() is threading.main_thread() and not multiprocessing.current_process().daemon
    )
    return count > 1 and is_main and "fork" in multiprocessing.get_all_start_methods()


class Workers(ProcessPoolExecutor):
    def __init__(self, count: int, naming: Naming) -> None:
        # Any other start method imports the caller's script again, which few scripts are written to survive.
        super().__init__(count, multiprocessing.get_context("fork"), _start, (naming,))

    def derive(self, tasks: Sequence[WorkerTask]) -> Iterator[ProcessRows]:
        return self.map(_derive, tasks, chunksize=CHUNK)


def _start(naming: Naming) -> None:
    global _naming
    _naming = naming
    _tune_collector()


def _tune_collector() -> None:
    gc.freeze()  # the worker is ours, and need not search what it inherited for garbage
    gc.set_threshold(20_000)


def _derive(task: WorkerTask) -> ProcessRows:
    """A worker knows no routines. The scheduler derives a process itself if that was too little."""
    return derive(task.process, _naming, task.schemas.get, lambda _: (), analyze, task.context)


def forked_map(count: int, function: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
    """The workers inherit the function, with all that it holds."""
    if len(items) < _WORTH_FORKING or not can_start(count):
        yield from map(function, items)
        return
    with ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _hold, (function,)) as pool:
        yield from pool.map(_apply, items, chunksize=CHUNK)


def _hold(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function
    _tune_collector()


def _apply(item: Any) -> Any:
    return _function(item)
