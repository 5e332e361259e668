"""`aurora task release`: give a task of yours back, for anybody to claim."""

from __future__ import annotations

from typing import Annotated

from akashic_aurora.coordination import transitions
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Agent, Context
from akashic_aurora.verbs.task.fields import MAX_BODY
from akashic_aurora.verbs.task.moves import Note
from akashic_aurora.verbs.task.views import TaskId, TaskView, view


def release(
    context: Context,
    id: TaskId,
    *,
    note: Note = "",
    force: Annotated[bool, "Take it back from its owner. Only a person may."] = False,
    agent: Agent = "",
) -> TaskView:
    """Give a task of yours back, for anybody to claim."""
    if force:
        context.require_person("take a task from its owner")
    note = arguments.text(note, "--note", MAX_BODY)
    with transitions.changing(context.store, context.acting(agent), id) as change:
        change.move("take back" if force else "release", note)
        change.tell(change.task.owner, f"This is open again, and no longer yours. {note}")
    return view(context, change.task.id)
