"""`aurora task done`: finish a task of yours that needs no review."""

from __future__ import annotations

from akashic_aurora.verbs.base.context import Agent, Context
from akashic_aurora.verbs.task.moves import Note, move
from akashic_aurora.verbs.task.views import TaskId, TaskView


def done(context: Context, id: TaskId, *, note: Note = "", agent: Agent = "") -> TaskView:
    """Finish a task of yours that needs no review."""
    return move(context, id, "done", note, agent)
