"""Looking chapters and tracks up."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from akashic_aurora.store.index import Index
from akashic_aurora.story.beats import Beat
from akashic_aurora.story.chapters import Chapter
from akashic_aurora.story.fold import LIVE_THREADS, OPEN_CHAPTERS
from akashic_aurora.story.tracks import Loom, founder_of

FOREVER = 1 << 62


@dataclass
class Scope:
    """A part of the story. Each condition that is set must hold.

    `among` has the ids of chapters, tracks, tasks and lessons, any of which will do. `path` is a
    file or a folder.
    """

    since: int = 0
    until: int = FOREVER
    among: list[list[str]] = field(default_factory=list)
    path: str = ""

    def beats(self, chapter: Chapter) -> list[Beat]:
        return [
            beat
            for beat in chapter.beats
            if beat.last >= self.since and beat.time < self.until
            if all({chapter.id, chapter.track, beat.task, beat.about} & {*e} for e in self.among)
            if not self.path or any(map(self.covers, (*beat.files, *beat.blamed)))
        ]

    def covers(self, path: str) -> bool:
        return path == self.path or path.startswith(f"{self.path}/")


@dataclass
class Extent:
    """How far a track runs."""

    chapters: int
    start: int
    end: int


class Book:
    """An open chapter is in the track that it would join if it ended now."""

    def __init__(self, index: Index) -> None:
        self._index = index

    def count(self, scope: Scope) -> int:
        clause, arguments = self._where(scope)
        return int(self._index.rows(f"SELECT count(*) FROM chapters {clause}", *arguments)[0][0])

    def chapters(self, scope: Scope, *, with_work: bool = False) -> Iterator[Chapter]:
        """The latest first."""
        clause, arguments = self._where(scope)
        only_work = "AND work" if with_work else ""
        query = f"SELECT id FROM chapters {clause} {only_work} ORDER BY end DESC, id"
        for (id,) in self._index.rows(query, *arguments):
            if (chapter := self.chapter(id)) and scope.beats(chapter):
                yield chapter

    def chapter(self, id: str) -> Chapter | None:
        if id in self._open:
            return self._open[id]
        rows = self._index.rows("SELECT state FROM chapters WHERE id = ? AND beats", id)
        return Chapter.load(rows[0][0]) if rows else None

    def today(self, id: str) -> str:
        """What an id stands for now: a track that an open chapter began may have joined another."""
        founder = self.chapter(founder_of(id)) if id.startswith("tr-") else None
        return founder.track if founder and founder.track else id

    def has(self, id: str) -> bool:
        """Whether there is such a chapter or track."""
        chapter = self.chapter(founder_of(id) if id.startswith("tr-") else id)
        return bool(chapter and id in (chapter.id, chapter.track))

    def tracks(self, scope: Scope) -> list[str]:
        """Those with a chapter in a scope, the latest first."""
        clause, arguments = self._where(scope)
        rows = self._index.rows(
            f"SELECT id, track FROM chapters {clause} ORDER BY end DESC, id", *arguments
        )
        found = (self._open[id].track if id in self._open else track for id, track in rows)
        return [*dict.fromkeys(filter(None, found))]

    def extent(self, track: str) -> Extent:
        spans = self._index.rows("SELECT start, end FROM chapters WHERE track = ?", track)
        spans += [(each.start, each.end) for each in self._open.values() if each.track == track]
        return Extent(len(spans), min(each[0] for each in spans), max(each[1] for each in spans))

    def named_like(self, name: str) -> list[str]:
        """The paths that end in a name."""
        query = "SELECT DISTINCT name FROM mentions WHERE substr(name, -length(?1)) = ?1"
        return [path for (path,) in self._index.rows(query, f"/{name}")]

    @cached_property
    def _open(self) -> dict[str, Chapter]:
        loom = Loom(self._index.rows(LIVE_THREADS))
        chapters = [Chapter.load(state) for (state,) in self._index.rows(OPEN_CHAPTERS)]
        for chapter in (told := [each for each in chapters if each.beats]):
            chapter.track = loom.place(chapter)
        return {chapter.id: chapter for chapter in told}

    def _where(self, scope: Scope) -> tuple[str, list[object]]:
        clause = "WHERE beats AND end >= ? AND start < ?"
        arguments: list[object] = [scope.since, scope.until]
        listed = "(SELECT value FROM json_each(?))"
        for ids in scope.among:
            ids = [*ids, *(each.id for each in self._open.values() if each.track in ids)]
            clause += f""" AND (id IN {listed} OR track IN {listed}
                                OR id IN (SELECT chapter FROM mentions WHERE name IN {listed}))"""
            arguments += [json.dumps(ids)] * 3
        if scope.path:  # "0" is the character after "/"
            clause += """ AND id IN (SELECT chapter FROM mentions
                                     WHERE name = ? OR name BETWEEN ? || '/' AND ? || '0')"""
            arguments += [scope.path] * 3
        return clause, arguments
