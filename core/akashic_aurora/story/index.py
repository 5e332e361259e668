"""The story's own index. Only its readers open it, so no hook pays for it or waits on its lock."""

from __future__ import annotations

import os

from akashic_aurora.memory.curation.forget import STORY_INDEX
from akashic_aurora.store.index import Index
from akashic_aurora.store.ledger import FileLedger
from akashic_aurora.store.scan import Sieve
from akashic_aurora.store.segments import list_segments
from akashic_aurora.store.store import Store
from akashic_aurora.story.fold import NARRATIVE
from akashic_aurora.story.tags import TAGS
from akashic_aurora.util.errors import BehindError, BusyError
from akashic_aurora.util.file_locks import Patience

# The most of the ledger that one who is in a hurry will fold: some 2,000 tool calls.
QUICK_BYTES = 1 << 20
LONG_BYTES = 32 << 20
_HURRIED = Patience(0.1, 0.1)
_CONTENTS = (
    "SELECT * FROM chapters ORDER BY id",
    "SELECT * FROM mentions ORDER BY 1, 2",
    "SELECT * FROM tracks ORDER BY rowid",
    "SELECT * FROM taggings ORDER BY 1, 2, 3",
    "SELECT * FROM untaggings ORDER BY 1",
)


def opened(store: Store) -> Index:
    """Not yet caught up. It is in memory wherever the store's own index is."""
    return Index(_path(store), store.ledger, [NARRATIVE, TAGS], store.patience)


def tags_alone(store: Store) -> Index:
    """The same for tags, which are few, and need not wait for the chapters to be written."""
    return Index(_path(store), Sieve(store, TAGS.kinds), [TAGS], store.patience)


def glanced_at(store: Store) -> Index:
    """The whole story if that is at hand, or else the story of the ledger's end."""
    index = Index(_path(store), store.ledger, [NARRATIVE], _HURRIED, QUICK_BYTES)
    try:
        index.catch_up()
    except (BehindError, BusyError):
        index.close()
        index = Index(None, _Tail(store.path), [NARRATIVE], _HURRIED)
        index.catch_up()
    return index


def is_long_job(store: Store) -> bool:
    """Whether the story has yet to be indexed, from a ledger that will take a while."""
    path = _path(store)
    is_begun = path and os.path.exists(path) and os.path.getsize(path)
    return not is_begun and store.ledger.backlog("") > LONG_BYTES


def contents(index: Index) -> list[object]:
    """All that it tells, for comparing with another."""
    index.catch_up()
    return [index.rows(query) for query in _CONTENTS]


def _path(store: Store) -> str | None:
    return store.file(STORY_INDEX) if store.index.path else None


class _Tail(FileLedger):
    """The last QUICK_BYTES of a ledger, to be read once."""

    def backlog(self, position: str) -> int:
        return 0 if position else QUICK_BYTES

    def read_lines(self, position: str, budget: int) -> tuple[bytes, str]:
        content = b""
        for segment in [] if position else reversed(list_segments(self.folder)):
            if (wanted := QUICK_BYTES - len(content)) > 0:
                content = segment.read(max(segment.size() - wanted, 0), wanted) + content
        return content, "end"
