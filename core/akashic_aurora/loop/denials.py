"""Logging a write that a lock or a rule stopped, for `why` to explain."""

from __future__ import annotations

from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.ids import short_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import payloads
    from akashic_aurora.store.store import Store


def log(store: Store, facts: payloads.Denial) -> str:
    """Returns the words that name its entry. The denial stands even if it cannot be logged."""
    id = short_id("d")
    try:
        store.observe(store.event("denial", facts, id=id))
    except (AuroraError, OSError):
        return ""
    return f" (`aurora why {id}`)"
