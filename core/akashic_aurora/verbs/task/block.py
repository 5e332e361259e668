"""`aurora task block`: set a task aside because something outside the ledger is in its way."""

from __future__ import annotations

from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Agent, Context
from akashic_aurora.verbs.task.fields import MAX_BODY
from akashic_aurora.verbs.task.moves import Reason, move
from akashic_aurora.verbs.task.views import TaskId, TaskView


def block(context: Context, id: TaskId, *, reason: Reason, agent: Agent = "") -> TaskView:
    """Set a task aside because something outside the ledger is in its way."""
    return move(
        context, id, "block", arguments.text(reason, "--reason", MAX_BODY, required=True), agent
    )
