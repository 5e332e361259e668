"""`aurora recall`: search lessons and notes, or read one in full."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.gates.screening import screen_lessons
from akashic_aurora.memory.lessons import catalog
from akashic_aurora.memory.recall import semantic
from akashic_aurora.memory.recall.matches import Match, dated
from akashic_aurora.memory.recall.search import search
from akashic_aurora.store.actions import MAX_COMMAND, admit
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.verbs.base.context import Context
from akashic_aurora.verbs.base.lesson_lists import (
    Found,
    checked_limit,
    list_lessons,
    similar_lessons,
)
from akashic_aurora.verbs.base.readers import is_person
from akashic_aurora.verbs.base.views import LessonView, find


@dataclass
class Whole(LessonView):
    active: bool
    merged_into: str


def recall(
    context: Context,
    query: Annotated[str, "Words to look for. They are never read as syntax."] = "",
    *,
    full: Annotated[str, "Show this one lesson whole, with its track record, by id or name."] = "",
    limit: Annotated[int, "The most lessons to list."] = 5,
) -> Found | Whole:
    """Search lessons and notes, or read one in full."""
    if full:
        entry = find(context.settled_store(), full)
        [match] = dated(context.store, [Match(entry.lesson)])
        if not _readable(context, [match]):
            cause = f"is held, as {entry.lesson.held}" if entry.lesson.held else ""
            subject = f"{full} {cause}" if cause else f"the input gate withholds {full}"
            raise AuroraError(f"{subject}: a person can read and accept it")
        into = catalog.merged_into(context.store.index, entry.lesson.id)
        return Whole.of(match, active=bool(entry.active), merged_into=into)
    if not query.strip():
        raise UsageError("say what to look for: `aurora recall QUERY` or `aurora recall --full ID`")
    query, limit = admit(query, MAX_COMMAND), checked_limit(limit)
    matches = search(context.store, query, limit)
    if similar := similar_lessons(context, query):
        matches = semantic.fused(matches, similar)
    held = sum(bool(match.lesson.held) for match in matches[:limit])
    matches = _readable(context, dated(context.store, _unheld(matches)))[:limit]
    page = list_lessons(matches) or "No lesson matches."
    if held:
        page += f"\nHeld for a person, and not listed: {held}. See `aurora triage`."
    return Found([*map(LessonView.of, matches)], page=page)


def _readable(context: Context, matches: list[Match]) -> list[Match]:
    """A person sees every lesson, and a model those that the input gate lets through."""
    return matches if is_person(context) else screen_lessons(context.store, matches)


def _unheld(matches: list[Match]) -> list[Match]:
    """A listing may be piped to a model, so only `triage` and `recall --full` show these."""
    return [match for match in matches if not match.lesson.held]
