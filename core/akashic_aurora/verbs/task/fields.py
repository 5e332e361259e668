"""Checking the fields that `task add` and `task edit` set."""

from __future__ import annotations

from typing import Annotated, Any

from akashic_aurora.coordination import identity, tasks
from akashic_aurora.store.index import Index
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.util.text import one_line
from akashic_aurora.verbs.base import arguments

MAX_TITLE = 300
MAX_BODY = 16_000
Needs = Annotated[list[str] | None, "A task that must be done first."]
Reviewer = Annotated[str, "Require a review by this agent."]


def checked_fields(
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


def open_parent(index: Index, given: str) -> str:
    parent = tasks.find(index, given)
    if parent.status in tasks.CLOSED:
        raise AuroraError(f"{parent.id} is {parent.status}: reopen it to give it more subtasks")
    return parent.id
