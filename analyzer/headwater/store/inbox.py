"""Events that wait for a build. Each writer adds whole files under names of its own, with no locks."""

import re
import uuid
from collections.abc import Iterator, Sequence

from headwater.model import times
from headwater.store.files import File, Files, checked_time

FOLDER = "inbox"
_SCRUBBED = ".scrubbed.jsonl"
_NAME = re.compile(rf"{FOLDER}/(\d{{16}})-")


def new_name(scrubbed: bool = False) -> str:
    """A name that no other writer will choose, led by the time on its own clock."""
    return f"{FOLDER}/{times.now():016d}-{uuid.uuid4().hex}{_SCRUBBED if scrubbed else '.jsonl'}"


def add_lines(files: Files, lines: bytes, scrubbed: bool = False) -> str:
    """Store events, as JSON Lines, in one file. They are durable when this returns."""
    name = new_name(scrubbed)
    files.create(name, lines)
    return name


def is_scrubbed(name: str) -> bool:
    """Whether the file's writer has removed all that may not be stored, so that no reader need look again."""
    return name.endswith(_SCRUBBED)


def read(files: Files, names: Sequence[str]) -> Iterator[File]:
    """Each file, with the time of its receipt."""
    for name, file in zip(names, files.map(files.read_dated, names), strict=True):
        claimed = _NAME.match(name)
        yield File(file.data, checked_time(int(claimed[1]), file.modified)) if claimed else file


def waiting_since(files: Files) -> int | None:
    """When the oldest waiting file was written, by its name: copying a store dates its files anew."""
    return min((int(found[1]) for found in map(_NAME.match, files.names(FOLDER)) if found), default=None)
