"""Limits on what a script may do, and on what a space may hold."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from akashic_aurora.util.errors import AuroraError

KIB, MIB = 1 << 10, 1 << 20


class RefusalError(AuroraError):
    """What a request asked for cannot be done."""


class LimitError(RefusalError):
    """A broken limit or a value that cannot be stored. Catching it does not save the commit."""


def _limit(default: int, most: int) -> Any:
    return field(default=default, metadata={"most": most})


@dataclass(frozen=True)
class Limits:
    milliseconds: int = _limit(100, 60_000)
    heap_bytes: int = _limit(8 * MIB, 64 * MIB)
    call_depth: int = _limit(64, 4_096)
    exec_depth: int = _limit(16, 64)
    operations: int = _limit(10_000, 1_000_000)
    value_depth: int = _limit(32, 128)
    value_entries: int = _limit(10_000, 1_000_000)
    value_bytes: int = _limit(MIB, 64 * MIB)
    script_bytes: int = _limit(64 * KIB, MIB)
    logs: int = _limit(128, 10_000)
    messages: int = _limit(128, 10_000)
    scripts: int = _limit(32, 10_000)
    tree_nodes: int = _limit(100_000, 10_000_000)
    tree_bytes: int = _limit(16 * MIB, 512 * MIB)

    @classmethod
    def of(cls, chosen: Mapping[str, int]) -> Limits:
        """A name that `forget` has damaged falls back to its default."""
        return cls(**{name: number for name, number in chosen.items() if name in MOST})

    def require(self, name: str, amount: int, what: str) -> None:
        if amount > getattr(self, name):
            raise self.broken(name, what)

    def broken(self, name: str, what: str) -> LimitError:
        return LimitError(
            f"{what} is over the limit of {getattr(self, name):,}:"
            f" use less, or have a person raise /system/limits/{name}"
        )


MOST: dict[str, int] = {each.name: each.metadata["most"] for each in fields(Limits)}


def check(name: str, number: object) -> None:
    if name not in MOST:
        raise RefusalError(f"there is no limit {name!r}: choose from {', '.join(MOST)}")
    if type(number) is not int or not 1 <= number <= MOST[name]:
        raise RefusalError(f"the limit {name} must be a whole number from 1 to {MOST[name]:,}")
