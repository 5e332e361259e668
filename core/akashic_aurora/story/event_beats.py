"""Events other than tool calls as beats: tasks, mail, lessons, locks and what the gate stopped."""

from __future__ import annotations

from typing import Any

from akashic_aurora.coordination import bus
from akashic_aurora.coordination.identity import BIFROST
from akashic_aurora.gates.judgement import ACCEPT, REJECT
from akashic_aurora.memory.lessons.lesson import DECISION
from akashic_aurora.story import quoting
from akashic_aurora.story.quoting import field, said

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import kinds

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


def _task(event: kinds.Task) -> Facts:
    if not (done := _TASK_ACTIONS.get(field(event.data.get("action")))):
        return None
    task = field(event.data.get("id"))
    return {
        "kind": "task",
        "task": task,
        "lead": f"{done} {task}",
        "quote": said(event.data.get("text")),
    }


def _message(event: kinds.Message) -> Facts:
    """A sealed answer's words are in `body`, which is never read."""
    kind, to = field(event.data.get("kind")), said(event.data.get("to"))
    if field(event.data.get("agent")) == BIFROST:
        return None
    facts = {"kind": "mail", "about": event.id, "quote": said(event.data.get("text"))}
    facts |= {"task": task} if (task := field(event.data.get("task"))) else {}
    if kind == bus.SEALED:
        return facts | {"lead": "Answered a blind review", "quote": ""}
    if kind == "handoff":
        return facts | {"kind": kind, "lead": f"Handed off to {to or 'whoever comes next'}"}
    is_reply = field(event.data.get("reply_to"))
    verb = "Replied to" if is_reply else "Asked" if kind == "request" else "Told"
    return facts | {"lead": f"{verb} {to}"}


def _lesson(event: kinds.Lesson) -> Facts:
    if (origin := field(event.data.get("origin"))) and not origin.startswith("team "):
        return None  # it only arrived now, and was learnt at some other time
    id, paths = field(event.data.get("id")), event.data.get("paths", [])
    facts = {"kind": "lesson", "about": id, "files": [p for p in paths if isinstance(p, str)]}
    if field(event.data.get("kind")) == DECISION:
        return facts | {"lead": f"Decided ({id})", "quote": said(event.data.get("fix"))}
    facts |= {"task": task} if (task := field(event.data.get("task"))) else {}
    verb = "Revised" if event.supersedes else "Wrote"
    return facts | {"lead": f"{verb} the lesson {id}", "quote": said(event.data.get("trigger"))}


def _sighting(event: kinds.Sighting) -> Facts:
    id = field(event.data.get("id"))
    lead = f"Aurora kept the fix for `{said(event.data.get('command'))}` as the lesson {id}"
    return {"kind": "lesson", "about": id, "lead": lead}


def _verdict(event: kinds.Verdict) -> Facts:
    if not (helped := event.data["helped"]):
        return None
    noun = "lessons" if len(helped) > 1 else "lesson"
    result = "Recovered" if event.data["recovered"] else "Got past an error"
    lead = f"{result} after being shown the {noun} {' and '.join(helped)}"
    return {"kind": "lesson", "about": helped[0], "lead": lead}


def _lock(event: kinds.Lock | kinds.Unlock) -> Facts:
    path = field(event.data.get("path"))
    facts = {"kind": "lock", "files": [path], "quote": said(event.data.get("reason"))}
    if event.kind == "lock":
        return facts | {"lead": f"Locked {path}"}
    lead = f"Broke the lock of {said(event.data.get('holder'))} on {path}"
    return facts | {"lead": lead} if event.data.get("broken") else None


def _judgement(event: kinds.Judgement) -> Facts:
    verdict, path = field(event.data.get("verdict")), field(event.data.get("path"))
    if field(event.data.get("gate")) != "tool" or verdict == ACCEPT:
        return None
    call = field(event.data.get("command")) or path
    what = quoting.faithful(call, call, quoting.COMMAND_CHARS)
    asked = verdict != REJECT and event.data.get("asked")
    lead = f"The gate {'asked the person about' if asked else 'stopped'} `{what}`"
    facts = {"kind": "gate", "about": event.id, "files": [path] if path else []}
    return facts | {"lead": lead, "quote": said(event.data.get("reason"))}


def _page(event: kinds.Page) -> Facts:
    quote = said(event.data.get("text"))
    return {"kind": "page", "lead": "Paged the person", "quote": quote} if quote else None


def facts_of(event: kinds.Declared) -> Facts:
    match event.kind:
        case "task":
            return _task(event)
        case "message":
            return _message(event)
        case "lesson":
            return _lesson(event)
        case "sighting":
            return _sighting(event)
        case "verdict":
            return _verdict(event)
        case "lock" | "unlock":
            return _lock(event)
        case "judgement":
            return _judgement(event)
        case "page":
            return _page(event)
    return None
