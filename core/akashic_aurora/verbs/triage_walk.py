"""`aurora triage` at a terminal: one key for each proposed rule and held lesson."""

from __future__ import annotations

import typer

from akashic_aurora.memory.lessons import catalog
from akashic_aurora.memory.lessons.lesson import Lesson
from akashic_aurora.memory.rules.wording import describe_check
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.text import clean, one_line
from akashic_aurora.verbs.accept import accept
from akashic_aurora.verbs.base.context import Context
from akashic_aurora.verbs.edit import edit
from akashic_aurora.verbs.retire import retire

KEYS = "[k]eep  [e]dit  [d]rop  [s]kip  [q]uit"
DONE = {"k": "kept", "d": "dropped", "s": "skipped"}


def walk(context: Context, ids: list[str]) -> None:
    """Each choice is stored as it is made."""
    for position, id in enumerate(ids, 1):
        try:
            key = _decide(context, id, f"{position}/{len(ids)}")
        except (KeyboardInterrupt, EOFError, typer.Abort):
            key = "q"
        if key == "q":
            break
        print(f"  {DONE[key]}")
    if ids:
        print()


def _decide(context: Context, id: str, place: str) -> str:
    """An edit is shown again, so that only a wording that the person has seen is accepted."""
    while lesson := _current(context, id):
        print(f"\n{place}  {_describe(lesson)}\n{KEYS}", flush=True)
        key = _key()
        now = _current(context, id)
        if key in "sq":
            return key
        if not now or now.digest != lesson.digest:
            print("  It changed while you were reading.")
        elif key == "e":
            _reword(context, lesson)
        else:
            (accept if key == "k" else retire)(context, id)
            return key
    return "s"


def _current(context: Context, id: str) -> Lesson | None:
    context.store.index.catch_up()
    entry = catalog.get(context.store.index, id)
    return entry.lesson if entry and entry.active else None


def _describe(lesson: Lesson) -> str:
    fields = {
        "Rule" if lesson.is_rule else "Fix": lesson.fix or lesson.result,
        "When": lesson.headline if not lesson.is_rule else "",
        "You said": lesson.quote if not lesson.origin else "",
        "Stops": describe_check(lesson.check),
        "Replaces": lesson.replaces,
        "From": lesson.origin or lesson.source,
        "Held as": lesson.held,
    }
    lines = [f"{'proposed rule' if lesson.is_rule else 'held lesson'} {one_line(clean(lesson.id))}"]
    for label, text in fields.items():
        if text:
            lines.append(f"  {label}: " + "\n    | ".join(clean(text).splitlines()))
    return "\n".join(lines)


def _key() -> str:
    """An arrow key arrives as several characters, and chooses nothing."""
    while (key := typer.getchar().lower()) not in (*DONE, "e", "q"):
        if not key:
            raise EOFError
    return key


def _reword(context: Context, lesson: Lesson) -> None:
    if text := input("New wording (empty to leave it): ").strip():
        try:
            edit(context, lesson.id, fix=text, trigger=text if lesson.is_rule else None)
        except AuroraError as error:
            context.warn(str(error))
