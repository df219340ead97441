"""The settings that shape the graph. The store keeps them, so that readers need no configuration."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Annotated, Any

from pydantic import BeforeValidator

from headwater.config import Project, parse_duration
from headwater.model.dataset import Dataset
from headwater.model.errors import InputError

EXPIRE_AFTER = 90 * 86400
_Seconds: type[int] = Annotated[int, BeforeValidator(parse_duration)]  # type: ignore[assignment]


@dataclass(frozen=True)
class GraphSettings:
    """Those of one `headwater.toml`. They are false if it states none."""

    aliases: dict[str, str] = field(default_factory=dict)
    dated_tables: list[str] = field(default_factory=list)
    expire_after: int = EXPIRE_AFTER

    def __bool__(self) -> bool:
        return self != GraphSettings()

    @classmethod
    def of(cls, project: Project) -> "GraphSettings":
        aliases = {_plain(a): _plain(b) for a, b in project.section("aliases", dict[str, str], {}).items()}
        for alias, meant in aliases.items():
            if bool(Dataset.from_key(alias).name) != bool(Dataset.from_key(meant).name):
                raise InputError(f"{project.file}: the alias {alias!r} must join two keys or two namespaces.")
        patterns = project.section("dated_tables", list[re.Pattern[str]], [])
        expire_after = project.section("expire_after", _Seconds, EXPIRE_AFTER)
        return cls(aliases, [each.pattern for each in patterns], expire_after)

    @classmethod
    def stored(cls, settings: Mapping[str, Any]) -> "GraphSettings":
        return cls(**{name: settings[name] for name in asdict(cls()) if name in settings})

    @classmethod
    def merged(cls, all_settings: Iterable["GraphSettings"]) -> dict[str, Any]:
        """What holds for the whole store: every alias and pattern, and the longest time."""
        parts = list(all_settings)
        aliases: dict[str, str] = {}
        for alias, meant in (pair for each in parts for pair in each.aliases.items()):
            if aliases.setdefault(alias, meant) != meant:
                raise InputError(
                    f"The alias {alias!r} means {aliases[alias]!r} in one headwater.toml of this store, "
                    f"and {meant!r} in another. Make them agree, or remove one."
                )
        patterns = dict.fromkeys(pattern for each in parts for pattern in each.dated_tables)
        return asdict(
            cls(aliases, list(patterns), max((p.expire_after for p in parts), default=EXPIRE_AFTER))
        )

    def overlaps(self, other: "GraphSettings") -> bool:
        shared = self.aliases.keys() & other.aliases.keys() or set(self.dated_tables) & set(
            other.dated_tables
        )
        return bool(shared) or self == other


def _plain(key: str) -> str:
    return Dataset.from_key(key).key.rstrip("/")
