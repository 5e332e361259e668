"""Parsing dates and times as a person types them, in their own time zone."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from akashic_aurora.util import clock
from akashic_aurora.util.errors import UsageError

_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_UNITS = {"s": clock.SECOND, "m": clock.MINUTE, "h": clock.HOUR, "d": clock.DAY, "w": 7 * clock.DAY}


def local(moment: int) -> datetime:
    return datetime.fromtimestamp(moment // clock.SECOND).astimezone()


def day(given: str) -> tuple[int, int] | None:
    """The start of `today`, `yesterday`, the latest `monday` or `2026-03-14`, and of the next."""
    given, today = given.strip().lower(), local(clock.now()).date()
    back = {name: (today.weekday() - number) % 7 for number, name in enumerate(_WEEKDAYS)}
    back |= {"today": 0, "yesterday": 1}
    try:
        named = today - timedelta(back[given]) if given in back else date.fromisoformat(given)
        return _midnight(named), _midnight(named + timedelta(1))
    except (ValueError, OverflowError, OSError):
        return None


def bounds(given: str, option: str) -> tuple[int, int]:
    """Of a day, or of a moment: `3h` or `2w` ago, or an ISO time, local unless it has a zone."""
    if ago := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhdw])", given.strip().lower()):
        moment = max(clock.now() - int(float(ago[1]) * _UNITS[ago[2]]), 0)
        return moment, moment
    if found := day(given):
        return found
    with suppress(ValueError, OverflowError, OSError):
        moment = int(datetime.fromisoformat(given.strip()).timestamp()) * clock.SECOND
        return moment, moment
    raise UsageError(f"{option} must be like 3h, 2w, yesterday, monday or 2026-03-14T14:30")


def _midnight(of: date) -> int:
    return int(datetime.combine(of, time()).timestamp()) * clock.SECOND
