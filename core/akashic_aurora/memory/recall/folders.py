"""Lessons about the working directory, which apply by where the shell stands."""

from __future__ import annotations

from akashic_aurora.memory.lessons import catalog, fixes
from akashic_aurora.memory.recall.matches import Match
from akashic_aurora.shell.steps import blamed, parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.memory.lessons.cues import Situation
    from akashic_aurora.store.index import Index
    from akashic_aurora.store.project import Place


def in_place(index: Index, weighed: list[Match], situation: Situation, place: Place) -> list[Match]:
    """Less the lessons that send the shell where it is, and with one for drift if it drifted."""
    kept = [match for match in weighed if not fixes.is_moot(match.lesson.fix, place)]
    failed = blamed(situation.command, situation.error) if situation.failed else None
    if not (failed and place.folder):
        return kept
    is_lost = failed.program == "cd" and not "".join(failed.args).startswith(("/", "~", "$"))
    # After a `cd` that worked, the shell stands where the command meant it to.
    has_moved = any(step.program == "cd" for step in parse(situation.command))
    if is_lost or (not has_moved and fixes.has_drifted(situation.command, place)):
        others = [match for match in kept if match.lesson.fix != fixes.DRIFTED]
        return [*drift(index, situation.command, place)[:1], *others]
    return kept


def drift(index: Index, command: str, place: Place) -> list[Match]:
    """The lessons that say so, the best proven first, each with the command put right."""
    reason = f"the shell is in {place.folder}, where that path leads nowhere"
    matches = [Match(lesson, 1, reason) for lesson in catalog.mined_with(index, fixes.DRIFTED)]
    for match in matches[:1]:
        match.fix = fixes.fitted(match.lesson, command, place)
    return matches
