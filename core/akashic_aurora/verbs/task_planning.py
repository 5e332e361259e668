"""Verbs that lay work out: adding, editing, importing and conducting tasks."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from akashic_aurora.coordination import conductor, identity, tasks, transitions
from akashic_aurora.store.index import Index
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.util.ids import short_id
from akashic_aurora.util.text import count, one_line
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Agent, Context, Result
from akashic_aurora.verbs.task_views import TaskId, TaskView

MAX_TITLE = 300
MAX_BODY = 16_000
Needs = Annotated[list[str] | None, "A task that must be done first."]
Reviewer = Annotated[str, "Require a review by this agent."]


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
    fields = _checked(title, body, priority, review, reviewer)
    caller, store, task_id = context.acting(agent), context.store, short_id("t")
    with store.deciding(binding=True):
        fields |= _links(store.index, task_id, parent or None, needs)
        store.commit(transitions.entry(store, caller, task_id, "add", **fields))
    return view(context, task_id)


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
    fields = _checked(title, body, priority, review, reviewer)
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
            fields["parent"] = parent and _open_parent(index, parent)
            wants = {change.task.id: fields["needs"]} if "needs" in fields else {}
            tasks.refuse_cycle(index, {change.task.id: fields["parent"]}, wants)
        if not fields:
            raise UsageError("say what to change: see `aurora task edit --help`")
        change.record("edit", ", ".join(fields), **fields)
    return view(context, change.task.id)


@dataclass
class Imported(Result):
    imported: int
    unchanged: int
    skipped: int
    missing: list[str]

    def text(self) -> str:
        lines = [f"Imported {count(self.imported, 'task')}."]
        if self.unchanged:
            lines.append(f"Already here, and left as they are: {self.unchanged:,}.")
        if self.skipped:
            lines.append(f"Rows that are not issues: {self.skipped:,}.")
        if self.missing:
            lines.append(
                f"Linked to, but not here, so holding nothing up: {', '.join(self.missing[:20])}."
            )
        return "\n".join(lines)


def import_tasks(
    context: Context,
    file: Annotated[Path, "The JSON Lines that `bd export` wrote, or - for stdin."],
    *,
    agent: Agent = "",
) -> Imported:
    """Import tasks from beads: all of them, or none if any is faulty.

    Ids, priorities, blocking links, parents and comments are kept. Other fields join the body.
    """
    from akashic_aurora.coordination.beads import import_beads
    from akashic_aurora.memory.importing import formats
    from akashic_aurora.verbs.import_export import read_bytes

    try:
        records = formats.records(read_bytes(context, file), "beads.jsonl")
        return Imported(**vars(import_beads(context.store, context.caller(agent), records)))
    except ValueError as error:
        raise AuroraError(f"{file}: {error}; nothing was imported") from None


@dataclass
class Conducted(conductor.Round, Result):
    def text(self) -> str:
        lines = [f"Returned {each.task}: {each.agent}'s lease lapsed." for each in self.returned]
        lines += [f"Offered {each.task} to {each.agent}." for each in self.offered]
        lines += [f"{each.id} {each.reason}" for each in self.blockers]
        return "\n".join(lines) or "Nothing has lapsed or is stuck, and no idle agent lacks work."


def conduct(context: Context, *, agent: Agent = "") -> Conducted:
    """Return lapsed work, offer ready tasks to idle agents, and report blockers.

    It makes one pass. An offer is a message, and stands for 15 minutes.
    """
    if not context.store.exists():
        return Conducted()
    return Conducted(**vars(conductor.conduct(context.store, context.caller(agent))))


def view(context: Context, task_id: str) -> TaskView:
    context.store.index.catch_up()
    return TaskView.of(context.store.index, tasks.find(context.store.index, task_id))


def _checked(
    title: str | None, body: str | None, priority: int | None, review: bool, reviewer: str
) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if title is not None:
        fields["title"] = one_line(arguments.text(title, "the title", MAX_TITLE, required=True))
    if body is not None:
        fields["body"] = arguments.text(body, "--body", MAX_BODY)
    if priority is not None:
        if not 0 <= priority <= 4:
            raise UsageError("--priority must be from 0, the most urgent, to 4")
        fields["priority"] = priority
    if reviewer:
        fields["reviewer"] = identity.tidy(reviewer)
    return fields | ({"review": True} if review or reviewer else {})


def _links(
    index: Index, task_id: str, parent: str | None, needs: list[str] | None
) -> dict[str, Any]:
    above = _open_parent(index, parent) if parent else ""
    before = [*dict.fromkeys(tasks.find(index, each).id for each in needs or ())]
    if above and before:  # nothing waits for a new task but its parent
        tasks.refuse_cycle(index, {task_id: above}, {task_id: before})
    return {"parent": above, "needs": before}


def _open_parent(index: Index, given: str) -> str:
    parent = tasks.find(index, given)
    if parent.status in tasks.CLOSED:
        raise AuroraError(f"{parent.id} is {parent.status}: reopen it to give it more subtasks")
    return parent.id
