"""Backoff and the circuit breaker: how long to wait after a failure, and when to stop."""

from __future__ import annotations

from dataclasses import dataclass

from akashic_aurora.util import clock

FIRST_DELAY = 5 * clock.SECOND
LONGEST_DELAY = 2 * clock.MINUTE
MAX_FAILURES = 8


@dataclass
class Breaker:
    failures: int = 0
    retry_at: int = 0

    @property
    def has_tripped(self) -> bool:
        return self.failures >= MAX_FAILURES

    def fail(self, now: int) -> None:
        self.retry_at = now + min(FIRST_DELAY << self.failures, LONGEST_DELAY)
        self.failures += 1

    def reset(self) -> None:
        self.failures = self.retry_at = 0
