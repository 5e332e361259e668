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
from akashic_aurora.shell.steps import parse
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


Words = Annotated[
    list[Annotated[str, Field(min_length=1, max_length=MAX_LABEL)]],
    Field(max_length=MAX_ITEMS, default_factory=list),
    BeforeValidator(_listed),
]


class CheckDraft(BaseModel):
    """A rule's check as it is handed in. `payloads.Check` says what each part means."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True, extra="forbid")

    commands: Words
    paths: Words
    adds: Words
    unless: Words
    branches: Words
    needs_edit: Words
    needs_run: Words

    @model_validator(mode="after")
    def _can_be_checked(self) -> Self:
        conditions = self.unless or self.branches or self.needs_edit or self.needs_run
        if conditions and not self.commands:
            raise ValueError("a condition needs the command that it applies to: give --command")
        for command in (*self.commands, *self.needs_run):
            steps = parse(command)
            if len(steps) != 1 or not steps[0].words or steps[0].words[0].startswith("-"):
                raise ValueError(f"{command!r} is not one command: start with a program's name")
        if any(parse(command)[0].inspects for command in self.needs_run):
            raise ValueError("a command that only looks leaves no record: demand another step")
        return self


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
    quote: Text = ""
    check: CheckDraft | None = None
    replaces: Label = ""

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.trigger:
            raise ValueError("`trigger` is missing or empty")
        if not self.fix and not (self.tried and self.result):
            raise ValueError("`fix` is missing or empty")
        if self.check and self.check.model_fields_set and self.kind != "constraint":
            raise ValueError("only a rule has a `check`: set `kind` to constraint")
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
    check = (
        {name: value for name, value in vars(draft.check).items() if value} if draft.check else {}
    )
    fields = {name: value for name, value in (vars(draft) | {"check": check}).items() if value}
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
    found = anchors(store.project.root, fields.get("paths", []), prose)
    if found and not Lesson(fields).is_rule:  # a rule does not go stale with a file
        fields = {**fields, "anchors": found}
    if previous and previous.lesson.fix != mask(fields.get("fix", "")):
        fields = {
            **fields,
            "revised": True,
        }  # what was measured of the old fix says nothing of this
    return store.event(
        "lesson", cast("payloads.Lesson", fields), supersedes=[previous.event] if previous else []
    )


def acceptance(store: Store, lesson: Lesson, *, corrects: bool = False) -> Event:
    """The event that approves this wording of a lesson that is held, or from elsewhere."""
    data: payloads.Accept = {"lesson": lesson.id, "digest": lesson.digest}
    if corrects:
        data["corrects"] = True
    return store.event("accept", data)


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
