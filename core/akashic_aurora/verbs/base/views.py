"""Lessons as verbs return them."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any, Self

from akashic_aurora.memory.lessons import catalog
from akashic_aurora.memory.recall.matches import Match
from akashic_aurora.memory.rules.wording import describe_check
from akashic_aurora.store.store import Store
from akashic_aurora.util import clock
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.verbs.base.context import Result


@dataclass
class LessonView(Result):
    id: str
    name: str
    kind: str
    trigger: str
    tried: str
    result: str
    fix: str
    command: str
    error: str
    paths: list[str]
    tags: list[str]
    task: str
    author: str
    source: str
    origin: str
    accepted: bool
    held: str
    guard: bool
    quote: str
    stops: str
    replaces: str
    merges: list[str]
    learned: str
    stale: str
    contradicts: str
    sightings: int
    surfaced: int
    followed: int
    helped: int
    missed: int
    useful: int
    noise: int
    effect: float | None

    @classmethod
    def of(cls, match: Match, **extra: Any) -> Self:
        lesson = match.lesson
        extra |= {"stale": match.stale, "contradicts": match.contradicts, "held": lesson.held}
        extra["stops"] = describe_check(lesson.check)
        extra["fix"] = match.fix
        measured = lesson.record.effect
        record = vars(lesson.record) | {"effect": measured and round(measured, 4)}
        known: dict[str, Any] = vars(lesson) | record | {"learned": clock.iso(lesson.time)} | extra
        return cls(**{field.name: known[field.name] for field in fields(cls)})

    def text(self) -> str:
        lines = []
        for name, value in vars(self).items():
            shown = ", ".join(value) if isinstance(value, list) else str(value)
            if shown and value is not None and (self.origin or self.accepted or name != "accepted"):
                lines.append(f"{name:<9} " + shown.replace("\n", "\n" + " " * 10))
        return "\n".join(lines)


def find(store: Store, id_or_name: str) -> catalog.CatalogEntry:
    """A lesson or note by its id, or by the name that it was learnt under."""
    entry = catalog.named(store.index, id_or_name)
    if not entry:
        raise AuroraError(f"there is no lesson {id_or_name!r}: search with `aurora recall QUERY`")
    return entry
