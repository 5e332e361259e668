"""Tombstones: what has been forgotten, so that no copy comes back by a sync or a restore."""

from __future__ import annotations

from collections.abc import Iterable

from akashic_aurora.store.events import Event
from akashic_aurora.store.kind_policy import policy_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import kinds


class Tombstones:
    """Made from any events, of which the `forget` ones count."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.events: dict[str, Event] = {}
        self._erased: set[str] = set()
        self._until: dict[str, int] = {}
        self.add(events)

    def add(self, events: Iterable[kinds.Declared]) -> None:
        for event in (each for each in events if each.kind == "forget"):
            self.events[event.id] = event
            self._erased.update(map(str, event.supersedes))
            if target := str(event.data.get("id", "")):
                self._until[target] = max(self._until.get(target, 0), event.time)

    def cover(self, event: kinds.Declared) -> bool:
        """A version that was written after the forgetting stands."""
        if event.id in self._erased:
            return event.kind != "forget"
        is_version = policy_of(event.kind).versioned
        return is_version and event.time < self._until.get(str(event.data.get("id")), 0)
