"""The `aurora research list` verb."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.fleet.research.desk import Desk
from akashic_aurora.fleet.research.tasks import Status
from akashic_aurora.util.text import gist, table
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.verbs.research.views import TaskView, problems


@dataclass
class Listing(Result):
    tasks: list[TaskView]
    problems: list[str]

    def text(self) -> str:
        rows = [
            [task.status, task.id, gist("; ".join(task.reasons) or task.question, 100)]
            for task in self.tasks
        ]
        return table(rows) if rows else 'No research tasks. Queue one: aurora research add "..."'


def list_(
    context: Context, *, status: Annotated[Status | None, "Only those in this state."] = None
) -> Listing:
    """List research tasks: queued, running, drafted, failed, accepted or escalated."""
    desk = Desk(context.project)
    views = [TaskView.of(desk, task) for task in desk.tasks()]
    return Listing([v for v in views if status in (None, v.status)], problems(context, desk))
