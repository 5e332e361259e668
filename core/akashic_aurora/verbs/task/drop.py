"""The `aurora task drop` verb."""

from __future__ import annotations

from akashic_aurora.verbs.base.context import Agent, Context
from akashic_aurora.verbs.task.moves import Reason, move
from akashic_aurora.verbs.task.views import TaskId, TaskView


def drop(context: Context, id: TaskId, *, reason: Reason = "", agent: Agent = "") -> TaskView:
    """Abandon a task. Those that need it go on waiting until that link is dropped."""
    return move(context, id, "drop", reason, agent)
