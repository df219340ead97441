"""`headwater.toml`, and where the store is.

Each part checks its own section with `Project.section`, so that a query pays for no validation.
"""

import os
import re
import subprocess
import tomllib
from collections import Counter
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from headwater.model.errors import InputError
from headwater.store.files import usual_location

FILE_NAME = "headwater.toml"
_SETTINGS = (
    "project",
    "store",
    "expire_after",
    "dated_tables",
    "aliases",
    "sources",
    "layers",
    "alerts",
    "server",
)
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}

_FAULTS_SHOWN = 5

T = TypeVar("T")


@dataclass(frozen=True)
class Project:
    """A folder and its settings. Without a `headwater.toml` it is the working directory."""

    root: Path
    settings: dict[str, Any] = field(default_factory=dict)
    file: Path | None = None

    @classmethod
    def find(cls, config: str | os.PathLike[str] | None = None) -> "Project":
        """The given file or folder, else `HEADWATER_CONFIG`, else the nearest `headwater.toml` above."""
        if config := config or os.environ.get("HEADWATER_CONFIG"):
            path = Path(config).expanduser().resolve()
            return cls._read(path / FILE_NAME if path.is_dir() else path)
        return cls.above(Path.cwd()) or cls(Path.cwd())

    @classmethod
    def above(cls, path: Path) -> "Project | None":
        """That of the nearest `headwater.toml` in or above a path."""
        files = (folder / FILE_NAME for folder in (path, *path.parents))
        return next(
            (cls._read(file.parent.resolve() / FILE_NAME) for file in files if os.path.isfile(file)), None
        )

    @classmethod
    def _read(cls, file: Path) -> "Project":
        try:
            settings = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        except OSError as error:
            raise InputError(f"Cannot read {file}: {error.strerror}.") from None
        except ValueError as error:
            raise InputError(f"Cannot read {file}: {error}. It must be TOML, saved as UTF-8.") from None
        except RecursionError:
            raise InputError(f"Cannot read {file}: its lists or tables are nested too deeply.") from None
        for name in settings.keys() - set(_SETTINGS):
            near = get_close_matches(name.lower(), _SETTINGS, 1) or _SETTINGS
            raise InputError(f"{file}: unknown setting {name!r}. Use {' or '.join(near)}.")
        return cls(file.parent, settings, file)

    @property
    def name(self) -> str | None:
        """It sets the project apart from others that share its store."""
        return self.section("project", str, "") or None

    @cached_property
    def repository(self) -> str | None:
        """Its git remote, spelled alike over SSH and HTTPS, and its folder in the repository."""
        if not (top := git_top(self.root)):
            return None
        # By its file where there is one, since git refuses to look for it in another user's folder.
        where = ["--file", ".git/config"] if (top / ".git").is_dir() else []
        command = ["git", "-C", str(top), "config", *where, "remote.origin.url"]
        try:
            url = subprocess.run(command, capture_output=True, text=True, timeout=10).stdout.strip()
        except (OSError, subprocess.SubprocessError):
            return None
        remote = re.fullmatch(
            r"(?:\w+://)?(?:.*@)?(\w[\w.-]*)(?::\d+/|:(?!//)|/)(.+?)(?:\.git)?/?", url.lower()
        )
        return remote and f"{remote[1]}/{remote[2]}:{self.root.relative_to(top).as_posix()}"

    def label(self, path: Path) -> str:
        """The path from the project's folder, or the absolute path if it lies outside."""
        path = Path(os.path.abspath(path))
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def section(self, name: str, shape: type[T], default: T) -> T:
        """A top-level setting, checked against a type that pydantic can validate."""
        return self.checked(name, shape, self.settings[name]) if name in self.settings else default

    def named_sections(self, name: str, shape: type[T]) -> list[T]:
        """The `[[name]]` tables, of which each has a `name` of its own."""
        found = self.section(name, list[shape], [])  # type: ignore[valid-type]
        for each, count in Counter(
            str(table["name"]).strip().lower() for table in self.settings.get(name, ())
        ).items():
            if count > 1:
                raise InputError(
                    f"{self.file}: {count} {name} are called {each!r}. Give each a name of its own."
                )
        return found

    def checked(self, name: str, shape: type[T], value: object) -> T:
        return checked(shape, value, str(self.file), name)

    def store_location(self, given: str | os.PathLike[str] | None = None) -> str:
        if given := given or os.environ.get("HEADWATER_STORE"):
            return os.fspath(given)
        if configured := self.settings.get("store"):
            if not isinstance(configured, str):
                raise InputError(f"{self.file}: store must be a path or a URL, in quotes.")
            return configured if "://" in configured else str(self.root / Path(configured).expanduser())
        return usual_location() or str(self.root / ".headwater")


def checked(shape: type[T], value: object, where: str = "", *path: str) -> T:
    """A value as a type that pydantic can validate. An error names `where`, and the faulty fields."""
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(shape).validate_python(value)
    except ValidationError as error:
        faults = []
        for each in error.errors()[:_FAULTS_SHOWN]:
            place, fault = (
                ".".join(map(str, (*path, *each["loc"]))),
                each["msg"].removeprefix("Value error, "),
            )
            faults.append(f"{place}: {fault}" if place else fault)
        raise InputError(": ".join(filter(None, (where, "; ".join(faults))))) from None


def git_top(path: Path) -> Path | None:
    return next((each for each in (path, *path.parents) if os.path.exists(each / ".git")), None)


def parse_duration(text: str | int) -> int:
    """The seconds in a span of time.

    >>> [parse_duration(each) for each in ("90", "15m", "36 hours", "1h 30m")]
    [90, 900, 129600, 5400]
    """
    units = r"s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?"
    part, typed = rf"(\d+(?:\.\d+)?)\s*({units})\s*", str(text).strip().lower()
    typed += "s" if typed.replace(".", "").isdecimal() else ""
    if not re.fullmatch(f"(?:{part})+", typed):
        raise InputError(f"{text!r} is not a duration. Write seconds, or a number and a unit: 15m, 36h, 90d.")
    return round(sum(float(number) * _SECONDS[unit[0]] for number, unit in re.findall(part, typed)))
