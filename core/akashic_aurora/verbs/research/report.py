"""The `aurora research report` verb."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.fleet.research.desk import Desk
from akashic_aurora.fleet.research.journal import Journal, Log
from akashic_aurora.util import days
from akashic_aurora.util.text import gist
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.verbs.research.views import TaskView, problems, summary


@dataclass
class Report(Result):
    shifts: list[Log]
    to_review: list[TaskView]
    escalated: list[TaskView]
    queued: int
    problems: list[str]

    def text(self) -> str:
        parts = [*map(summary, self.shifts)] or ["No shift has run yet."]
        for title, views in (("To review", self.to_review), ("For a person", self.escalated)):
            lines = [
                f"  {view.file}  {gist('; '.join(view.reasons), 200)}".rstrip() for view in views
            ]
            if views:
                parts.append("\n".join([f"{title}:", *lines]))
        return "\n\n".join([*parts, f"{self.queued} still queued."])


def report(
    context: Context,
    *,
    since: Annotated[str, "From then: 12h, yesterday or 2027-03-01T14:30."] = "1d",
) -> Report:
    """Sum up recent research shifts: what was drafted, what failed and why, and what waits.

    With no shift in that time, the latest is shown.
    """
    desk = Desk(context.project)
    logs = Journal(desk).since(days.bounds(since, "--since")[0])
    views = [TaskView.of(desk, task) for task in desk.tasks()]
    drafts, escalated, queued = (
        [view for view in views if view.status == status]
        for status in ("drafted", "escalated", "queued")
    )
    return Report(logs, drafts, escalated, len(queued), problems(context, desk))
