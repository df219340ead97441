"""The functions of libraries that are known, by their dotted names.

Each module of `libraries`, `orchestrators` and `language` registers its own here.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from headwater.python.calls import Call
from headwater.python.limits import UnfollowedError
from headwater.python.values import External, Methods, is_known

# A name is matched whole, and then as its package and its last part: `pandas.io.sql.read_sql` is
# `pandas.read_sql`. What a call returns is written with brackets, as in `re.compile().sub`.
functions = Methods()
by_prefix = Methods()  # for all other names that start with this one
constants = Methods()  # attributes that have a value of their own
# Methods that tell what their receiver is, though where it came from is not known. They may decline.
# `task_id` is for any call with that keyword.
by_method_name = Methods()
# How to make the program's classes that inherit from a library's, by a pattern for the name of that.
metaclasses: dict[str, Callable[..., Any]] = {}


@lru_cache(maxsize=8192)
def handler_of(path: str) -> Callable[[Call], Any] | None:
    package, name = path.partition(".")[0], path.rpartition(".")[2]
    if found := functions.get(path) or ("()" not in path and functions.get(f"{package}.{name}")):
        return found
    while path:
        if found := by_prefix.get(path):
            return found
        path = path.removesuffix("()") if path.endswith("()") else path.rpartition(".")[0]
    return None


def is_library(package: str) -> bool:
    return package in _packages()


@lru_cache(maxsize=1)
def _packages() -> frozenset[str]:
    return frozenset(path.partition(".")[0] for path in (*functions, *by_prefix))


def attribute(owner: External, call: Call) -> Any:
    path = f"{owner.path}.{call.name}"
    handler = constants.get(path)
    return handler(call) if handler else External(path)


def invoke(owner: External, call: Call) -> Any:
    call.path = owner.path if call.name == "__call__" else f"{owner.path}.{call.name}"
    call.name = call.path.rpartition(".")[2].lstrip("?")
    if handler := handler_of(call.path):
        return handler(call)
    if (handler := by_method_name.get("task_id" if "task_id" in call.kwargs else call.name)) and (
        result := handler(call)
    ) is not NotImplemented:
        return result
    raise UnfollowedError


def inert(name: str) -> External:
    """A library's object, such as a job's status or a logger, that does nothing with any data."""
    return External(f"logging.{name}")


def outside(call: Call) -> External:
    """What a library's call gives where that is of no interest in itself."""
    key = call.arg(0)
    if call.name in ("__getitem__", "get") and isinstance(key, str) and is_known(key):
        return External(f"?{key.replace('.', '_')}")
    return External(f"{call.path}()" if call.path else f"?{call.name}")


def exports(module: str, name: str) -> bool:
    """Whether `from module import *` is known to bring a name."""
    return f"{module}.{name}" in functions or f"{module.partition('.')[0]}.{name}" in functions
