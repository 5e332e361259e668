"""`aurora task list`: list the unfinished tasks, the most urgent first."""

from __future__ import annotations

from typing import Annotated

from akashic_aurora.coordination import tasks
from akashic_aurora.coordination.tasks import Status
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Context
from akashic_aurora.verbs.task.views import Listed, TaskView


def list_(
    context: Context,
    *,
    status: Annotated[Status | None, "Only those in this state."] = None,
    owner: Annotated[str, "Only this agent's."] = "",
    all: Annotated[bool, "Include those that are done or dropped."] = False,
    limit: Annotated[int | None, "The most tasks to list. Default: all."] = None,
) -> Listed:
    """List the unfinished tasks, the most urgent first."""
    index = context.store.index
    found = tasks.listed(index, status, owner, closed=all)
    shown = found if limit is None else found[: arguments.limit(limit)]
    return Listed([TaskView.of(index, task) for task in shown], len(found))
