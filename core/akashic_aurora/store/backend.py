"""The backend protocol: what a home for the ledger must provide."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from akashic_aurora.store.events import Event


class Backend(Protocol):
    """An ordered log of events.

    A position is an opaque string that only the backend interprets; "" is the start. Nothing here
    assumes files: on Redis a position would be an epoch and a stream id.
    """

    def append(self, events: Sequence[Event], *, durable: bool = False) -> None:
        """Add events at the end. On return they survive a kill; if `durable`, a power cut too."""

    def append_whole(self, events: Sequence[Event]) -> None:
        """Add all of the events durably, or none of them."""

    def read(self, position: str, budget: int) -> tuple[list[Event], str]:
        """About `budget` bytes of the events after `position`, and the position after them.

        The position comes back unchanged only at the end. Raises StalePositionError if what came
        before it has since been rewritten or lost.
        """

    def backlog(self, position: str) -> int:
        """Roughly how many bytes follow `position`, and 0 at the end. Raises as `read` does."""

    def deciding(self) -> AbstractContextManager[object]:
        """Exclude all other deciders, so that a read, a check and an append act as one step."""

    def rewrite(self, change: Callable[[Event], Event | None]) -> int:
        """Replace each event by `change(event)`, dropping it on None; returns how many changed.

        `change` returns the same object to keep an event. Unreadable records are dropped, since
        they cannot be checked. Concurrent appends are kept.
        """
