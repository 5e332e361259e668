"""Verbs that move a task through its states."""

from __future__ import annotations

from typing import Annotated

from akashic_aurora.coordination import transitions
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Agent, Context
from akashic_aurora.verbs.task_planning import MAX_BODY, view
from akashic_aurora.verbs.task_views import TaskId, TaskView

Lease = Annotated[str, "How long the claim lasts without activity."]
Note = Annotated[str, "A note for its history."]
Reason = Annotated[str, "Why."]


def claim(context: Context, id: TaskId, *, ttl: Lease = "1h", agent: Agent = "") -> TaskView:
    """Take a ready task. It exits 1 if another agent has it.

    Your activity renews the lease. Once it lapses, anybody may claim the task.
    """
    lease = arguments.duration(ttl, "--ttl")
    with transitions.changing(context.store, context.acting(agent), id) as change:
        change.claim(lease)
    return view(context, change.task.id)


def next_task(context: Context, *, ttl: Lease = "1h", agent: Agent = "") -> TaskView:
    """Pick the most urgent ready task and claim it, in one step. It exits 1 if there is none."""
    lease, store = arguments.duration(ttl, "--ttl"), context.store
    if not (
        claimed := store.exists() and transitions.claim_next(store, context.acting(agent), lease)
    ):
        raise AuroraError("no task is ready: `aurora task tree` shows what they wait for")
    return view(context, claimed)


def done(context: Context, id: TaskId, *, note: Note = "", agent: Agent = "") -> TaskView:
    """Finish a task of yours that needs no review."""
    return _move(context, id, "done", note, agent)


def release(
    context: Context,
    id: TaskId,
    *,
    note: Note = "",
    force: Annotated[bool, "Take it back from its owner. Only a person may."] = False,
    agent: Agent = "",
) -> TaskView:
    """Give a task of yours back, for anybody to claim."""
    if force:
        context.require_person("take a task from its owner")
    note = arguments.text(note, "--note", MAX_BODY)
    with transitions.changing(context.store, context.acting(agent), id) as change:
        change.move("take back" if force else "release", note)
        change.tell(change.task.owner, f"This is open again, and no longer yours. {note}")
    return view(context, change.task.id)


def submit(context: Context, id: TaskId, *, note: Note = "", agent: Agent = "") -> TaskView:
    """Hand a task of yours in for review. Its reviewer, or else its author, is told."""
    note = arguments.text(note, "--note", MAX_BODY)
    with transitions.changing(context.store, context.acting(agent), id) as change:
        task = change.task
        change.move("submit", note)
        how = f"`aurora task review {task.id} --approve`, or `--reject --note WHY`"
        change.tell(task.reviewer or task.author, f"Please review, with {how}. {note}", "request")
    return view(context, task.id)


def review(
    context: Context,
    id: TaskId,
    *,
    approve: Annotated[bool, "Close it as done."] = False,
    reject: Annotated[bool, "Send it back to its owner."] = False,
    note: Annotated[str, "Your reasons. A rejection needs them."] = "",
    agent: Agent = "",
) -> TaskView:
    """Record your verdict on another agent's work."""
    if approve == reject:
        raise UsageError("give exactly one of --approve and --reject")
    note = arguments.text(note, "--note", MAX_BODY, required=reject)
    with transitions.changing(context.store, context.acting(agent), id) as change:
        change.move("approve" if approve else "reject", note)
        change.tell(
            change.task.owner, f"{'Approved' if approve else 'Sent back'}. {note}", "decision"
        )
    return view(context, change.task.id)


def block(context: Context, id: TaskId, *, reason: Reason, agent: Agent = "") -> TaskView:
    """Set a task aside because something outside the ledger is in its way."""
    return _move(
        context, id, "block", arguments.text(reason, "--reason", MAX_BODY, required=True), agent
    )


def unblock(context: Context, id: TaskId, *, note: Note = "", agent: Agent = "") -> TaskView:
    """Open a blocked task again."""
    return _move(context, id, "unblock", note, agent)


def drop(context: Context, id: TaskId, *, reason: Reason = "", agent: Agent = "") -> TaskView:
    """Abandon a task. Those that need it go on waiting until that link is dropped."""
    return _move(context, id, "drop", reason, agent)


def reopen(context: Context, id: TaskId, *, note: Note = "", agent: Agent = "") -> TaskView:
    """Open a task again that was done or dropped."""
    return _move(context, id, "reopen", note, agent)


def note(
    context: Context, id: TaskId, text: Annotated[str, "The note."], *, agent: Agent = ""
) -> TaskView:
    """Add a note to a task's history."""
    text = arguments.text(text, "the note", MAX_BODY, required=True)
    with transitions.changing(context.store, context.acting(agent), id) as change:
        change.record("note", text)
    return view(context, change.task.id)


def _move(context: Context, task_id: str, action: str, text: str, agent: str) -> TaskView:
    text = arguments.text(text, "the note", MAX_BODY)
    with transitions.changing(context.store, context.acting(agent), task_id) as change:
        change.move(action, text)
    return view(context, change.task.id)
