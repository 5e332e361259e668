"""`aurora task review`: record your verdict on another agent's work."""

from __future__ import annotations

from typing import Annotated

from akashic_aurora.coordination import transitions
from akashic_aurora.util.errors import UsageError
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Agent, Context
from akashic_aurora.verbs.task.fields import MAX_BODY
from akashic_aurora.verbs.task.views import TaskId, TaskView, view


def review(
    context: Context,
    id: TaskId,
    *,
    approve: Annotated[bool, "Close it as done."] = False,
    reject: Annotated[bool, "Send it back to its owner."] = False,
    note: Annotated[str, "Your reasons. A rejection needs them."] = "",
    agent: Agent = "",
) -> TaskView:
    """Record your verdict on another agent's work."""
    if approve == reject:
        raise UsageError("give exactly one of --approve and --reject")
    note = arguments.text(note, "--note", MAX_BODY, required=reject)
    with transitions.changing(context.store, context.acting(agent), id) as change:
        change.move("approve" if approve else "reject", note)
        change.tell(
            change.task.owner, f"{'Approved' if approve else 'Sent back'}. {note}", "decision"
        )
    return view(context, change.task.id)
