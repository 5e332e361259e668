"""Verbs that show tasks. None of them changes the store."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Annotated, Any, Self

from akashic_aurora.coordination import tasks
from akashic_aurora.coordination.tasks import Status, Task
from akashic_aurora.store.index import Index
from akashic_aurora.util import clock
from akashic_aurora.util.text import shorten, table
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Context, Result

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
            + f"[from {self.origin}] " * bool(self.origin)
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
        return listing + f"\n{rest:,} more: raise --limit to see them." * bool(rest)


def list_tasks(
    context: Context,
    *,
    status: Annotated[Status | None, "Only those in this state."] = None,
    owner: Annotated[str, "Only this agent's."] = "",
    all: Annotated[bool, "Include those that are done or dropped."] = False,
    limit: Annotated[int | None, "The most tasks to list. Default: all."] = None,
) -> Listed:
    """List the unfinished tasks, the most urgent first."""
    index = context.store.index
    found = tasks.select(
        index,
        f"""WHERE iif(?1 IS NULL, ?2 OR status NOT IN {tasks.CLOSED}, status = ?1)
            AND ?3 IN ('', owner) {tasks.ORDER}""",
        status,
        all,
        owner,
    )
    shown = found if limit is None else found[: arguments.limit(limit)]
    return Listed([TaskView.of(index, task) for task in shown], len(found))


def ready(context: Context, *, limit: Annotated[int, "The most tasks to list."] = 20) -> Listed:
    """List the tasks that can be claimed now, the most urgent first."""
    found, total = tasks.ready(context.store.index, arguments.limit(limit))
    return Listed([TaskView.of(context.store.index, task) for task in found], total)


@dataclass
class Step:
    time: str
    agent: str
    action: str
    text: str


@dataclass
class Shown(TaskView):
    waiting: str
    subtasks: list[str]
    history: list[Step]

    def text(self) -> str:
        facts = {
            "lease": self.expires and f"until {self.expires}",
            "reason": self.reason,
            "waiting": self.waiting,
            "parent": self.parent,
            "needs": ", ".join(self.needs),
            "subtasks": ", ".join(self.subtasks),
            "review": self.review and f"by {self.reviewer or 'any other agent'}",
        }
        about = table([[name, value] for name, value in facts.items() if value])
        steps = table([[*vars(step).values()] for step in self.history])
        return "\n\n".join(filter(None, [super().text(), about, steps]))


def show(context: Context, id: TaskId) -> Shown:
    """Show a task with what it waits for, its notes and its history."""
    index = context.store.index
    task = tasks.find(index, id)
    steps = index.rows(
        "SELECT time, agent, action, text FROM history WHERE task = ? ORDER BY time", task.id
    )
    return Shown.of(
        index,
        task,
        waiting=tasks.obstacle(index, task) if task.status == "open" else "",
        subtasks=[
            child.id for child in tasks.select(index, f"WHERE parent = ? {tasks.ORDER}", task.id)
        ],
        history=[Step(clock.iso(time), *rest) for time, *rest in steps],
    )


@dataclass
class Branch(TaskView):
    depth: int
    subtasks_closed: int
    subtasks: int


@dataclass
class Tree(Result):
    tasks: list[Branch] = field(default_factory=list)

    def text(self) -> str:
        rows = [branch.row(branch.depth) for branch in self.tasks]
        for row, branch in zip(rows, self.tasks, strict=True):
            row[-1] += f" [{branch.subtasks_closed}/{branch.subtasks}]" * bool(branch.subtasks)
            row[-1] += f" (needs {', '.join(branch.needs)})" * bool(branch.needs)
        return table(rows) or "There are no unfinished tasks."


def tree(
    context: Context, id: Annotated[str, "The task at the top. Default: all unfinished."] = ""
) -> Tree:
    """Show tasks under their parents, with each parent's progress."""
    index, children = context.store.index, defaultdict(list)
    everything = tasks.select(index, tasks.ORDER)
    unfinished = {task.id for task in everything if task.status not in tasks.CLOSED}
    for task in everything:
        children[task.parent].append(task)
    tops = (task for task in everything if task.id in unfinished and task.parent not in unfinished)
    roots = [tasks.find(index, id)] if id else [*tops]
    result, stack = Tree(), [(task, 0) for task in reversed(roots)]
    while stack:
        task, depth = stack.pop()
        below = children[task.id]
        closed = sum(child.status in tasks.CLOSED for child in below)
        result.tasks.append(
            Branch.of(index, task, depth=depth, subtasks_closed=closed, subtasks=len(below))
        )
        if id or task.status not in tasks.CLOSED:
            stack += [(child, depth + 1) for child in reversed(below)]
    return result
