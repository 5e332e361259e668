"""The `aurora task edit` verb."""

from __future__ import annotations

from typing import Annotated

from akashic_aurora.coordination import tasks, transitions
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.verbs.base.context import Agent, Context
from akashic_aurora.verbs.task.fields import Needs, Reviewer, checked_fields, open_parent
from akashic_aurora.verbs.task.views import TaskId, TaskView, view


def edit(
    context: Context,
    id: TaskId,
    *,
    title: Annotated[str | None, "Its new title."] = None,
    body: Annotated[str | None, "Its new details."] = None,
    priority: Annotated[int | None, "From 0, the most urgent, to 4."] = None,
    needs: Needs = None,
    drop_need: Annotated[list[str] | None, "A task that it no longer needs."] = None,
    parent: Annotated[str | None, "Its new parent, or an empty text for none."] = None,
    review: Annotated[bool, "Require a review. That cannot be taken back."] = False,
    reviewer: Reviewer = "",
    agent: Agent = "",
) -> TaskView:
    """Change a task's text, priority, dependencies or parent. A cycle is refused."""
    fields = checked_fields(title, body, priority, review, reviewer)
    index = context.store.index
    with transitions.changing(context.store, context.acting(agent), id) as change:
        named, me = change.task.reviewer, change.caller.agent
        if reviewer and named and me not in (named, change.task.author):
            raise AuroraError(f"only {change.task.author} or {named} may name another reviewer")
        if needs or drop_need:
            kept = tasks.needs(index, change.task.id)
            dropped = [
                each if each in kept else tasks.find(index, each).id for each in drop_need or ()
            ]
            added = [tasks.find(index, each).id for each in needs or ()]
            fields["needs"] = [each for each in dict.fromkeys(kept + added) if each not in dropped]
            tasks.refuse_cycle(index, {}, {change.task.id: fields["needs"]})
        if parent is not None:
            fields["parent"] = parent and open_parent(index, parent)
            wants = {change.task.id: fields["needs"]} if "needs" in fields else {}
            tasks.refuse_cycle(index, {change.task.id: fields["parent"]}, wants)
        if not fields:
            raise UsageError("say what to change: see `aurora task edit --help`")
        change.record("edit", ", ".join(fields), **fields)
    return view(context, change.task.id)
