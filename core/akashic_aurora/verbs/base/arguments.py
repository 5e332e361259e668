"""Checking the arguments that several verbs share."""

from __future__ import annotations

import re

from akashic_aurora.store.masking import mask
from akashic_aurora.util import clock
from akashic_aurora.util.errors import UsageError
from akashic_aurora.util.text import clean

_UNITS = {"": clock.SECOND, "s": clock.SECOND, "m": clock.MINUTE, "h": clock.HOUR, "d": clock.DAY}
LONGEST = 30 * clock.DAY


def text(given: str, name: str, most: int, *, required: bool = False) -> str:
    """Printable and masked. Text that is too long is refused, since cutting it would lose some."""
    cleaned = clean(given).strip()
    if required and not cleaned:
        raise UsageError(f"{name} is empty: give it a few words")
    if len(cleaned) > most:
        raise UsageError(f"{name} is over {most:,} characters: shorten it, or point to a file")
    return mask(cleaned)


def duration(given: str, name: str) -> int:
    parts = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhd]?)", given.strip().lower())
    if not parts or not 0 < (length := int(float(parts[1]) * _UNITS[parts[2]])) <= LONGEST:
        raise UsageError(f"{name} must be a time of up to 30 days, such as 90s, 10m or 2h")
    return length


def limit(given: int, name: str = "--limit") -> int:
    if given < 1:
        raise UsageError(f"{name} must be 1 or more")
    return min(given, 10**9)
