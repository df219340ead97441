"""Observers of calls, plain or asynchronous. A call's result, error and warnings stay as they were."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from types import ModuleType
from typing import Any

from headwater.emit.observers.callers import Caller, caller_in, hide_our_frames
from headwater.emit.observers.patches import AnyFunction, wrap
from headwater.emit.recorder import Recorder
from headwater.emit.timeouts import is_muted


@dataclass(slots=True)
class ObservedCall:
    recorder: Recorder
    args: tuple[Any, ...]  # of a method, starting with its object
    kwargs: dict[str, Any]
    result: Any = None  # once it has returned

    def argument(self, place: int | None, *names: str) -> Any:
        """The one that has this place or one of these names, or None."""
        if place is not None and place < len(self.args):
            return self.args[place]
        return next((self.kwargs[name] for name in names if name in self.kwargs), None)


# The call is made inside the context, which must raise no error of its own.
CallObserver = Callable[[ObservedCall], AbstractContextManager[object]]


def around(owner: type | ModuleType, name: str, observer: CallObserver) -> None:
    wrap(owner, name, partial(observed_by, observer))


def after(
    owner: type | ModuleType, name: str, note: Callable[[ObservedCall], object], whole: bool = False
) -> None:
    """Have `note` see each call that returns. With `whole`, what that call calls in turn is not observed."""

    @contextmanager
    def observer(call: ObservedCall) -> Iterator[None]:
        with muted(whole):
            yield
        with harmless(call.recorder):
            note(call)

    around(owner, name, observer)


def ignore(owner: type | ModuleType, name: str) -> None:
    """Observe nothing of what a function does."""
    around(owner, name, lambda call: muted())


def observed_by(observer: CallObserver, original: AnyFunction) -> AnyFunction:
    def observed(*args: Any, **kwargs: Any) -> Any:
        try:
            return call_observed(observer, caller_in(sys._getframe().f_back), original, args, kwargs)
        except BaseException as error:
            hide_our_frames(error)
            raise

    async def awaited(*args: Any, **kwargs: Any) -> Any:
        if not (recorder := Recorder.active()):
            return await original(*args, **kwargs)
        with observer(call := ObservedCall(recorder, args, kwargs)):
            call.result = await original(*args, **kwargs)
        return call.result

    return awaited if inspect.iscoroutinefunction(original) else observed


def call_observed(
    observer: CallObserver,
    caller: Caller,
    original: AnyFunction,
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
) -> Any:
    if not (recorder := Recorder.active()):
        return caller(original, args, kwargs)
    with observer(call := ObservedCall(recorder, args, kwargs)):
        call.result = caller(original, args, kwargs)
    return call.result


@contextmanager
def muted(is_on: bool = True) -> Iterator[None]:
    token = is_muted.set(is_on)
    try:
        yield
    finally:
        is_muted.reset(token)


@contextmanager
def harmless(recorder: Recorder) -> Iterator[None]:
    """For an observer's own work, which is not observed, and whose errors do not reach the task."""
    token = is_muted.set(True)
    try:
        yield
    except Exception:
        recorder.fail()
    finally:
        is_muted.reset(token)
