"""The allowlist of verbs and parameters that the web UI may call."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict
from functools import cached_property
from typing import Any

from akashic_aurora.doors.error_messages import safe
from akashic_aurora.doors.web import panels
from akashic_aurora.store.project import Project
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.verbs.base import tools
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.verbs.base.table import VERBS, Verb

# Nothing here names a file, a server or a model, and no change is made under an agent's name.
ALLOWED = {
    "pulse": "",
    "stats": "",
    "effect": "",
    "repeats": "",
    "shelf": "query order page",
    "recall": "full",
    "episode": "id",
    "why": "id",
    "triage": "",
    "feed": "",
    "who": "",
    "sensorium": "agent",
    "board": "",
    "task show": "id",
    "threads": "",
    "bus thread": "id",
    "locks": "",
    "gate log": "limit",
    "story": "limit",
    "schedule list": "",
    "research list": "",
    "draft": "id",
    # These change something.
    "edit": "id trigger fix command error path tag",
    "recall-feedback": "id useful noise",
    "retire": "id reason",
    "accept": "id",
    "curate": "ids apply undo",
    "bus send": "text to reply_to",
    "page": "clear",
    "research review": "id accept requeue note",
}
_PANELS: dict[str, Callable[..., Result]] = {
    "pulse": panels.pulse,
    "repeats": panels.repeated,
    "shelf": panels.shelf,
    "episode": panels.episode,
    "feed": panels.happenings,
    "board": panels.board,
    "threads": panels.threads,
    "draft": panels.draft,
}


class _Panel(Verb):
    """Checked and called as a verb is, though it is no command."""

    @cached_property
    def function(self) -> Callable[..., Result]:
        return _PANELS[self.name]


_VERBS = {name: _Panel(name, "", "") for name in _PANELS} | VERBS


def call(project: Project, name: str, given: object) -> dict[str, Any]:
    """The verb's JSON as `result`, and any `warnings`."""
    if name not in ALLOWED:
        raise UsageError(f"the page does not offer {name!r}: use the command line")
    verb, warnings = _VERBS[name], list[str]()
    barred = tuple(each.name for each in verb.parameters if each.name not in ALLOWED[name].split())
    arguments = tools.validated(verb, given, barred)
    context = Context(project, warnings.append, for_person=True)
    with closing(context), context.until_printed:
        result = verb.function(context, **arguments)
    if failure := result.failure():
        raise AuroraError(failure)
    return {"result": asdict(result), "warnings": [*map(safe, warnings)]}


def prepare() -> None:
    """Load every verb now, so that the first page waits for none, and no two threads import."""
    for name in ALLOWED:
        _ = _VERBS[name].parameters
