"""Keeps a wrapper out of what a library learns about its caller.

A warning names the file, line and module that called the library, and DuckDB reads that caller's variables.
So a wrapper calls the original through a frame that has all of these.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from types import CodeType, FrameType, FunctionType
from typing import Any

Caller = Callable[[Callable[..., Any], tuple[Any, ...], dict[str, Any]], Any]

_NAME = "<observed call>"
_CALL: Caller = lambda function, args, kwargs: function(*args, **kwargs)  # noqa: E731  (it must be one line)
_CALL_VARIABLE = compile("__call__()", "", "eval")


def caller_in(frame: FrameType | None) -> Caller:
    """`frame` is None where Python itself makes the call, as it does for `atexit`."""
    return FunctionType(_moved(_CALL.__code__, frame), frame.f_globals) if frame else _CALL


def caller_with_variables(frame: FrameType) -> Caller:
    def call(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        variables = {**frame.f_locals, "__call__": partial(function, *args, **kwargs)}
        return eval(_moved(_CALL_VARIABLE, frame), frame.f_globals, variables)

    return call


def hide_our_frames(error: BaseException) -> None:
    """Call it in a wrapper's `except`, before a bare `raise`."""
    rest = error.__traceback__
    while rest and _is_ours(rest.tb_frame):
        rest = rest.tb_next
    error.__traceback__ = rest


def _is_ours(frame: FrameType) -> bool:
    return frame.f_code.co_name == _NAME or frame.f_globals.get("__package__") == __package__


def _moved(code: CodeType, frame: FrameType) -> CodeType:
    return _at(code, frame.f_code.co_filename, frame.f_lineno or 1)


@lru_cache(maxsize=1024)
def _at(code: CodeType, file: str, line: int) -> CodeType:
    return code.replace(co_filename=file, co_firstlineno=line, co_name=_NAME)
