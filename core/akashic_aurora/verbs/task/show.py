"""`aurora task show`: show a task with what it waits for, its notes and its history."""

from __future__ import annotations

from dataclasses import dataclass

from akashic_aurora.coordination import tasks
from akashic_aurora.coordination.history import task_steps
from akashic_aurora.util import clock
from akashic_aurora.util.text import table
from akashic_aurora.verbs.base.context import Context
from akashic_aurora.verbs.task.views import TaskId, TaskView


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
    steps = task_steps(index, task.id)
    return Shown.of(
        index,
        task,
        waiting=tasks.obstacle(index, task) if task.status == "open" else "",
        subtasks=[child.id for child in tasks.children(index, task.id)],
        history=[Step(clock.iso(e.time), e.agent, e.action, e.text) for e in steps],
    )
