"""`aurora task tree`: show tasks under their parents, with each parent's progress."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Annotated

from akashic_aurora.coordination import tasks
from akashic_aurora.util.text import table
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.verbs.task.views import TaskView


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
            if branch.subtasks:
                row[-1] += f" [{branch.subtasks_closed}/{branch.subtasks}]"
            if branch.needs:
                row[-1] += f" (needs {', '.join(branch.needs)})"
        return table(rows) or "There are no unfinished tasks."


def tree(
    context: Context, id: Annotated[str, "The task at the top. Default: all unfinished."] = ""
) -> Tree:
    """Show tasks under their parents, with each parent's progress."""
    index, children = context.store.index, defaultdict(list)
    everything = tasks.listed(index, closed=True)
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
