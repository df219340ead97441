"""`headwater search`."""

from operator import attrgetter

from headwater.cli.common import (
    ConfigOption,
    JsonOption,
    LimitOption,
    StoreOption,
    VersionOption,
    WordsArgument,
    open_store,
)
from headwater.cli.output import print_list, say

_COLUMNS = {"Type": attrgetter("subtype"), "Key": attrgetter("key"), "Column": attrgetter("column")}


def search(
    words: WordsArgument = None,
    limit: LimitOption = None,
    as_json: JsonOption = False,
    version: VersionOption = None,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """Find datasets and columns by the words of their names."""
    opened, text = open_store(store, config), " ".join(words or ())
    matches = opened.search(text, limit and limit + 1, version)
    if_none = (
        f"Nothing in {opened.location} matches {text!r}." if text else f"{opened.location} has no datasets."
    )
    print_list(matches, limit, as_json, _COLUMNS, if_none)
    if not matches and (corrected := opened.directory(version).finder.corrected(text)) != text:
        say(f"Did you mean {corrected}?", err=True)
