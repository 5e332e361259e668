"""Taking back what 0.2.0 mined, once its sessions have been mined again."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection

from akashic_aurora.memory.lessons import catalog, history
from akashic_aurora.store.store import Store


def withdraw_guesses(store: Store, sessions: Collection[str]) -> int:
    """Withdraw the sightings that 0.2.0 made in these sessions. Returns how many lessons lapsed.

    A lesson that a person wrote, edited, accepted or retired is left as it is.
    """
    guesses = defaultdict(list)
    for event_id, lesson_id, session in history.guessed_sightings(store.index):
        entry = catalog.get(store.index, lesson_id)
        if (
            session in sessions
            and entry
            and entry.mined
            and entry.active
            and not entry.lesson.accepted
        ):
            guesses[lesson_id].append(event_id)
    before = catalog.sizes(store.index)[0]
    store.commit(
        *(store.event("withdraw", {"id": id}, supersedes=events) for id, events in guesses.items())
    )
    return before - catalog.sizes(store.index)[0]
