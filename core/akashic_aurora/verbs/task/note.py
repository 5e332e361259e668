"""`aurora task note`: add a note to a task's history."""

from __future__ import annotations

from typing import Annotated

from akashic_aurora.coordination import transitions
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Agent, Context
from akashic_aurora.verbs.task.fields import MAX_BODY
from akashic_aurora.verbs.task.views import TaskId, TaskView, view


def note(
    context: Context, id: TaskId, text: Annotated[str, "The note."], *, agent: Agent = ""
) -> TaskView:
    """Add a note to a task's history."""
    text = arguments.text(text, "the note", MAX_BODY, required=True)
    with transitions.changing(context.store, context.acting(agent), id) as change:
        change.record("note", text)
    return view(context, change.task.id)
