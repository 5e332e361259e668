"""Tags, as an observed-remove set that converges in any order of arrival.

An addition is an event of its own, and a removal supersedes the additions that its author had seen.
Both sets only grow, so an addition that the remover had not seen wins.
"""

from __future__ import annotations

from collections.abc import Callable
from sqlite3 import Connection

from akashic_aurora.memory.curation.forget import ERASED
from akashic_aurora.store.events import Event
from akashic_aurora.store.index import Index, Projection
from akashic_aurora.store.store import Store
from akashic_aurora.story.quoting import field
from akashic_aurora.util.text import clean

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import kinds, payloads

_LIVE = "SELECT target, name, event FROM taggings WHERE event NOT IN untaggings"


def by_target(index: Index, today: Callable[[str], str]) -> dict[str, list[str]]:
    """The tags of everything that has any. `today` gives what an id has come to stand for."""
    found: dict[str, set[str]] = {}
    for target, name, _ in index.rows(_LIVE):
        found.setdefault(today(target), set()).add(name)
    return {target: sorted(names) for target, names in found.items()}


def addition(store: Store, target: str, name: str, agent: str) -> Event:
    """Also of a tag that is there, which then outlasts a removal that has yet to arrive."""
    return store.event("tag", {"target": target, "tags": [name], "agent": agent})


def removals(
    store: Store, index: Index, target: str, name: str, agent: str, today: Callable[[str], str]
) -> list[Event]:
    """The event that takes a tag away, if it is there. It holds ids, and never the tag's text."""
    seen = [id for on, _, id in index.rows(f"{_LIVE} AND name = ?", name) if today(on) == target]
    data: payloads.Tag = {"target": target, "tags": [], "agent": agent}
    return [store.event("tag", data, supersedes=seen)] if seen else []


def _fold(db: Connection, events: list[kinds.Tag]) -> None:
    for event in events:
        names = (clean(name) for name in event.data["tags"] if ERASED not in name)
        added = [(event.id, field(event.data.get("target")), name) for name in names]
        db.executemany("INSERT OR IGNORE INTO taggings VALUES (?, ?, ?)", added)
        db.executemany("INSERT OR IGNORE INTO untaggings VALUES (?)", zip(event.supersedes))


TAGS = Projection(
    "tags",
    version=1,
    kinds=["tag"],
    tables={
        "taggings": "(event TEXT, target TEXT, name TEXT, PRIMARY KEY (event, target, name))",
        "untaggings": "(event TEXT PRIMARY KEY) WITHOUT ROWID",
    },
    fold=_fold,
)
