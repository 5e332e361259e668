"""`aurora recall-feedback`: vote on a lesson that was shown."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.util.errors import UsageError
from akashic_aurora.verbs.base.context import Agent, Context, Result
from akashic_aurora.verbs.base.lesson_writing import LessonId
from akashic_aurora.verbs.base.views import find

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import payloads


@dataclass
class Voted(Result):
    id: str
    useful: int
    noise: int

    def text(self) -> str:
        return f"{self.id}: {self.useful} useful, {self.noise} noise."


def recall_feedback(
    context: Context,
    id: LessonId,
    *,
    useful: Annotated[bool, "It helped: rank it higher."] = False,
    noise: Annotated[bool, "It was beside the point: rank it lower."] = False,
    agent: Agent = "",
) -> Voted:
    """Vote on a lesson that was shown."""
    if useful == noise:
        raise UsageError("give exactly one of --useful and --noise")
    store = context.store
    lesson = find(store, id).lesson
    vote: payloads.Vote = {"lesson": lesson.id, "useful": useful, "agent": context.agent(agent)}
    store.commit(store.event("vote", vote))
    return Voted(lesson.id, lesson.record.useful + useful, lesson.record.noise + noise)
