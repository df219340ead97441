"""The versions that are kept, and which of them a number or a time means."""

import re
from bisect import bisect_right
from datetime import date, datetime, timedelta

from headwater.client.results import Version
from headwater.config import parse_duration
from headwater.model import times
from headwater.model.errors import InputError, NotFoundError
from headwater.store.versions import Versions, VersionSummary

_NUMBER = re.compile(r"-?\d{1,7}")


def kept(summaries: list[VersionSummary]) -> list[Version]:
    return [
        Version(each.number, times.to_iso(each.time) or "", **each.counts)
        for each in summaries
        if each.counts
    ]


def number_of(versions: Versions, version: int | str | date) -> int:
    latest, time = versions.latest.number, time_in(version)
    if time is not None:
        if place := bisect_right(versions.summaries, time, key=lambda each: each.time):
            return versions.summaries[place - 1].number
        raise NotFoundError(f"There was no version at {version}. `headwater versions` lists them.")
    number = int(str(version))
    if not 1 <= number <= latest:
        known = f"The latest is {latest}." if latest else "The store has none yet: run `headwater build`."
        raise NotFoundError(f"There is no version {number}. {known}")
    return number


def to_keep(keep: int | str | timedelta) -> int | timedelta:
    """A number of versions, or a span of time."""
    if isinstance(keep, timedelta):
        return keep
    if isinstance(keep, int) or re.fullmatch(r"\s*-?\d{1,18}\s*", keep):
        return int(keep)
    return timedelta(seconds=min(parse_duration(keep), timedelta.max.days * 86400))


def time_in(version: int | str | date) -> int | None:
    """None where a version is given by its number."""
    text = str(version).strip()
    if type(version) is int or _NUMBER.fullmatch(text):
        return None
    try:
        return times.to_micros(datetime.fromisoformat(text))
    except (ValueError, OverflowError):
        raise InputError(
            f"{text!r} is neither a version's number nor a time such as 2026-03-01T09:00Z."
        ) from None
