"""The `aurora accept` verb."""

from __future__ import annotations

from dataclasses import dataclass

from akashic_aurora.memory.lessons import authoring
from akashic_aurora.memory.recall.matches import Match
from akashic_aurora.memory.rules.authoring import confirmation
from akashic_aurora.verbs.base.context import Context
from akashic_aurora.verbs.base.lesson_writing import LessonId
from akashic_aurora.verbs.base.views import LessonView, find


@dataclass
class Accepted(LessonView):
    def text(self) -> str:
        if not self.accepted:
            return f"{self.id} was written here, and needs no accepting."
        return f"{super().text()}\n\nAccepted as it reads above. Any edit must be accepted again."


def accept(context: Context, id: LessonId) -> Accepted:
    """Approve a lesson as it reads now: a proposed rule, a risky fix, or one from elsewhere.

    Read it first, with `aurora recall --full ID`. Only a person may accept.
    """
    context.require_person("accept a lesson")
    store = context.store
    lesson = find(store, id).lesson
    if lesson.is_rule:
        store.commit(*confirmation(store, lesson))
        lesson.accepted = True
    elif lesson.held or not lesson.is_trusted or (lesson.guard and not lesson.is_binding):
        store.commit(authoring.acceptance(store, lesson))
        lesson.accepted = True
    return Accepted.of(Match(lesson))
