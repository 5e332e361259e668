"""Tasks as the `task` verbs return them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Any, Self

from akashic_aurora.coordination import tasks
from akashic_aurora.coordination.tasks import Task
from akashic_aurora.store.index import Index
from akashic_aurora.util import clock
from akashic_aurora.util.text import shorten, table
from akashic_aurora.verbs.base.context import Context, Result


def view(context: Context, task_id: str) -> TaskView:
    context.store.index.catch_up()
    return TaskView.of(context.store.index, tasks.find(context.store.index, task_id))


TaskId = Annotated[str, "The task's id, or a start of it."]


@dataclass
class TaskView(Result):
    id: str
    title: str
    body: str
    status: str
    priority: int
    parent: str
    needs: list[str]
    owner: str
    expires: str | None
    lapsed: bool
    review: bool
    reviewer: str
    reason: str
    author: str
    created: str
    updated: str
    origin: str

    @classmethod
    def of(cls, index: Index, task: Task, **extra: Any) -> Self:
        given: dict[str, Any] = vars(task) | {
            "needs": tasks.needs(index, task.id),
            "expires": clock.iso(task.expires) if task.status == "claimed" else None,
            "lapsed": task.has_lapsed,
            "review": bool(task.review),
            "created": clock.iso(task.created),
            "updated": clock.iso(task.updated),
            "origin": tasks.origin(index, task.id),
        }
        del given["ttl"]
        return cls(**given, **extra)

    def row(self, indent: int = 0) -> list[str]:
        status = "lapsed" if self.lapsed else self.status
        title = (
            "  " * min(indent, 20)
            + (f"[from {self.origin}] " if self.origin else "")
            + shorten(self.title, 100)
        )
        return [self.id, f"P{self.priority}", status, self.owner, title]

    def text(self) -> str:
        return f"{table([self.row()])}\n\n{self.body}".strip()


@dataclass
class Listed(Result):
    tasks: list[TaskView]
    total: int

    def text(self) -> str:
        listing = table([task.row() for task in self.tasks]) or "There are no such tasks."
        rest = self.total - len(self.tasks)
        return listing + (f"\n{rest:,} more: raise --limit to see them." if rest else "")
