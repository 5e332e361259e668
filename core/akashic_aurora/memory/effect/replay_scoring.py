"""Judging a replay by what happened next: which failures were repeats, and which lessons fitted.

The judge compares exact error keys, and so recall does not mark its own work.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from akashic_aurora.memory.analysis.symptoms import chief, is_about_code, symptoms
from akashic_aurora.memory.learning import lint_fixes
from akashic_aurora.memory.lessons.cues import Cues
from akashic_aurora.memory.lessons.lesson import Lesson


class Failure:
    """`recalled` is the lessons that pass the floor for it: the test for those with no error."""

    def __init__(self, error: str, recalled: Sequence[str] = ()) -> None:
        found = symptoms(error)
        self._keys = {each.keys[0] for each in found}
        self._recalled = recalled
        # What would make a later failure the same one. Failing tests and compiles have none.
        self.signatures = {each.keys[0] for each in found if lint_fixes.is_lint(each)}
        if not self.signatures and (main := chief(found)) and not is_about_code(error, found):
            self.signatures = {main.keys[0]} - {""}

    def fits(self, lesson: Lesson) -> bool:
        cues = Cues.of(lesson)
        if cues.literal and cues.symptoms:
            return any(each.keys[0] in self._keys for each in cues.symptoms)
        return lesson.id in self._recalled


@dataclass
class Score:
    """What one policy did in one session."""

    repeats: int = 0
    covered: int = 0
    characters: int = 0
    injections: int = 0
    fitted: int = 0


@dataclass
class Window:
    """One actor's context under one policy."""

    score: Score
    lessons: dict[str, Lesson] = field(default_factory=dict)
    _fitted: set[str] = field(default_factory=set)

    def receive(self, lessons: Sequence[Lesson], characters: int) -> None:
        self.lessons.update((lesson.id, lesson) for lesson in lessons)
        self.score.injections += len(lessons)
        self.score.characters += characters

    def meet(self, failure: Failure, *, repeat: bool) -> None:
        fitting = {lesson.id for lesson in self.lessons.values() if failure.fits(lesson)}
        self.score.fitted += len(fitting - self._fitted)
        self._fitted |= fitting
        self.score.repeats += repeat
        self.score.covered += repeat and bool(fitting)
