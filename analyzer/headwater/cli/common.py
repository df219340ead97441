"""The options that commands share, and the store that they name."""

import os
import sys
from typing import TYPE_CHECKING, Annotated

import typer

import headwater

if TYPE_CHECKING:
    from headwater.client import Store

StoreOption = Annotated[
    str | None,
    typer.Option(
        "--store",
        metavar="PATH|URL",
        help="The store. Default: HEADWATER_STORE, headwater.toml, $AIRFLOW_HOME/headwater, .headwater.",
    ),
]
ConfigOption = Annotated[
    str | None,
    typer.Option("--config", metavar="PATH", help="The headwater.toml. Default: the nearest from here up."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on stdout.")]
VersionOption = Annotated[
    str | None,
    typer.Option(
        "--version", metavar="V", help="Answer as of a version's number, or a time: 2026-03-01T09:00Z."
    ),
]
DialectOption = Annotated[
    str | None, typer.Option("--dialect", metavar="D", help="The SQL dialect, such as postgres or snowflake.")
]
NamespaceOption = Annotated[
    str | None,
    typer.Option("--namespace", metavar="N", help="The tables' namespace, such as postgres://db:5432."),
]
KeyArgument = Annotated[
    str, typer.Argument(metavar="KEY", help="A dataset's key, or a short name that fits only one.")
]


LimitOption = Annotated[int | None, typer.Option("--limit", min=1, metavar="N", help="List at most N.")]
WordsArgument = Annotated[
    list[str] | None, typer.Argument(metavar="WORD", help="Each must match, in any case. Default: list all.")
]


def open_store(store: str | None, config: str | None, must_exist: bool = False) -> "Store":
    """`must_exist` is for a command that would seem to succeed on a mistyped store."""
    opened = headwater.open(store, config=config)
    if must_exist and opened.is_empty():
        raise headwater.InputError(f"There is no store at {opened.location}. Give --store, or build one.")
    return opened


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
