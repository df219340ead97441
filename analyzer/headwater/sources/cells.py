"""The values of an export, as databases and spreadsheets spell them: text, whole numbers and times."""

import re
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Any

from headwater.model.times import to_micros

_NULLS = {"", "null", "NULL", "\\N", "None", "{}"}
_NO_NUMBER = {"nan", "nat", "n/a", "na", "<na>", "#n/a"}  # as pandas and spreadsheets write it
_PADDING = " \t\r\n\0\u00a0"
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


def text_of(value: Any) -> str | None:
    """None for each way in which an export spells it."""
    text = "" if value is None else str(value).strip(_PADDING)
    return None if text in _NULLS else text


def whole_number(value: Any, column: str) -> int | None:
    """As a spreadsheet may have left it: `1,200`, `1200.0` or `1.2E+03`. Raises ValueError with the cause."""
    text = text_of(value)
    if text is None or text.lower() in _NO_NUMBER:
        return None
    if re.fullmatch(r"\d{1,3}([,. '\u00a0\u202f])\d{3}(?:\1\d{3})*", text):
        return int(re.sub(r"\D", "", text))
    if re.fullmatch(r"\+?\d{1,15}(?:[.,]0+)?|\d(?:[.,]\d+)?[eE]\+?[01]?\d", text):
        return round(float(text.replace(",", ".")))
    raise ValueError(f"its {column}, {text[:40]!r}, is not a whole number")


def moment(value: Any, time_format: str | None) -> int | None:
    """Microseconds since the epoch; a time with no zone is UTC. Raises ValueError with the cause."""
    if isinstance(value, str) and not time_format and value[4:5] == "-":
        try:
            time = datetime.fromisoformat(value.removesuffix(" UTC").replace(" +", "+").replace(" -", "-"))
            return round((time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp() * 1e6)
        except ValueError:
            pass
    text = text_of(value.isoformat() if isinstance(value, date) else value)
    if text is None or text.lower() in _NO_NUMBER:
        return None
    if time_format and isinstance(value, str):
        return to_micros(datetime.strptime(text, time_format))  # noqa: DTZ007
    if re.fullmatch(r"\d{9,}(?:\.\d+)?|\d\.\d+[eE]\+?\d\d?", text) and not re.fullmatch(r"20\d{12}", text):
        return _since_epoch(float(text))
    if re.fullmatch(r"[45]\d{4}(?:[.,]\d+)?", text):  # a spreadsheet's count of days
        return to_micros(_SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400)))
    return to_micros(_spelled(text))


def _since_epoch(number: float) -> int:
    """Seconds, milliseconds, microseconds or nanoseconds: only one of them gives a time of our era."""
    for per_second in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / per_second < 1e10:
            return round(number * (1e6 / per_second))
    raise ValueError(f"{number:.0f} is not a time")


@lru_cache(maxsize=4096)
def _spelled(text: str) -> datetime:
    """dateutil reads it. Where it would have to guess a zone, an order or a part, the time is refused."""
    from dateutil import parser

    def zone(name: str | None, offset: int | None) -> int | None:
        if name and offset is None:
            raise ValueError
        return offset

    year_first, dotted = re.match(r"\d{4}", text), re.match(r"\d\d?\.\d\d?\.", text)
    orders = (False,) if year_first else (True,) if dotted else (True, False)
    try:
        # Two defaults give two readings where a part of the date is missing.
        readings = {
            parser.parse(text, default=default, dayfirst=day_first, tzinfos=zone)
            for day_first in orders
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001
        }
    except (ValueError, OverflowError):
        raise ValueError(f"{text[:40]!r} is not a time") from None
    if len(readings) > 1:
        raise ValueError(f"{text[:40]!r} can mean more than one day")
    return readings.pop()
