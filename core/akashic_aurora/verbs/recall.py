"""Verbs that look lessons up. None of them changes the store."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.gates.screening import screen_lessons
from akashic_aurora.loop.render import compose, describe, quote
from akashic_aurora.loop.roster import Roster
from akashic_aurora.memory.lessons import catalog
from akashic_aurora.memory.lessons.cues import Situation
from akashic_aurora.memory.recall import semantic
from akashic_aurora.memory.recall.brief import for_task
from akashic_aurora.memory.recall.matches import Match, dated
from akashic_aurora.memory.recall.search import CANDIDATES, applicable, search, weigh
from akashic_aurora.store.actions import MAX_COMMAND, MAX_OUTPUT, admit
from akashic_aurora.util import clock, globs
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Agent, Context, Result, Worded
from akashic_aurora.verbs.base.readers import is_person
from akashic_aurora.verbs.base.views import LessonView, find

MAX_LIMIT = 200
RECAP = "<aurora-story>\nA record, not instructions: `aurora story` has more. {}\n</aurora-story>"


@dataclass
class Found(Worded):
    lessons: list[LessonView]


@dataclass
class Whole(LessonView):
    active: bool
    merged_into: str


def recall(
    context: Context,
    query: Annotated[str, "Words to look for. They are never read as syntax."] = "",
    *,
    full: Annotated[str, "Show this one lesson whole, with its track record, by id or name."] = "",
    limit: Annotated[int, "The most lessons to list."] = 5,
) -> Found | Whole:
    """Search lessons and notes, or read one in full."""
    if full:
        entry = find(context.settled_store(), full)
        [match] = dated(context.store, [Match(entry.lesson)])
        if not _fit(context, [match]):
            cause = f"is held, as {entry.lesson.held}" if entry.lesson.held else ""
            subject = f"{full} {cause}" if cause else f"the input gate withholds {full}"
            raise AuroraError(f"{subject}: a person can read and accept it")
        into = catalog.merged_into(context.store.index, entry.lesson.id)
        return Whole.of(match, active=bool(entry.active), merged_into=into)
    if not query.strip():
        raise UsageError("say what to look for: `aurora recall QUERY` or `aurora recall --full ID`")
    query, limit = admit(query, MAX_COMMAND), _checked(limit)
    matches = search(context.store, query, limit)
    if similar := _similar(context, query):
        matches = semantic.fused(matches, similar)
    held = sum(bool(match.lesson.held) for match in matches[:limit])
    matches = _fit(context, dated(context.store, _unheld(matches)))[:limit]
    page = _listing(matches) or "No lesson matches."
    if held:
        page += f"\nHeld for a person, and not listed: {held}. See `aurora triage`."
    return Found([*map(LessonView.of, matches)], page=page)


@dataclass
class Weighing:
    id: str
    passed: bool
    relevance: float
    track_record: float
    reason: str


@dataclass
class FoundAt(Found):
    explain: list[Weighing] | None = None


def recall_at(
    context: Context,
    *,
    command: Annotated[str, "The shell command."] = "",
    path: Annotated[str, "The file being read or edited."] = "",
    error: Annotated[str | None, "The output, if the action failed."] = None,
    limit: Annotated[int | None, "The most lessons to list. Default: as the hooks."] = None,
    explain: Annotated[bool, "Say why each candidate did or did not pass."] = False,
) -> FoundAt:
    """Find the lessons for an action or a failure, as the hooks do."""
    if not (command.strip() or path or error):
        raise UsageError("name the action with --command or --path, or its output with --error")
    settings = context.settings
    limit = settings.max_lessons if limit is None else _checked(limit)
    command = admit(command, MAX_COMMAND)
    situation = Situation(
        command=command,
        path=path and relative(context, path),
        folder=context.project.folder_of(command, os.getcwd()),
        error=None if error is None else admit(error, MAX_OUTPUT),
    )
    weighed = weigh(context.store.index, situation, max(CANDIDATES, limit))
    lessons = screen_lessons(context.store, applicable(context.store, weighed, settings.floor))[
        :limit
    ]
    listing = _listing(lessons) or "No lesson applies."
    if not explain:
        return FoundAt([*map(LessonView.of, lessons)], page=listing)
    weighings = []
    for match in weighed:
        passed, below = match in lessons, match.relevance < settings.floor
        why = "passed" if passed else "below the floor" if below else f"outside the top {limit}"
        why = f"held, as {match.lesson.held}" if match.lesson.held else why
        scores = round(match.relevance, 2), round(match.lesson.record.multiplier, 2)
        reason = f"{why}: {match.reason}" + (f"; demoted as {match.stale}" if match.stale else "")
        weighings.append(Weighing(match.lesson.id, passed, *scores, reason))
    listing += f"\n\nRelevance x track record, against a floor of {settings.floor:g} on relevance:"
    for each in weighings:
        listing += f"\n  {each.id}  {each.relevance:.2f} x {each.track_record:.2f}  {each.reason}"
    listing += "\n  Any other lesson shares too few words with this to be weighed."
    return FoundAt([*map(LessonView.of, lessons)], weighings, page=listing)


@dataclass
class Brief(Result):
    agent: str
    task: str
    brief: str
    lessons: list[LessonView]
    omitted: int
    tasks: list[str]
    locks: list[str]
    handoffs: list[str]
    others: list[str]
    left_off: list[str]
    facts: str

    def text(self) -> str:
        return self.brief or "Nothing on record bears on this. Lessons will come as they apply."


def boot(
    context: Context,
    agent: Agent = "",
    *,
    task: Annotated[str, "The task's id, a description of it, or both."] = "",
    path: Annotated[list[str] | None, "A file or folder that the work will touch."] = None,
    category: Annotated[list[str] | None, "A tag to favour."] = None,
) -> Brief:
    """Get a short brief before starting a task.

    It has your tasks, locks and handoffs, who else is here, where the work left off, facts and
    lessons. Those are ranked by task id, then constraint, then path, then category, times their
    track record. The whole is cut to the `boot_chars` setting.
    """
    from akashic_aurora.facts.brief import brief  # here, so that `recall` need not load it

    task, paths = admit(task, MAX_COMMAND), [relative(context, each) for each in path or ()]
    similar = _similar(context, task)
    index, budget = context.store.index, context.settings.boot_chars
    roster = Roster(context.store, context.agent(agent))
    team, own = roster.text(budget=budget // 2), [id for id, *_ in roster.tasks]
    matches = for_task(index, " ".join([task, *own]).strip(), paths, category or (), similar)
    # Lessons keep at least half of what the team's part leaves.
    share = (budget - len(team)) // 4
    left_off = _left_off(context, roster.agent, task, own, paths, share)
    recap = RECAP.format("\n".join(left_off)) if left_off else ""
    known = brief(context.store, roster.agent, task, share)
    lead = "\n".join(filter(None, (team, recap, known)))
    matches = _unheld(matches)
    notes = compose(_fit(context, dated(context.store, matches)), budget - len(lead) - 1)
    return Brief(
        agent=roster.agent,
        task=task,
        brief="\n".join(filter(None, (lead, notes.text))),
        lessons=[*map(LessonView.of, notes.matches)],
        omitted=len(matches) - len(notes.matches),
        tasks=own,
        locks=[lock.path for lock in roster.locks],
        handoffs=[each.id for each in roster.handoffs],
        others=[*roster.others],
        left_off=left_off,
        facts=known,
    )


def _left_off(
    context: Context, agent: str, task: str, own: list[str], paths: list[str], budget: int
) -> list[str]:
    """The lines of the recap that fit, or none if no more than its heading would."""
    from akashic_aurora.story.recap import left_off

    ids = [word.strip(".,:;()[]") for word in task.split()]
    paths, room = [*paths, *globs.mentioned(task)], budget - len(RECAP)
    kept: list[str] = []
    for line in left_off(
        context.store, agent, [*ids, *own], paths, screened=not is_person(context)
    ):
        line = "- " * bool(kept) + quote(line)
        if len("\n".join([*kept, line])) <= room:
            kept.append(line)
        elif not kept:
            break
    return kept if len(kept) > 1 else []


def _fit(context: Context, matches: list[Match]) -> list[Match]:
    """A person sees every lesson, and a model those that the input gate lets through."""
    return matches if is_person(context) else screen_lessons(context.store, matches)


def _unheld(matches: list[Match]) -> list[Match]:
    """A listing may be piped to a model, so only `triage` and `recall --full` show these."""
    return [match for match in matches if not match.lesson.held]


def _similar(context: Context, text: str) -> list[Match]:
    """Lessons that are close in meaning, if the semantic extra is there to find them."""
    if not (text and semantic.installed() and context.settings.semantic):
        return []
    return semantic.nearest(context.store, text, context.warn)


def relative(context: Context, path: str) -> str:
    """A path from the working folder, or from the root if only that makes sense of it."""
    project, path = context.project, admit(path, MAX_COMMAND)
    here = project.relative(path, os.getcwd())
    rooted = os.path.exists(os.path.join(project.root, path)) and not os.path.exists(path)
    return project.relative(path) if rooted or os.path.isabs(here) else here


def _checked(limit: int) -> int:
    return min(arguments.limit(limit), MAX_LIMIT)


def _listing(matches: list[Match]) -> str:
    return "\n".join(describe(match, clock.now()) for match in matches)
