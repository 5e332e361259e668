"""`aurora recall-at`: find the lessons for an action or a failure, as the hooks do."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.gates.screening import screen_lessons
from akashic_aurora.memory.lessons.cues import Situation
from akashic_aurora.memory.recall.search import CANDIDATES, applicable, weigh
from akashic_aurora.store.actions import MAX_COMMAND, MAX_OUTPUT, admit
from akashic_aurora.store.project import Place
from akashic_aurora.util.errors import UsageError
from akashic_aurora.verbs.base.context import Context
from akashic_aurora.verbs.base.lesson_lists import Found, checked_limit, list_lessons
from akashic_aurora.verbs.base.paths import relative
from akashic_aurora.verbs.base.views import LessonView


@dataclass
class Weighing:
    id: str
    passed: bool
    relevance: float
    track_record: float
    reason: str


@dataclass
class FoundAt(Found):
    explain: list[Weighing] | None = None


def recall_at(
    context: Context,
    *,
    command: Annotated[str, "The shell command."] = "",
    path: Annotated[str, "The file being read or edited."] = "",
    error: Annotated[str | None, "The output, if the action failed."] = None,
    limit: Annotated[int | None, "The most lessons to list. Default: as the hooks."] = None,
    explain: Annotated[bool, "Say why each candidate did or did not pass."] = False,
) -> FoundAt:
    """Find the lessons for an action or a failure, as the hooks do."""
    if not (command.strip() or path or error):
        raise UsageError("name the action with --command or --path, or its output with --error")
    settings = context.settings
    limit = settings.max_lessons if limit is None else checked_limit(limit)
    command = admit(command, MAX_COMMAND)
    situation = Situation(
        command=command,
        path=path and relative(context, path),
        folder=context.project.folder_of(command, os.getcwd()),
        place=Place(context.project.root, os.getcwd()),
        error=None if error is None else admit(error, MAX_OUTPUT),
    )
    weighed = weigh(context.store.index, situation, max(CANDIDATES, limit))
    lessons = screen_lessons(context.store, applicable(context.store, weighed, settings.floor))[
        :limit
    ]
    listing = list_lessons(lessons) or "No lesson applies."
    if not explain:
        return FoundAt([*map(LessonView.of, lessons)], page=listing)
    weighings = []
    for match in weighed:
        passed, below = match in lessons, match.relevance < settings.floor
        why = "passed" if passed else "below the floor" if below else f"outside the top {limit}"
        why = f"held, as {match.lesson.held}" if match.lesson.held else why
        scores = round(match.relevance, 2), round(match.lesson.record.multiplier, 2)
        reason = f"{why}: {match.reason}" + (f"; demoted as {match.stale}" if match.stale else "")
        weighings.append(Weighing(match.lesson.id, passed, *scores, reason))
    listing += f"\n\nRelevance x track record, against a floor of {settings.floor:g} on relevance:"
    for each in weighings:
        listing += f"\n  {each.id}  {each.relevance:.2f} x {each.track_record:.2f}  {each.reason}"
    listing += "\n  Any other lesson shares too few words with this to be weighed."
    return FoundAt([*map(LessonView.of, lessons)], weighings, page=listing)
