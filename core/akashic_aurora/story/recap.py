"""Where we left off, for `boot`.

It never says what fixed a failure, nor what was run: that is a lesson's to say, once, on record.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice

from akashic_aurora.store.store import Store
from akashic_aurora.story.beats import FIXED, SHIPPED, brief_paths, listing
from akashic_aurora.story.chapters import Chapter
from akashic_aurora.story.index import glanced_at
from akashic_aurora.story.queries import Book, Scope
from akashic_aurora.story.render import Voice
from akashic_aurora.util import clock

# Work that is not on the task or its files is only worth a word while it is fresh.
FRESH = 7 * clock.DAY
CONSIDERED = 20


def left_off(
    store: Store, agent: str, tasks: Sequence[str], paths: Sequence[str], *, screened: bool
) -> list[str]:
    """Lines on the latest work on these tasks or paths, else the agent's own, else anyone's.

    The first says whose work it was, and the rest come in order of worth.
    """
    with closing(glanced_at(store)) as index:
        book = Book(index)
        recent = _latest(book, Scope(since=clock.now() - FRESH))
        scopes = [
            Scope(among=[[*filter(None, tasks)]]),
            *(Scope(path=path.rstrip("/")) for path in paths[:5]),
        ]
        bearing = (chapter for scope in scopes for chapter in _latest(book, scope))
        own = (chapter for chapter in recent if chapter.agent == agent)
        chapter = next(bearing, None) or next(own, None) or next(iter(recent), None)
    if not chapter:
        return []
    later = [each for each in recent if each.end > chapter.end]
    return [*_lines(chapter, agent, later, Voice(store, screened=screened))]


def _latest(book: Book, scope: Scope) -> list[Chapter]:
    found = islice(book.chapters(scope, with_work=True), CONSIDERED)
    return [each for each in found if each.files or each.topics or each.left_failing]


def _lines(chapter: Chapter, agent: str, later: list[Chapter], voice: Voice) -> Iterator[str]:
    who = "You" if chapter.agent == agent else chapter.agent
    on = f' on "{voice.words(chapter.task_title)}"' if chapter.task_title else ""
    yield f"{who} last worked{on} {clock.age(chapter.end, clock.now())}."
    mended = {beat.lead for each in later for beat in each.beats if beat.kind == FIXED}
    for beat in chapter.left_failing[::-1][:2]:
        if beat.lead not in mended:
            yield f"Left failing: {voice.sentence(beat).replace('` failed', '`', 1)}"
    if chapter.files:
        yield f"Edited {listing(brief_paths(chapter.files))}"
    shipped = [beat for beat in chapter.beats if beat.kind == SHIPPED and beat.quote]
    yield from map(voice.sentence, shipped[-1:])
