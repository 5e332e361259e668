"""`aurora task ready`: list the tasks that can be claimed now, the most urgent first."""

from __future__ import annotations

from typing import Annotated

from akashic_aurora.coordination import tasks
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Context
from akashic_aurora.verbs.task.views import Listed, TaskView


def ready(context: Context, *, limit: Annotated[int, "The most tasks to list."] = 20) -> Listed:
    """List the tasks that can be claimed now, the most urgent first."""
    found, total = tasks.ready(context.store.index, arguments.limit(limit))
    return Listed([TaskView.of(context.store.index, task) for task in found], total)
