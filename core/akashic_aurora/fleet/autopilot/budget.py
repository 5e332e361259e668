"""The budget of unattended work: what it may spend in a rolling hour."""

from __future__ import annotations

from dataclasses import dataclass

from akashic_aurora.coordination import schedule
from akashic_aurora.store.index import Index
from akashic_aurora.util import clock


@dataclass(frozen=True)
class Budget:
    """A cycle is one run of a job's or a listener's command. 0 is no limit."""

    cycles: int = 20
    tokens: int = 500_000

    def tokens_left(self, index: Index, now: int) -> int | None:
        return max(self.tokens - spent(index, now)[1], 0) if self.tokens else None

    def objection(self, index: Index, now: int, *, needs_cycle: bool = True) -> str:
        """Why nothing more may start just now, or ""."""
        cycles, tokens = spent(index, now)
        if needs_cycle and 0 < self.cycles <= cycles:
            return f"the hour's budget of {self.cycles:,} cycles is spent"
        if 0 < self.tokens <= tokens:
            return f"the hour's budget of {self.tokens:,} tokens is spent"
        return ""


def spent(index: Index, now: int) -> tuple[int, int]:
    return schedule.spent(index, now - clock.HOUR)
