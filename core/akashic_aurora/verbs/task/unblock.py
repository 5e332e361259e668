"""`aurora task unblock`: open a blocked task again."""

from __future__ import annotations

from akashic_aurora.verbs.base.context import Agent, Context
from akashic_aurora.verbs.task.moves import Note, move
from akashic_aurora.verbs.task.views import TaskId, TaskView


def unblock(context: Context, id: TaskId, *, note: Note = "", agent: Agent = "") -> TaskView:
    """Open a blocked task again."""
    return move(context, id, "unblock", note, agent)
