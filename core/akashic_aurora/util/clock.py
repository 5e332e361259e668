"""Time, as whole microseconds since the Unix epoch."""

import time

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
# Clocks that differ by no more than this are taken to agree.
DRIFT = 2 * SECOND


def now() -> int:
    return time.time_ns() // 1_000


class Clock:
    """A hybrid logical clock: wall time, but always later than any time it has seen."""

    def __init__(self) -> None:
        self._latest = 0

    def witness(self, seen: int) -> None:
        self._latest = max(self._latest, seen)

    def tick(self) -> int:
        self._latest = max(now(), self._latest + 1)
        return self._latest

    def stamp(self) -> tuple[int, int]:
        """A tick, and the wall time if the tick has run ahead of that, or else 0."""
        tick, wall = self.tick(), now()
        return tick, wall if tick > wall + DRIFT else 0


def age(then: int, present: int) -> str:
    """How long ago, coarsely: `just now`, `5h ago`, `12d ago`."""
    return f"{span(present - then)} ago" if present - then >= MINUTE else "just now"


def span(length: int) -> str:
    """A length of time, coarsely: `40s`, `25m`, `3h`."""
    for unit, letter in ((DAY, "d"), (HOUR, "h"), (MINUTE, "m")):
        if length >= unit:
            return f"{length // unit}{letter}"
    return f"{max(length // SECOND, 1)}s"


def iso(moment: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment // SECOND))
