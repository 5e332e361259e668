"""Counting the times that a rule had to be said again. Hooks import this."""

from __future__ import annotations

from akashic_aurora.memory.lessons.lesson import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import payloads
    from akashic_aurora.store.events import Event
    from akashic_aurora.store.store import Store


def restatement(store: Store, rule_id: str, session: str) -> Event:
    """The event that counts a rule as said again. A session counts once."""
    data: payloads.Restated = {"rule": rule_id, "session": session}
    return store.event("restated", data, id=digest([rule_id, session])[:16] if session else "")
