"""Any event in one line."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from akashic_aurora.store.events import Event, compact_json
from akashic_aurora.store.index import MANGLED
from akashic_aurora.util.text import count, first_few, gist

Data = dict[str, Any]
LINE = 200
LISTED = 8
_WHO = ("session", "subagent", "agent")


def summary(event: Event) -> str:
    try:
        return gist(_SUMMARIES.get(event.kind, _fields)(event.data), LINE)
    except MANGLED:
        return gist(_fields(event.data), LINE)


def subject(data: Data) -> str:
    """The command or file of a call."""
    if command := data.get("command"):
        return f"`{gist(command, LINE)}`"
    return gist(f"{data.get('tool', '')} {data.get('path', '')}", LINE)


def listed(names: Iterable[str]) -> str:
    return first_few([*names], LISTED)


def withheld(data: Data) -> list[str]:
    """The lessons of an impression or a verdict that were due and not shown."""
    return [each for each in data["eligible"] if each not in data["lessons"]]


def due_earlier(impression: Data) -> list[str]:
    """The lessons that it tied to a failure, and that an earlier impression had brought."""
    tied = {lesson for lessons in impression["episodes"].values() for lesson in lessons}
    return sorted(tied.difference(impression["lessons"], impression["eligible"]))


def _outcome(data: Data) -> str:
    error = data.get("error", "")
    return f"{data['status']}: {subject(data)}" + (f": {error}" if error else "")


def _impression(data: Data) -> str:
    parts = {"showed": data["lessons"], "withheld": withheld(data), "earlier": due_earlier(data)}
    return f"{data['moment']}: {_labelled(parts)}"


def _verdict(data: Data) -> str:
    end = "recovered" if data["recovered"] else "not recovered"
    parts = {name: data[name] for name in ("helped", "missed", "followed", "refuted")}
    credit = _labelled(parts | {"withheld": withheld(data)})
    return f"{end} after {count(data['failures'], 'failure')}; {credit or 'no credit'}"


def _denial(data: Data) -> str:
    cause = f"which {data['holder']} had locked" if "holder" in data else f"as {data['reason']}"
    return f"{data['act']} of {data['path']}, {cause}"


def _labelled(parts: dict[str, list[str]]) -> str:
    return "; ".join(f"{label} {listed(names)}" for label, names in parts.items() if names)


def _fields(data: Data) -> str:
    shown = {name: value for name, value in data.items() if value and name not in _WHO}
    return " ".join(f"{name}={compact_json(value)}" for name, value in shown.items())


_SUMMARIES: dict[str, Callable[[Data], str]] = {
    "outcome": _outcome,
    "impression": _impression,
    "verdict": _verdict,
    "lesson": lambda d: f"{d['id']}: {d.get('trigger') or d.get('tried') or d['fix']}",
    "sighting": lambda d: f"{d['id']}: {d['trigger']}",
    "vote": lambda d: f"{d['lesson']}: {'useful' if d['useful'] else 'noise'}",
    "judgement": lambda d: f"{d['verdict']}: {d.get('source') or subject(d)}: {d['reason']}",
    "denial": _denial,
    "message": lambda d: f"{d['kind']} to {d['to'] or 'anyone'}: {d['text']}",
    "task": lambda d: f"{d['action']} {d['id']} {d.get('title') or d['text']}",
    "fact": lambda d: f"{d['name']} = {d['text']}" if d["text"] else f"{d['name']} cleared",
    "lock": lambda d: f"{d['path']} {d['reason']}",
    "call": lambda d: subject(d) or "its calls ended",
    "presence": lambda d: d["state"],
}
