"""Correcting a command in place, where a lesson would hold it and the person has accepted that."""

from __future__ import annotations

from copy import copy

from akashic_aurora.loop.render import CORRECTED, quote
from akashic_aurora.loop.signals import Reply
from akashic_aurora.loop.turn import Turn
from akashic_aurora.memory.lessons import catalog, fixes
from akashic_aurora.store.actions import MAX_COMMAND, SHELL, Action
from akashic_aurora.store.project import Place
from akashic_aurora.util.text import gist

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.memory.recall.matches import Match

SHOWN_CHARS = 300


def corrected_turn(turn: Turn, action: Action, guard: Match) -> Turn | None:
    """The turn as it would be for the corrected call, or None if the call must be held instead."""
    store, signal = turn.store, copy(turn.signal)
    is_accepted = catalog.may_correct(store.index, guard.lesson)
    if not (is_accepted and signal.may_correct and len(action.typed) <= MAX_COMMAND):
        return None
    # What is stored of a command is masked, so the correction starts from it as it was typed.
    line = fixes.corrected(guard.lesson, action.typed, Place(store.project.root, signal.cwd))
    if not (line and signal.may_correct()):
        return None
    folder = store.project.folder_of(line, signal.cwd)
    signal.action = Action(SHELL, command=line, folder=folder, call=action.call)
    corrected = Turn(store, signal, turn.outcomes)
    lessons = corrected.lessons()
    return None if lessons and lessons.guard_for(signal.action) else corrected


def announcement(action: Action, guard: Match) -> Reply:
    """No client says that a hook changed a call, so both the model and the person are told."""
    line, lesson = gist(action.command, SHOWN_CHARS), guard.lesson
    return Reply(
        f"{CORRECTED} `{quote(line)}`, so any result is of that one. The person"
        f" accepted this fix: {quote(gist(lesson.fix, SHOWN_CHARS))} (source: {lesson.id})",
        notice=f"{CORRECTED} `{line}`. To end that, run `aurora retire {lesson.id}`.",
        command=action.typed,
    )
