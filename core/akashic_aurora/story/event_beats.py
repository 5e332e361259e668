"""Events other than tool calls as beats: tasks, mail, lessons, locks and what the gate stopped."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from akashic_aurora.coordination import bus
from akashic_aurora.coordination.identity import BIFROST
from akashic_aurora.gates.judgement import ACCEPT, REJECT
from akashic_aurora.memory.lessons.lesson import DECISION
from akashic_aurora.store.events import Event
from akashic_aurora.story import quoting
from akashic_aurora.story.quoting import field, said

# The fields of a beat, or None for an event that is no part of the story.
Facts = dict[str, Any] | None

_TASK_ACTIONS = {
    "add": "Added",
    "claim": "Claimed",
    "hand over": "Handed over",
    "release": "Released",
    "take back": "Took back",
    "submit": "Submitted",
    "approve": "Approved",
    "reject": "Sent back",
    "done": "Finished",
    "block": "Blocked",
    "unblock": "Unblocked",
    "drop": "Dropped",
    "reopen": "Reopened",
    "note": "Noted on",
}


def _task(event: Event) -> Facts:
    if not (done := _TASK_ACTIONS.get(field(event, "action"))):
        return None
    task = field(event, "id")
    return {"kind": "task", "task": task, "lead": f"{done} {task}", "quote": said(event, "text")}


def _message(event: Event) -> Facts:
    """A sealed answer's words are in `body`, which is never read."""
    kind, to = field(event, "kind"), said(event, "to")
    if field(event, "agent") == BIFROST:
        return None
    facts = {"kind": "mail", "about": event.id, "quote": said(event, "text")}
    facts |= {"task": task} if (task := field(event, "task")) else {}
    if kind == bus.SEALED:
        return facts | {"lead": "Answered a blind review", "quote": ""}
    if kind == "handoff":
        return facts | {"kind": kind, "lead": f"Handed off to {to or 'whoever comes next'}"}
    verb = "Replied to" if field(event, "reply_to") else "Asked" if kind == "request" else "Told"
    return facts | {"lead": f"{verb} {to}"}


def _lesson(event: Event) -> Facts:
    if not field(event, "origin").startswith("team ") and field(event, "origin"):
        return None  # it only arrived now, and was learnt at some other time
    id, paths = field(event, "id"), event.data.get("paths", [])
    facts = {"kind": "lesson", "about": id, "files": [p for p in paths if isinstance(p, str)]}
    if field(event, "kind") == DECISION:
        return facts | {"lead": f"Decided ({id})", "quote": said(event, "fix")}
    facts |= {"task": task} if (task := field(event, "task")) else {}
    verb = "Revised" if event.supersedes else "Wrote"
    return facts | {"lead": f"{verb} the lesson {id}", "quote": said(event, "trigger")}


def _sighting(event: Event) -> Facts:
    id = field(event, "id")
    lead = f"Aurora kept the fix for `{said(event, 'command')}` as the lesson {id}"
    return {"kind": "lesson", "about": id, "lead": lead}


def _verdict(event: Event) -> Facts:
    if not (helped := event.data["helped"]):
        return None
    lead = f"Recovered after being shown the lesson{'s' * (len(helped) > 1)} {' and '.join(helped)}"
    return {"kind": "lesson", "about": helped[0], "lead": lead}


def _lock(event: Event) -> Facts:
    path = field(event, "path")
    facts = {"kind": "lock", "files": [path], "quote": said(event, "reason")}
    if event.kind == "lock":
        return facts | {"lead": f"Locked {path}"}
    lead = f"Broke the lock of {said(event, 'holder')} on {path}"
    return facts | {"lead": lead} if event.data.get("broken") else None


def _judgement(event: Event) -> Facts:
    verdict, path = field(event, "verdict"), field(event, "path")
    if field(event, "gate") != "tool" or verdict == ACCEPT:
        return None
    call = field(event, "command") or path
    what = quoting.faithful(call, call, quoting.COMMAND_CHARS)
    asked = verdict != REJECT and event.data.get("asked")
    lead = f"The gate {'asked the person about' if asked else 'stopped'} `{what}`"
    facts = {"kind": "gate", "about": event.id, "files": [path] * bool(path)}
    return facts | {"lead": lead, "quote": said(event, "reason")}


def _page(event: Event) -> Facts:
    quote = said(event, "text")
    return {"kind": "page", "lead": "Paged the person", "quote": quote} if quote else None


TELLERS: dict[str, Callable[[Event], Facts]] = {
    "task": _task,
    "message": _message,
    "lesson": _lesson,
    "sighting": _sighting,
    "verdict": _verdict,
    "lock": _lock,
    "unlock": _lock,
    "judgement": _judgement,
    "page": _page,
}
