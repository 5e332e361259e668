"""One lesson's text from several that say the same: by extraction, or by a model."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from akashic_aurora.memory.analysis.faithfulness import unsupported
from akashic_aurora.memory.analysis.words import terms, weight
from akashic_aurora.memory.curation.topics import FILLER, Profile, figures, sentences
from akashic_aurora.memory.lessons.authoring import derived_id
from akashic_aurora.memory.lessons.lesson import Lesson
from akashic_aurora.memory.lessons.stances import Stance, prohibitions
from akashic_aurora.util.text import clean, one_line

MAX_WRITTEN = 600


def extract(members: Sequence[Profile], base: Profile) -> dict[str, Any]:
    """`base`'s examples, the strongest member's fix, and whatever the other fixes add to it."""
    lessons = [member.lesson for member in members]
    ids = sorted(lesson.id for lesson in lessons)
    fields = base.lesson.portable | {
        "id": f"c{derived_id(' '.join(ids))[1:]}",
        "name": "",
        "fix": _distilled([lesson.fix for lesson in lessons]),
        "paths": [*dict.fromkeys(path for lesson in lessons for path in lesson.paths)],
        "tags": [*dict.fromkeys(tag for lesson in lessons for tag in lesson.tags)],
        "guard": any(lesson.guard for lesson in lessons),
        "author": next((m.lesson.author for m in members if not m.lesson.is_derived), "aurora"),
        "source": "curate",
        "origin": "",
        "merges": ids,
    }
    for example in ("command", "error"):
        given = (getattr(lesson, example) for lesson in (base.lesson, *lessons))
        fields[example] = next(filter(None, given), "")
    return {name: value for name, value in fields.items() if value}


def request(members: Sequence[Profile]) -> str:
    notes = "\n".join(f"- {member.lesson.fix}" for member in members)
    return (
        f"These notes all give the same advice for this situation: {members[0].lesson.trigger}\n\n"
        f"{notes}\n\nWrite that advice once, in at most three short sentences. Keep every command,"
        " path and number exactly as it is, with commands in backticks, and add nothing."
        " Reply with the advice alone."
    )


def objection(merged: Lesson, members: Sequence[Profile]) -> str:
    """Why a merged lesson is not faithful to its members, or "" if it is."""
    fix, sources = merged.fix, [member.lesson.text for member in members]
    if claims := unsupported(f"{merged.trigger}\n{fix}", sources):
        return f"`{claims[0]}` is in none of its sources"
    if invented := figures(fix) - figures("\n".join(sources)):
        return f"`{min(invented)}` is in none of its sources"
    stance, flat = Stance(merged), one_line(fix)
    for member in members:
        needed = (*member.advised, *sorted(figures(member.lesson.fix)))
        if dropped := [each for each in needed if each not in flat]:
            return f"it drops `{dropped[0]}`"
        if stance.opposes(member.stance) or member.stance.opposes(stance):
            return f"it contradicts {member.lesson.id}"
    own = terms(fix) - FILLER
    if weight(own & terms("\n".join(sources))) < weight(own) / 2:
        return "most of its words are in none of its sources"
    return ""


def tidied(answer: str) -> str:
    """A model's answer as a fix, or "" if it cannot be one."""
    text = clean(answer).rpartition("</think>")[2].strip().removeprefix("- ")
    return text if len(text) <= MAX_WRITTEN else ""


def _distilled(fixes: list[str]) -> str:
    kept = sentences(fixes[0])
    for sentence in (each for fix in fixes[1:] for each in sentences(fix)):
        text, own = " ".join(kept), terms(sentence) - FILLER
        quoted = [span for span in sentence.split("`")[1::2] if span not in text]
        warns = prohibitions(sentence) and not prohibitions(text)
        if quoted or warns or weight(own - terms(text)) >= 1 or figures(sentence) - figures(text):
            # A sentence that says all that another does, and more, takes its place.
            lesser = [each for each in kept if terms(each) - FILLER < own]
            kept.insert(kept.index(lesser[0]) if lesser else len(kept), sentence)
            kept = [each for each in kept if each not in lesser]
    is_prose = all(each[-1] in ".!?" and "\n" not in each for each in kept)
    return (" " if is_prose else "\n").join(kept)
