"""What the verbs that move a task to another state share."""

from __future__ import annotations

from typing import Annotated

from akashic_aurora.coordination import transitions
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Context
from akashic_aurora.verbs.task.fields import MAX_BODY
from akashic_aurora.verbs.task.views import TaskView, view

Lease = Annotated[str, "How long the claim lasts without activity."]
Note = Annotated[str, "A note for its history."]
Reason = Annotated[str, "Why."]


def move(context: Context, task_id: str, action: str, text: str, agent: str) -> TaskView:
    text = arguments.text(text, "the note", MAX_BODY)
    with transitions.changing(context.store, context.acting(agent), task_id) as change:
        change.move(action, text)
    return view(context, change.task.id)
