"""The values of `${name}`, as Flyway's settings and Liquibase's comments give them."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path

from headwater.sources.paths import read_text

_PLACEHOLDER = re.compile(r"\$\{([\w.:-]+)\}|\$\((\w+)\)")  # Flyway's and Liquibase's, or sqlcmd's
_DEFAULT_SCHEMA = re.compile(
    r"""["`\[]?\$\{(?:flyway:defaultSchema|database\.defaultSchemaName)\}["`\]]?\."""
)
_SETTING = re.compile(
    r"^[ \t]*(?:spring\.)?flyway\.placeholders\.([\w.-]+)[ \t]*=[ \t]*(.*?)\s*$", re.MULTILINE
)
_PROPERTY = re.compile(r"""^--\s*property\s+name:"?([\w.-]+)"?\s+value:"?([^\s"]+)"?\s*$""", re.MULTILINE)


def flyway_values(folder: Path) -> dict[str, str]:
    """Those of the settings in a folder. Raises OSError or ValueError."""
    values: dict[str, str] = {}
    for file in (folder / name for name in ("flyway.conf", "conf/flyway.conf", "application.properties")):
        values |= dict(_SETTING.findall(read_text(file))) if file.is_file() else {}
    if (file := folder / "flyway.toml").is_file():
        settings = tomllib.loads(read_text(file)).get("flyway", {})
        values |= {name: str(each) for name, each in settings.get("placeholders", {}).items()}
    return values


def filled(text: str, values: Mapping[str, object]) -> str:
    """A placeholder with no value stays. One for the default schema goes, which leaves that schema meant."""
    if "${" not in text and "$(" not in text:
        return text
    values = dict(_PROPERTY.findall(text)) | dict(values)
    return _DEFAULT_SCHEMA.sub("", _PLACEHOLDER.sub(lambda f: str(values.get(f[1] or f[2], f[0])), text))
