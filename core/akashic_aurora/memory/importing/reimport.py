"""Telling a record that changed in its file from a lesson that was changed here."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from akashic_aurora.memory.lessons import catalog
from akashic_aurora.memory.lessons.lesson import Lesson
from akashic_aurora.store.masking import mask_fields
from akashic_aurora.store.store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import kinds

# Marks the versions that `import` wrote.
IMPORTED = "imported"
# How the reason starts when `import` retires a note.
LEFT_ITS_FILE = "no longer among the"
_CHUNK = 4 << 20


def same(stored: dict[str, Any], given: dict[str, Any]) -> bool:
    return stored == {"author": stored.get("author")} | mask_fields(given)


def histories(
    store: Store, ids: Collection[str]
) -> dict[str, list[kinds.Lesson | kinds.Retire | kinds.Withdraw]]:
    """The versions and endings of each lesson, the latest first. The index has only the last."""
    found: dict[str, list[kinds.Lesson | kinds.Retire | kinds.Withdraw]] = defaultdict(list)
    position = ""
    while ids:
        events, reached = store.ledger.read(position, _CHUNK)
        for event in events:
            if event.kind in ("lesson", "retire", "withdraw") and event.data.get("id") in ids:
                found[event.data["id"]].append(event)
        if reached == position:
            break
        position = reached
    for history in found.values():
        history.sort(key=lambda event: (event.time, event.id), reverse=True)
    return found


def is_outdated(
    record: dict[str, Any],
    entry: catalog.CatalogEntry,
    history: list[kinds.Lesson | kinds.Retire | kinds.Withdraw],
) -> bool:
    """Whether the record is a wording that has since been edited or retired here."""
    if history and history[0].kind != "lesson":
        ending = history[0]
        if ending.kind == "withdraw" or ending.data.get("reason", "").startswith(LEFT_ITS_FILE):
            return False  # only its file ended it, and now a file has it again
    if entry.lesson.is_note and record.get("source") == entry.lesson.source:
        # A note's id is made from its words, so the file says what it said, however it is read.
        return not entry.active
    if same(entry.lesson.portable, record):
        return True
    for version in (event for event in history if event.kind == "lesson"):
        if same(Lesson(version.data).portable, record):
            return True
        if version.data.get("imported"):
            break  # the file said this last time, so the file has changed
    return False
