"""Putting a function in the way of a library's, so that the program cannot tell."""

import ctypes
import functools
import gc
import inspect
import os
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from importlib.machinery import ModuleSpec
from itertools import takewhile
from types import ModuleType
from typing import Any

AnyFunction = Callable[..., Any]

_MARK = "_headwater_observes"
_OURS = ("headwater", "headwater_airflow", "headwater_dagster")
_IMMUTABLE = 1 << 8  # CPython's flag for a type whose attributes cannot be set
_replaced: dict[int, AnyFunction] = {}  # for the id of each wrapped function of a module, its wrapper


def wrap(owner: type | ModuleType, name: str, make: Callable[[AnyFunction], AnyFunction]) -> None:
    """Replace a method or a module's function, if there is one, with `make(it)`, once and for good.

    Objects keep their types. So a wrapper must do nothing but call the original while nothing is recording.
    """
    found = _definition(owner, name)
    if found is None:
        return
    owner, held = found
    original = held.__func__ if isinstance(held, classmethod | staticmethod) else held
    if not callable(original) or getattr(original, _MARK, False) is True:
        return
    wrapper: Any = functools.wraps(original)(make(original))
    setattr(wrapper, _MARK, True)
    if inspect.ismethoddescriptor(original) and isinstance(owner, type):  # one in C names no module
        wrapper.__module__ = owner.__module__
    if isinstance(held, classmethod | staticmethod):
        wrapper = type(held)(wrapper)
    elif inspect.isbuiltin(held):  # which does not become a method of a class that holds it
        wrapper = staticmethod(wrapper)
    _set(owner, name, wrapper)
    if isinstance(owner, ModuleType):
        _replaced[id(original)] = wrapper
        home = sys.modules.get(getattr(original, "__module__", ""))
        if home and vars(home).get(wrapper.__name__) is original:  # where pickle looks for it
            setattr(home, wrapper.__name__, wrapper)


def rebind_imported_names() -> None:
    """A module that ran `from pandas import read_csv` before the task started still holds the original."""
    if _replaced:
        for module in _users_modules:
            names = vars(module)
            names |= {
                name: _replaced[key] for name, value in list(names.items()) if (key := id(value)) in _replaced
            }


def _definition(owner: type | ModuleType, name: str) -> tuple[type | ModuleType, Any] | None:
    holders = owner.__mro__[:-1] if isinstance(owner, type) else [owner]
    return next(((each, vars(each)[name]) for each in holders if name in vars(each)), None)


def _set(owner: type | ModuleType, name: str, value: object) -> None:
    """The connections of psycopg2 and sqlite3 are of types written in C, which refuse `setattr`.

    A subclass or a proxy would show in `type()`, and miss the connections that are already open.
    """
    if isinstance(owner, type) and owner.__flags__ & _IMMUTABLE:
        (attributes,) = gc.get_referents(vars(owner))  # the dict behind the read-only view
        attributes[name] = value
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(owner))  # the interpreter caches look-ups
    else:
        setattr(owner, name, value)


class _UsersModules:
    """The modules that are no library's.

    A forked task would have to copy much of its parent's memory to look at every module. So the parent sorts
    them before it forks, and the task looks only at those that have been imported since.
    """

    def __init__(self) -> None:
        self._names: set[str] = set()
        self._last_library = ""
        self._standard = os.path.dirname(os.__file__)
        os.register_at_fork(before=self._sort)

    def __iter__(self) -> Iterator[ModuleType]:
        self._sort()
        return filter(None, map(sys.modules.get, list(self._names)))

    def _sort(self) -> None:
        for name in list(takewhile(self._last_library.__ne__, reversed(sys.modules)))[::-1]:
            module = sys.modules.get(name)
            file = vars(module).get("__file__") if type(module) is ModuleType else None
            if not isinstance(file, str) or name.partition(".")[0] in _OURS:
                continue
            if file.startswith(self._standard) or "-packages" in file:
                is_importing = getattr(vars(module).get("__spec__"), "_initializing", False)
                self._last_library = self._last_library if is_importing else name  # which moves it to the end
            else:
                self._names.add(name)


_users_modules = _UsersModules()


class ImportWatcher:
    """Calls back for each of some modules once the program has imported it, and imports none itself."""

    def __init__(self, names: Collection[str], imported: Callable[[ModuleType], None]) -> None:
        self._names, self._imported = names, imported

    def start(self) -> None:
        self.stop()
        sys.meta_path.insert(0, self)
        for name in self._names:
            if module := sys.modules.get(name):
                self._imported(module)

    def stop(self) -> None:
        sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self._names:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec and spec.loader:
            spec.loader = _Loader(spec, self._imported)  # type: ignore[assignment]
        return spec


class _Loader:
    """Stands in for a module's loader until the module runs."""

    def __init__(self, spec: ModuleSpec, imported: Callable[[ModuleType], None]) -> None:
        self._spec, self._imported = spec, imported
        self._loader: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._spec.loader = self._loader
        self._loader.exec_module(module)
        self._imported(module)
