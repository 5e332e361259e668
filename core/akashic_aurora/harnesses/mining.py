"""Mining one transcript, from its bookmark on."""

from __future__ import annotations

import hashlib
import os

from akashic_aurora.harnesses import archive
from akashic_aurora.harnesses.transcripts import Transcript
from akashic_aurora.memory.learning.bookmarks import RULES, Bookmark
from akashic_aurora.memory.learning.mining import Harvest, harvest
from akashic_aurora.store.store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import payloads


def file_id(transcript: Transcript) -> str:
    return hashlib.sha256(os.fsencode(transcript.name)).hexdigest()[:20]


def mine_file(
    store: Store, roots: list[str], transcript: Transcript, marks: dict[str, Bookmark]
) -> Harvest:
    """Record what is new in it, in one write with the bookmark that says so."""
    file = file_id(transcript)
    mark = marks.get(file, Bookmark()).within(transcript.head(), transcript.size)
    if mark.end == transcript.size:
        transcript.advance(transcript.size)
        return Harvest(is_outdated=mark.rules < RULES)
    transcript.advance(mark.resume)
    reaped = harvest(store, archive.read(transcript, roots, mark.resume), counted=mark.end)
    reaped.is_outdated = mark.rules < RULES
    if transcript.end > mark.end:
        mark = mark.moved(transcript.end, reaped.resume, transcript.unanswered)
        data: payloads.Transcript = {
            "file": file,
            "bookmark": [mark.head, mark.end, mark.resume],
            "rules": mark.rules,
            "session": reaped.session,
            **reaped.history.dump(),
        }
        store.observe(*reaped.attempts, *reaped.sightings, store.event("transcript", data))
    if reaped.attempts:
        store.index.catch_up()  # so that the next file's evidence can join this
    return reaped
