"""`aurora retire`: stop showing a lesson or note."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.memory.lessons import catalog
from akashic_aurora.store.actions import admit
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.verbs.base.context import Agent, Context, Result
from akashic_aurora.verbs.base.lesson_writing import LessonId, protect_guard
from akashic_aurora.verbs.base.views import find

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import payloads


@dataclass
class Retired(Result):
    id: str
    retired: bool = True

    def text(self) -> str:
        return f"Retired {self.id}. It stays on record, and learning it again brings it back."


def retire(
    context: Context,
    id: LessonId,
    *,
    reason: Annotated[str, "Why it no longer holds."] = "",
    agent: Agent = "",
) -> Retired:
    """Stop showing a lesson or note."""
    store = context.store
    entry = find(store, id)
    if into := catalog.merged_into(store.index, entry.lesson.id):
        raise AuroraError(
            f"{entry.lesson.id} was merged into {into}: retire that, or undo the merge"
        )
    protect_guard(context, entry)
    if entry.active:
        data: payloads.Retire = {
            "id": entry.lesson.id,
            "reason": admit(reason, 1000),
            "agent": context.agent(agent),
        }
        store.commit(store.event("retire", data, supersedes=[entry.event]))
    return Retired(entry.lesson.id)
