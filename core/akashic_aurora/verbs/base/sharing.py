"""What `share` and `promote` have in common: the lessons that may be written to a file."""

from __future__ import annotations

from dataclasses import dataclass

from akashic_aurora.memory.lessons import catalog
from akashic_aurora.memory.lessons.lesson import Lesson
from akashic_aurora.sharing.export import Report
from akashic_aurora.store.store import Store
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.text import count
from akashic_aurora.verbs.base.context import Result
from akashic_aurora.verbs.base.views import find

LISTED = 20


@dataclass
class Filed(Report, Result):
    def text(self) -> str:
        lines = [f"Wrote {path}" for path in self.written]
        lines += [f"Removed {path}" for path in self.removed]
        if len(lines) > LISTED:
            lines[LISTED:] = [f"and {len(lines) - LISTED:,} more"]
        return "\n".join([*(lines or ["No file needed a change."]), self.summary()])

    def summary(self) -> str:
        return f"{self.folder} holds {count(self.lessons, 'lesson')}, which every project reads."


def released_lesson(store: Store, given: str) -> Lesson:
    """Any agent can read a file, so a held fix is written to none."""
    lesson = find(store, given).lesson
    if lesson.held:
        raise AuroraError(f"{lesson.id} is held, as {lesson.held}: see `aurora triage`")
    return lesson


def lesson_ids(store: Store, given: list[str]) -> set[str]:
    """A file may hold a lesson that the store does not, such as one that was forgotten."""
    return {entry.lesson.id if (entry := catalog.named(store.index, e)) else e for e in given}
