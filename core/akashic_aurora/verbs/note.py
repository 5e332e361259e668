"""`aurora note`: record a decision, which later sessions get in their brief."""

from __future__ import annotations

from typing import Annotated

from akashic_aurora.memory.lessons.lesson import DECISION
from akashic_aurora.store.actions import admit
from akashic_aurora.util.errors import UsageError
from akashic_aurora.util.text import gist
from akashic_aurora.verbs.base.context import Agent, Context
from akashic_aurora.verbs.base.lesson_writing import Learned, store_lesson


def note(
    context: Context,
    text: Annotated[str, "The decision, and why it was taken."],
    *,
    title: Annotated[str, "A short name. A note with the same title supersedes."] = "",
    tag: Annotated[list[str] | None, "A category."] = None,
    task: Annotated[str, "The id of the task that it belongs to."] = "",
    agent: Agent = "",
) -> Learned:
    """Record a decision, which later sessions get in their brief."""
    if not text.strip():
        raise UsageError("the note is empty: say what was decided")
    fields = {
        "name": title,
        "kind": DECISION,
        "trigger": title or gist(admit(text, 1000), 80),
        "fix": text,
        "tags": tag,
        "task": task,
    }
    return store_lesson(context, fields | {"author": context.agent(agent), "source": "note"})
