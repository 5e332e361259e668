"""The `aurora task submit` verb."""

from __future__ import annotations

from akashic_aurora.coordination import transitions
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Agent, Context
from akashic_aurora.verbs.task.fields import MAX_BODY
from akashic_aurora.verbs.task.moves import Note
from akashic_aurora.verbs.task.views import TaskId, TaskView, view


def submit(context: Context, id: TaskId, *, note: Note = "", agent: Agent = "") -> TaskView:
    """Hand a task of yours in for review. Its reviewer, or else its author, is told."""
    note = arguments.text(note, "--note", MAX_BODY)
    with transitions.changing(context.store, context.acting(agent), id) as change:
        task = change.task
        change.move("submit", note)
        how = f"`aurora task review {task.id} --approve`, or `--reject --note WHY`"
        change.tell(task.reviewer or task.author, f"Please review, with {how}. {note}", "request")
    return view(context, task.id)
