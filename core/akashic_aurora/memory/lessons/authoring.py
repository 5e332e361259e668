"""Checking and storing lessons that people and agents write."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self, cast

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from rapidfuzz import fuzz

from akashic_aurora.memory.analysis.words import terms
from akashic_aurora.memory.lessons import catalog
from akashic_aurora.memory.lessons.lesson import Lesson
from akashic_aurora.memory.lessons.staleness import anchors
from akashic_aurora.store.events import Event, map_text
from akashic_aurora.store.masking import mask
from akashic_aurora.store.store import Store
from akashic_aurora.util.errors import UsageError
from akashic_aurora.util.text import clean

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import kinds, payloads

MAX_TEXT = 8_000
MAX_LABEL = 300
MAX_ITEMS = 50
MAX_ID = 80
SHORTEST_SECRET = 12
NEAR_DUPLICATE = 85

Kind = Literal["worked", "anti-pattern", "correction", "constraint", "decision"]


def _valid_id(value: str) -> str:
    # An id is printed in `(source: ID)` and typed into shells, and must survive both.
    if not all(letter.isalnum() or letter in "-_.:/@+#" for letter in value):
        raise ValueError("may hold only letters, digits and -_.:/@+#")
    if len(value) >= SHORTEST_SECRET and mask(value) != value:
        raise ValueError("looks like a secret")
    return value


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


Text = Annotated[str, Field(max_length=MAX_TEXT)]
Label = Annotated[str, Field(max_length=MAX_LABEL)]
Labels = Annotated[list[Label], Field(max_length=MAX_ITEMS), BeforeValidator(_listed)]


class Draft(BaseModel):
    """A lesson as it is handed in."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    id: Annotated[str, Field(max_length=MAX_ID), AfterValidator(_valid_id)] = ""
    name: Label = ""
    kind: Kind = "worked"
    trigger: Text = ""
    tried: Text = ""
    result: Text = ""
    fix: Text = ""
    command: Text = ""
    error: Text = ""
    paths: Labels = Field(default_factory=list)
    tags: Labels = Field(default_factory=list)
    task: Label = ""
    author: Label = ""
    source: Label = ""
    origin: Label = ""
    guard: bool = False

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.trigger:
            raise ValueError("`trigger` is missing or empty")
        if not self.fix and not (self.tried and self.result):
            raise ValueError("`fix` is missing or empty")
        return self


def checked(given: dict[str, Any]) -> dict[str, Any]:
    """The fields to store: valid, with an id, and without empty ones."""
    try:
        present = {name: value for name, value in given.items() if value not in (None, "")}
        draft = Draft.model_validate(map_text(present, clean))
    except ValidationError as error:
        problem = error.errors()[0]
        where = f"`{problem['loc'][0]}`: " if problem["loc"] else ""
        raise UsageError(where + problem["msg"].removeprefix("Value error, ")) from None
    fields = {name: value for name, value in vars(draft).items() if value}
    identity = draft.name.casefold() or f"{fields['trigger']}\n{fields.get('fix')}"
    return {"id": draft.id or derived_id(identity, draft.kind)} | fields


def derived_id(name: str, kind: str = "") -> str:
    """The id that a name always gets, which is how learning under the same name supersedes."""
    prefix = "n" if kind == "decision" else "l"
    return prefix + hashlib.sha256(name.casefold().encode(errors="replace")).hexdigest()[:10]


def version(
    store: Store, fields: Mapping[str, Any], previous: catalog.CatalogEntry | None
) -> kinds.Lesson:
    """The event that stores a lesson, anchored to the files that it names as they are now."""
    prose = "" if fields["kind"] == "decision" else f"{fields['trigger']} {fields.get('fix', '')}"
    if found := anchors(store.project.root, fields.get("paths", []), prose):
        fields = {**fields, "anchors": found}
    if previous and previous.lesson.fix != mask(fields.get("fix", "")):
        fields = {
            **fields,
            "revised": True,
        }  # what was measured of the old fix says nothing of this
    return store.event(
        "lesson", cast("payloads.Lesson", fields), supersedes=[previous.event] if previous else []
    )


def acceptance(store: Store, lesson: Lesson) -> Event:
    """The event that approves this wording of a lesson that is held, or from elsewhere."""
    return store.event("accept", {"lesson": lesson.id, "digest": lesson.digest})


def near_duplicates(store: Store, lesson: Lesson) -> Sequence[Lesson]:
    """Other active lessons that say much the same."""

    def gist(each: Lesson) -> str:
        return " ".join(sorted(terms(f"{each.situation} {each.fix}")))

    similar = catalog.candidates(store.index, (), terms(lesson.text), 20)
    return [
        entry.lesson
        for entry, _ in similar
        if entry.lesson.id != lesson.id
        and fuzz.ratio(gist(lesson), gist(entry.lesson)) >= NEAR_DUPLICATE
    ][:3]
