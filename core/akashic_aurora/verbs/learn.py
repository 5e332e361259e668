"""Verbs that add to, correct or judge what is remembered."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from akashic_aurora.memory.lessons import authoring, catalog
from akashic_aurora.memory.lessons.cues import Cues
from akashic_aurora.memory.lessons.lesson import DECISION, NOTES, Lesson
from akashic_aurora.shell.risk.effects import IN_DOUBT
from akashic_aurora.store.actions import admit
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.util.text import gist
from akashic_aurora.verbs.base.context import Agent, Context, Result
from akashic_aurora.verbs.base.readers import writer
from akashic_aurora.verbs.base.views import find

LessonId = Annotated[str, "The lesson's id, as in `(source: ID)`, or its name."]


@dataclass
class Learned(Result):
    id: str
    superseded: bool
    near_duplicates: list[str]

    def text(self) -> str:
        return f"Stored {self.id}" + (", replacing its earlier text." if self.superseded else ".")


def learn(
    context: Context,
    agent: Agent = "",
    *,
    experiment: Annotated[str, "A short name. Learning under the same name supersedes."],
    tried: Annotated[str, "What was tried: best of all, the exact command."],
    result: Annotated[str, "What happened: best of all, the exact error."],
    recommend: Annotated[str, "The fix. Put commands in backticks."] = "",
    trigger: Annotated[str, "When it applies. Default: what was tried, and its result."] = "",
    kind: Annotated[
        Literal["worked", "anti-pattern", "correction", "constraint"],
        "A constraint is part of every session's brief.",
    ] = "worked",
    command: Annotated[str, "A literal example of the command that it applies to."] = "",
    error: Annotated[str, "A literal example of the error that it applies to."] = "",
    path: Annotated[list[str] | None, "A glob of the files that it applies to."] = None,
    tag: Annotated[list[str] | None, "A category."] = None,
    task: Annotated[str, "The id of the task that it belongs to."] = "",
    guard: Annotated[bool, "Deny its command once in each session."] = False,
) -> Learned:
    """Record a lesson for the next agent that meets the same thing."""
    for option, value in (("experiment", experiment), ("tried", tried), ("result", result)):
        if not value.strip():
            raise UsageError(f"--{option} is empty: give it a few words")
    story = " -> ".join(gist(admit(text, 1000), 200) for text in (tried, result))
    fields = {
        "name": experiment,
        "kind": kind,
        "trigger": trigger or story,
        "tried": tried,
        "result": result,
        "fix": recommend,
        "command": command,
        "error": error,
        "paths": path,
        "guard": guard,
        "tags": tag,
        "task": task,
    }
    return _store(context, fields | {"author": context.agent(agent), "source": "learn"})


def note(
    context: Context,
    text: Annotated[str, "The decision, and why it was taken."],
    *,
    title: Annotated[str, "A short name. A note with the same title supersedes."] = "",
    tag: Annotated[list[str] | None, "A category."] = None,
    task: Annotated[str, "The id of the task that it belongs to."] = "",
    agent: Agent = "",
) -> Learned:
    """Record a decision, which later sessions get in their brief."""
    if not text.strip():
        raise UsageError("the note is empty: say what was decided")
    fields = {
        "name": title,
        "kind": DECISION,
        "trigger": title or gist(admit(text, 1000), 80),
        "fix": text,
        "tags": tag,
        "task": task,
    }
    return _store(context, fields | {"author": context.agent(agent), "source": "note"})


def _store(context: Context, given: dict[str, Any]) -> Learned:
    lesson, store = Lesson(authoring.checked(given) | {"writer": writer(context)}), context.store
    _check_guard(lesson)
    with store.deciding():
        previous = catalog.get(store.index, lesson.id)
        protect_guard(context, previous)
        merged = catalog.merged_into(store.index, lesson.id)
        similar = authoring.near_duplicates(store, lesson)
        store.commit(authoring.version(store, lesson.fields, previous))
    _warn_if_held(context, lesson.id)
    if merged:
        context.warn(
            f"its earlier text lives on in {merged}: if that is wrong, `aurora retire {merged}`"
        )
    for other in similar:
        context.warn(
            f"this is a near-duplicate of {other.id} ({gist(other.headline, 60)}): "
            f"if one is enough, run `aurora retire {other.id}`"
        )
    return Learned(lesson.id, previous is not None, [other.id for other in similar])


def edit(
    context: Context,
    id: LessonId,
    *,
    trigger: Annotated[str | None, "When it applies."] = None,
    fix: Annotated[str | None, "The fix. Put commands in backticks."] = None,
    command: Annotated[str | None, "A literal example of the command."] = None,
    error: Annotated[str | None, "A literal example of the error."] = None,
    path: Annotated[list[str] | None, "A glob of the files that it applies to."] = None,
    tag: Annotated[list[str] | None, "A category."] = None,
    agent: Agent = "",
) -> Learned:
    """Change some of a lesson or note, which keeps its id and its track record.

    A new fix is measured anew. Editing a retired lesson brings it back.
    """
    wording = {"trigger": trigger, "fix": fix, "command": command, "error": error}
    changes = {k: v for k, v in (wording | {"paths": path, "tags": tag}).items() if v is not None}
    store, author = context.store, context.agent(agent)
    id = find(store, id).lesson.id  # first, so that a mistyped id creates no store
    with store.deciding():
        entry = find(store, id)
        if into := catalog.merged_into(store.index, id):
            raise AuroraError(f"{id} was merged into {into}: edit that, or undo the merge")
        protect_guard(context, entry)
        if entry.lesson.source.startswith(NOTES):
            raise AuroraError(f"{id} mirrors the {entry.lesson.source}: edit that file")
        fields = authoring.checked(entry.lesson.portable | changes | {"author": author})
        _check_guard(Lesson(fields))
        fields |= {"merges": entry.lesson.merges} if entry.lesson.merges else {}
        # Bringing a lesson back, or tagging it, is no word on its fix.
        is_approved = "fix" in changes or entry.lesson.is_own_word or not entry.lesson.risk
        is_reworded = Lesson(fields).digest != entry.lesson.digest
        fields["writer"] = writer(context) if is_approved and is_reworded else entry.lesson.writer
        if entry.lesson.held and not is_approved:
            fields["effect_seen"] = entry.lesson.fields.get("effect_seen") or IN_DOUBT
        store.commit(authoring.version(store, fields, entry))
    _warn_if_held(context, id)
    return Learned(id, True, [])


def protect_guard(context: Context, entry: catalog.Entry | None) -> None:
    """The agent that a person's guard stops may not be the one to take it away."""
    if entry and entry.active and entry.lesson.is_binding:
        context.require_person("change or lift a guard that a person set")


def _warn_if_held(context: Context, id: str) -> None:
    entry = catalog.get(context.store.index, id)
    if entry and entry.lesson.held:
        context.warn(f"no agent gets {id} until a person accepts it, as {entry.lesson.held}")


def _check_guard(lesson: Lesson) -> None:
    if lesson.guard and not (lesson.fix and Cues.of(lesson).commands):
        raise UsageError(
            "a guard needs the command to stop and its fix: give --command and --recommend"
        )


@dataclass
class Voted(Result):
    id: str
    useful: int
    noise: int

    def text(self) -> str:
        return f"{self.id}: {self.useful} useful, {self.noise} noise."


def recall_feedback(
    context: Context,
    id: LessonId,
    *,
    useful: Annotated[bool, "It helped: rank it higher."] = False,
    noise: Annotated[bool, "It was beside the point: rank it lower."] = False,
    agent: Agent = "",
) -> Voted:
    """Vote on a lesson that was shown."""
    if useful == noise:
        raise UsageError("give exactly one of --useful and --noise")
    store = context.store
    lesson = find(store, id).lesson
    vote = {"lesson": lesson.id, "useful": useful, "agent": context.agent(agent)}
    store.commit(store.event("vote", vote))
    return Voted(lesson.id, lesson.record.useful + useful, lesson.record.noise + noise)


@dataclass
class Retired(Result):
    id: str
    retired: bool = True

    def text(self) -> str:
        return f"Retired {self.id}. It stays on record, and learning it again brings it back."


def retire(
    context: Context,
    id: LessonId,
    *,
    reason: Annotated[str, "Why it no longer holds."] = "",
    agent: Agent = "",
) -> Retired:
    """Stop showing a lesson or note."""
    store = context.store
    entry = find(store, id)
    if into := catalog.merged_into(store.index, entry.lesson.id):
        raise AuroraError(
            f"{entry.lesson.id} was merged into {into}: retire that, or undo the merge"
        )
    protect_guard(context, entry)
    if entry.active:
        data = {"id": entry.lesson.id, "reason": admit(reason, 1000), "agent": context.agent(agent)}
        store.commit(store.event("retire", data, supersedes=[entry.event]))
    return Retired(entry.lesson.id)
