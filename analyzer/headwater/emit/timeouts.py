"""Calls that are given up on time."""

import contextvars
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")

# True while no observer should record: in Headwater's own work, and inside a call that is recorded whole.
is_muted = contextvars.ContextVar("is_muted", default=False)

_SERVE = """
import pickle, sys
answers, sys.stdout = sys.stdout.buffer, sys.stderr
try:
    outcome = pickle.load(sys.stdin.buffer)()
except Exception as error:  # which may not be fit to pickle
    outcome = ChildProcessError(str(error) or repr(error))
pickle.dump(outcome, answers)
"""


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return max(0.0, self._end - time.monotonic())


def in_thread(work: Callable[[], T], seconds: float) -> T:
    """The result of `work`, or TimeoutError. Late work is left behind, and does not hold the process open."""
    outcome: Future[T] = Future()

    def run() -> None:
        is_muted.set(True)
        try:
            outcome.set_result(work())
        except BaseException as error:  # a library's exit or panic must not become the caller's
            outcome.set_exception(error if isinstance(error, Exception) else RuntimeError(repr(error)))

    thread = threading.Thread(
        target=contextvars.copy_context().run, args=[run], name="headwater", daemon=True
    )
    thread.start()
    thread.join(seconds)
    if not outcome.done():
        raise _late(seconds)
    return outcome.result()


def in_subprocess(work: Callable[[], T], seconds: float) -> T:
    """Like `in_thread`, in a new interpreter: late work is killed, and leaves no thread or import here.

    The work and its result must be fit to pickle. Any error of its own comes as a ChildProcessError.
    """
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-c", _SERVE],
            input=pickle.dumps(work),
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            capture_output=True,
            timeout=seconds,
            check=True,
        )
    except subprocess.TimeoutExpired:
        raise _late(seconds) from None
    outcome: T | Exception = pickle.loads(done.stdout)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _late(seconds: float) -> TimeoutError:
    return TimeoutError(f"no answer in {seconds:.1f} s")
