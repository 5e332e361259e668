"""`aurora task claim`: take a ready task. It exits 1 if another agent has it."""

from __future__ import annotations

from akashic_aurora.coordination import transitions
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Agent, Context
from akashic_aurora.verbs.task.moves import Lease
from akashic_aurora.verbs.task.views import TaskId, TaskView, view


def claim(context: Context, id: TaskId, *, ttl: Lease = "1h", agent: Agent = "") -> TaskView:
    """Take a ready task. It exits 1 if another agent has it.

    Your activity renews the lease. Once it lapses, anybody may claim the task.
    """
    lease = arguments.duration(ttl, "--ttl")
    with transitions.changing(context.store, context.acting(agent), id) as change:
        change.claim(lease)
    return view(context, change.task.id)
