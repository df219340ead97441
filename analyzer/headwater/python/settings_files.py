"""Parses the files in which programs keep their settings."""

import configparser
import csv
import io
import json
import tomllib
from typing import Any

import yaml


def parse_settings(text: str, suffix: str) -> Any:
    """Raises ValueError. A store keeps a file of any format as JSON, if it has had to mask a part of it."""
    try:
        if suffix in (".yaml", ".yml"):
            return yaml.safe_load(str(text))
        if suffix == ".json" or text.lstrip().startswith("{"):
            return json.loads(text)
        if suffix == ".toml":
            return tomllib.loads(text)
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        parser.read_string(text)
        return {name: dict(section) for name, section in parser.items()}
    except (yaml.YAMLError, configparser.Error, RecursionError) as error:
        raise ValueError(error) from None


def parse_table(text: str) -> list[list[str]]:
    """The rows of a CSV file that are not empty. Raises ValueError."""
    text = text.removeprefix("\ufeff")
    separator = max(",;\t|", key=text.lstrip().partition("\n")[0].count)
    try:
        return [row for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator) if any(row)]
    except csv.Error as error:
        raise ValueError(error) from None
