"""`aurora task reopen`: open a task again that was done or dropped."""

from __future__ import annotations

from akashic_aurora.verbs.base.context import Agent, Context
from akashic_aurora.verbs.task.moves import Note, move
from akashic_aurora.verbs.task.views import TaskId, TaskView


def reopen(context: Context, id: TaskId, *, note: Note = "", agent: Agent = "") -> TaskView:
    """Open a task again that was done or dropped."""
    return move(context, id, "reopen", note, agent)
