"""Timeouts: deadlines that put a hard limit on a call."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TypeVar

from akashic_aurora.util.threads import aside

T = TypeVar("T")


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return max(self._end - time.monotonic(), 0)

    def sooner(self, seconds: float) -> Deadline:
        return Deadline(min(self.left, seconds))

    def check(self) -> float:
        """The seconds that are left. Raises TimeoutError if there are none."""
        if not (left := self.left):
            raise TimeoutError
        return left

    def run(self, work: Callable[[], T]) -> T:
        """For work that takes no timeout of its own. If it is late, it is abandoned."""
        seconds = self.check()
        return aside(work).result(seconds)
