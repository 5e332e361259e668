"""Chapters and the atlas as plain data, for a person or a model."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice

from akashic_aurora.coordination import bus, tasks
from akashic_aurora.gates.screening import screen_input
from akashic_aurora.store.index import Index
from akashic_aurora.store.store import Store
from akashic_aurora.story import tags
from akashic_aurora.story.beats import EDITED, FAILED, FIXED, MAIL, SHIPPED, WORK, Beat, whereabouts
from akashic_aurora.story.chapters import Chapter
from akashic_aurora.story.queries import Book, Scope
from akashic_aurora.story.tracks import founder_of
from akashic_aurora.util import days

# How many of a track's latest chapters the atlas sums up.
SAMPLED = 10
_TITLES = {
    "task": "Planning",
    "mail": "Mail",
    "handoff": "A handoff",
    "lesson": "Lessons",
    "lock": "Locks",
    "gate": "Stopped by the gate",
    "page": "A page",
}


@dataclass
class BeatView:
    """`times` counts a failure's repeats. `about` is a message, a lesson or a judgement."""

    kind: str
    time: str
    text: str
    times: int
    files: list[str]
    task: str
    about: str
    events: list[str]


@dataclass
class ChapterView:
    """Times are ISO 8601, in the local zone. `omitted` counts beats that did not fit a reply."""

    id: str
    title: str
    agent: str
    session: str
    start: str
    end: str
    calls: int
    track: str
    tags: list[str]
    tasks: list[str]
    files: list[str]
    beats: list[BeatView]
    unfinished: list[str]
    omitted: int = 0


@dataclass
class TrackView:
    """`files`, `topics`, `agents` and `unfinished` are those of its latest chapters."""

    id: str
    title: str
    start: str
    end: str
    chapters: int
    tags: list[str]
    files: list[str]
    topics: list[str]
    agents: list[str]
    unfinished: list[str]


class Voice:
    """Others' words as a reader may have them: for a model, once the input gate has seen them."""

    def __init__(self, store: Store, *, screened: bool) -> None:
        self._store = store
        self._screened = screened

    def words(self, text: str) -> str:
        if not (text and self._screened):
            return text
        return screen_input(self._store, text, "the story").applied_to(text)

    def sentence(self, beat: Beat) -> str:
        if not (self._screened and beat.kind in MAIL and beat.quote):
            return beat.sentence(self.words(beat.quote))
        # The whole message is judged, and under the same name as when it was delivered.
        found = bus.get(self._store.index, beat.about)
        text = found.text if found else beat.quote
        screened = screen_input(self._store, text, f"message {beat.about}")
        return beat.sentence(screened.applied_to(beat.quote))


class Teller:
    def __init__(self, store: Store, index: Index, *, screened: bool) -> None:
        self.book = Book(index)
        self._store = store
        self._voice = Voice(store, screened=screened)
        self.tags = tags.by_target(index, self.book.today)

    def chapters(self, scope: Scope, limit: int) -> list[ChapterView]:
        """The latest first."""
        return [self._chapter(each, scope) for each in islice(self.book.chapters(scope), limit)]

    def track(self, id: str) -> TrackView:
        latest = [*islice(self.book.chapters(Scope(among=[[id]])), SAMPLED)]
        first, extent = self.book.chapter(founder_of(id)) or latest[-1], self.book.extent(id)
        files = Counter(path for chapter in latest for path in chapter.files)
        busiest = [path for path, _ in files.most_common(SAMPLED)]
        topics = dict.fromkeys(topic for chapter in latest for topic in chapter.topics[::-1])
        return TrackView(
            id=id,
            title=self._voice.words(first.task_title) or whereabouts(busiest) or self._title(first),
            start=_iso(extent.start),
            end=_iso(extent.end),
            chapters=extent.chapters,
            tags=self._tags(id),
            files=busiest,
            topics=[*map(self._voice.words, islice(topics, SAMPLED))],
            agents=[*dict.fromkeys(chapter.agent for chapter in latest)],
            unfinished=self._unfinished(latest[0], latest[0].beats),
        )

    def _chapter(self, chapter: Chapter, scope: Scope) -> ChapterView:
        beats = scope.beats(chapter)
        edited = (path for beat in beats if beat.kind == EDITED for path in beat.files)
        return ChapterView(
            id=chapter.id,
            title=self._title(chapter),
            agent=chapter.agent,
            session=chapter.session,
            start=_iso(chapter.start),
            end=_iso(chapter.end),
            calls=chapter.calls,
            track=chapter.track,
            tags=self._tags(chapter.id),
            tasks=[*dict.fromkeys(beat.task for beat in beats if beat.task)],
            files=[*dict.fromkeys(edited)],
            beats=[self._beat(beat, scope) for beat in beats],
            unfinished=self._unfinished(chapter, beats),
        )

    def _beat(self, beat: Beat, scope: Scope) -> BeatView:
        if scope.path:  # the files that were asked about must not be among the "others"
            beat = replace(beat, files=sorted(beat.files, key=lambda path: not scope.covers(path)))
        files = [] if beat.kind == FAILED else beat.files
        text, events = self._voice.sentence(beat), [*dict.fromkeys(beat.events)]
        return BeatView(
            beat.kind, _iso(beat.time), text, beat.times, files, beat.task, beat.about, events
        )

    def _tags(self, id: str) -> list[str]:
        return [*map(self._voice.words, self.tags.get(id, ()))]

    def _title(self, chapter: Chapter) -> str:
        if chapter.topics:
            return self._voice.words(chapter.topics[0])
        if chapter.files:
            return f"Work on {whereabouts(chapter.files)}"
        kinds = Counter(beat.kind for beat in chapter.beats if beat.kind in _TITLES)
        if kinds and not any(beat.kind in (FAILED, FIXED, SHIPPED) for beat in chapter.beats):
            return _TITLES[kinds.most_common(1)[0][0]]
        return "Commands, with no edit"

    def _unfinished(self, chapter: Chapter, beats: list[Beat]) -> list[str]:
        left = [f"`{beat.lead}` was left failing" for beat in chapter.left_failing if beat in beats]
        taken_up = (b.task for b in beats if b.kind in WORK or b.lead.startswith("Claimed"))
        for id in dict.fromkeys(filter(None, taken_up)):
            task = tasks.get(self._store.index, id)
            if task and task.status not in tasks.CLOSED:
                left.append(f"{task.id} is still {task.status}")
        return [*dict.fromkeys(left)]


def _iso(moment: int) -> str:
    return days.local(moment).isoformat()
