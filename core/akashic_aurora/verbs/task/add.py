"""`aurora task add`: add a task."""

from __future__ import annotations

from typing import Annotated, Any

from akashic_aurora.coordination import tasks, transitions
from akashic_aurora.store.index import Index
from akashic_aurora.util.ids import short_id
from akashic_aurora.verbs.base.context import Agent, Context
from akashic_aurora.verbs.task.fields import Needs, Reviewer, checked_fields, open_parent
from akashic_aurora.verbs.task.views import TaskView, view


def add(
    context: Context,
    title: Annotated[str, "What is to be done."],
    *,
    body: Annotated[str, "The details."] = "",
    priority: Annotated[int, "From 0, the most urgent, to 4."] = 2,
    needs: Needs = None,
    parent: Annotated[str, "The task that this is part of."] = "",
    review: Annotated[bool, "Require a review by another agent."] = False,
    reviewer: Reviewer = "",
    agent: Agent = "",
) -> TaskView:
    """Add a task."""
    fields = checked_fields(title, body, priority, review, reviewer)
    caller, store, task_id = context.acting(agent), context.store, short_id("t")
    with store.deciding(binding=True):
        fields |= _links(store.index, task_id, parent or None, needs)
        store.commit(transitions.entry(store, caller, task_id, "add", **fields))
    return view(context, task_id)


def _links(
    index: Index, task_id: str, parent: str | None, needs: list[str] | None
) -> dict[str, Any]:
    above = open_parent(index, parent) if parent else ""
    before = [*dict.fromkeys(tasks.find(index, each).id for each in needs or ())]
    if above and before:  # nothing waits for a new task but its parent
        tasks.refuse_cycle(index, {task_id: above}, {task_id: before})
    return {"parent": above, "needs": before}
