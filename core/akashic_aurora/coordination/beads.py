"""Importing the JSON Lines that beads' `bd export` writes: all of it or none, with ids kept."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from akashic_aurora.coordination import tasks
from akashic_aurora.coordination.identity import Caller
from akashic_aurora.coordination.tasks import Status
from akashic_aurora.coordination.transitions import entry
from akashic_aurora.store.events import Event, map_text
from akashic_aurora.store.store import Store
from akashic_aurora.util import clock
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.text import clean, one_line

STATUSES: dict[str, Status] = {
    "open": "open",
    "in_progress": "claimed",
    "hooked": "claimed",
    "blocked": "blocked",
    "deferred": "blocked",
    "closed": "done",
    "tombstone": "dropped",
}


class Link(BaseModel):
    depends_on_id: str
    type: str = "blocks"


class Comment(BaseModel):
    author: str = ""
    text: str = ""


class Bead(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    id: Annotated[str, Field(pattern=r"^\w[\w.:/-]{0,79}$")]
    title: Annotated[str, Field(min_length=1)]
    description: str = ""
    design: str = ""
    acceptance_criteria: str = ""
    notes: str = ""
    status: str = "open"
    priority: Annotated[int, Field(ge=0, le=4), BeforeValidator(lambda p: str(p).lstrip("Pp"))] = 2
    issue_type: str = ""
    assignee: str = ""
    labels: list[str] = []
    dependencies: list[Link] = []
    comments: list[Comment] = []
    close_reason: str = ""
    created_at: datetime | None = None

    def linked(self, kind: str) -> list[str]:
        return [link.depends_on_id for link in self.dependencies if link.type == kind]

    @property
    def body(self) -> str:
        others = (e for e in self.dependencies if e.type not in ("blocks", "parent-child"))
        sections = {
            "Design": self.design,
            "Acceptance criteria": self.acceptance_criteria,
            "Notes": self.notes,
            "Type": self.issue_type,
            "Assignee": self.assignee,
            "Labels": ", ".join(self.labels),
            "Links": ", ".join(f"{link.type} {link.depends_on_id}" for link in others),
        }
        parts = [self.description, *(f"{name}: {text}" for name, text in sections.items() if text)]
        return "\n\n".join(filter(None, parts))


@dataclass
class Tally:
    """`skipped` counts rows that are not issues, and `missing` lists links that lead nowhere."""

    imported: int
    unchanged: int
    skipped: int
    missing: list[str]


def import_beads(store: Store, caller: Caller, records: Iterable[tuple[int, object]]) -> Tally:
    """A task that is already here is left as it is. Raises ValueError before storing any."""
    beads, skipped = _validated(records)
    with store.deciding(binding=True):
        known = {task_id for (task_id,) in store.index.rows("SELECT id FROM tasks")}
        new = [bead for bead in beads.values() if bead.id not in known]
        parents = {bead.id: next(iter(bead.linked("parent-child")), "") for bead in new}
        needs = {bead.id: bead.linked("blocks") for bead in new}
        try:
            tasks.refuse_cycle(store.index, parents, needs)
        except AuroraError as error:
            raise ValueError(str(error)) from None
        events = []
        for bead in new:
            events += _events(store, caller, bead, parent=parents[bead.id], needs=needs[bead.id])
        store.commit(*events, whole=True)
    linked = {*parents.values(), *(each for needed in needs.values() for each in needed)}
    return Tally(len(new), len(beads) - len(new), skipped, sorted(linked - known - {"", *beads}))


def _validated(records: Iterable[tuple[int, object]]) -> tuple[dict[str, Bead], int]:
    beads: dict[str, Bead] = {}
    skipped = 0
    for line, record in records:
        if not isinstance(record, dict):
            raise ValueError(f"line {line}: expected an object with `id` and `title`")
        if record.get("_type", "issue") != "issue":
            skipped += 1
            continue
        try:
            given = {name: value for name, value in record.items() if value not in (None, "")}
            bead = Bead.model_validate(map_text(given, clean))
        except ValidationError as error:
            problem = error.errors()[0]
            raise ValueError(f"line {line}: `{problem['loc'][0]}`: {problem['msg']}") from None
        if beads.setdefault(bead.id, bead) != bead:
            raise ValueError(f"line {line}: the id {bead.id} is used twice")
    return beads, skipped


def _events(store: Store, caller: Caller, bead: Bead, **fields: Any) -> list[Event]:
    # A status that we do not know must not look ready, so it is blocked, and says why.
    status = STATUSES.get(bead.status.lower(), "blocked")
    if status == "claimed":
        fields |= {"owner": bead.assignee, "ttl": tasks.LEASE, "expires": clock.now() + tasks.LEASE}
        status = status if bead.assignee else "open"
    if status in ("blocked", "dropped"):
        fields["reason"] = f"it was {bead.status} in beads"
    if bead.created_at:
        fields["created"] = int(bead.created_at.timestamp() * clock.SECOND)
    fields |= {"title": one_line(bead.title), "body": bead.body, "priority": bead.priority}
    notes = (
        entry(store, Caller(c.author or caller.agent), bead.id, "note", c.text)
        for c in bead.comments
    )
    return [
        entry(store, caller, bead.id, "import", bead.close_reason, status=status, **fields),
        *notes,
    ]
