"""What `recall`, `recall-at` and `boot` share: which lessons a reader may see, and how many."""

from __future__ import annotations

from dataclasses import dataclass

from akashic_aurora.loop.render import describe
from akashic_aurora.memory.recall import semantic
from akashic_aurora.memory.recall.matches import Match
from akashic_aurora.util import clock
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Context, Worded
from akashic_aurora.verbs.base.views import LessonView

MAX_LIMIT = 200


@dataclass
class Found(Worded):
    lessons: list[LessonView]


def similar_lessons(context: Context, text: str) -> list[Match]:
    """Lessons that are close in meaning, if the semantic extra is there to find them."""
    if not (text and semantic.installed() and context.settings.semantic):
        return []
    return semantic.nearest(context.store, text, context.warn)


def checked_limit(limit: int) -> int:
    return min(arguments.limit(limit), MAX_LIMIT)


def list_lessons(matches: list[Match]) -> str:
    return "\n".join(describe(match, clock.now()) for match in matches)
