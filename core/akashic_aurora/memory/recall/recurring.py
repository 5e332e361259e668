"""The few causes that a session should know of before its first call."""

from __future__ import annotations

from akashic_aurora.memory.episodes import command_history
from akashic_aurora.memory.lessons import catalog, causes
from akashic_aurora.memory.lessons.fixes import DRIFTED
from akashic_aurora.memory.lessons.lesson import CORRECTION
from akashic_aurora.memory.recall.matches import RECURS, TIERS, Match
from akashic_aurora.util import clock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.memory.lessons.lesson import Lesson
    from akashic_aurora.store.index import Index

# Every session pays for these, so they get a small part of the brief.
MAX_CHARS = 290
SOURCE_CHARS = 25
TRIGGER_CHARS = 85
# A cause that has not been met for this long is no longer worth every session's attention.
HORIZON = 90 * 24 * 60 * clock.MINUTE
CANDIDATES = 30
_EVERYDAY = ("test", "lint", "build")


def recurring(index: Index) -> list[Match]:
    """As many as fit, of those that are most worth knowing ahead.

    Causes that share a fix count as one. A quoted edit is too long, and waits for its error.
    """
    met = causes.sessions_by_lesson(index, clock.now() - HORIZON, CANDIDATES)
    by_fix: dict[str, tuple[Lesson, set[str]]] = {}
    for lesson_id, met_in in met.items():
        entry = catalog.get(index, lesson_id)
        if entry and entry.active and _is_fit(entry.lesson):
            gist = entry.lesson.fix.partition(" For example: ")[0]
            by_fix.setdefault(gist, (entry.lesson, set()))[1].update(met_in)
    matches, room = [], MAX_CHARS
    for lesson, sessions in sorted(by_fix.values(), key=lambda pair: -_worth(*pair)):
        size = len(lesson.fix) + SOURCE_CHARS + (0 if lesson.foreseeable else TRIGGER_CHARS)
        if size <= room and _worth(lesson, sessions) >= 1 and not _is_over(index, lesson):
            matches.append(Match(lesson, TIERS[RECURS], RECURS))
            room -= size
    return matches


def _is_fit(lesson: Lesson) -> bool:
    is_short = lesson.fix and "\n" not in lesson.fix
    return bool(is_short) and lesson.is_trusted and not (lesson.held or lesson.record.refuted)


def _worth(lesson: Lesson, sessions: set[str]) -> float:
    """The sessions that met its cause. They count for less if the command does not foretell it.

    A step to take after some error counts the least, unless an everyday job needs it.
    """
    is_everyday = any(job in lesson.trigger.partition(" fails ")[0] for job in _EVERYDAY)
    if lesson.foreseeable:
        return len(sessions) + (0.5 if is_everyday else 0)
    return len(sessions) / (2 if is_everyday or lesson.kind == CORRECTION else 3)


def _is_over(index: Index, lesson: Lesson) -> bool:
    """Whether the command that a fix replaces has since worked as it is."""
    is_replaced = lesson.foreseeable and lesson.fix != DRIFTED
    return is_replaced and command_history.succeeded_since(index, lesson.command, "", lesson.time)
