"""`aurora boot`: get a short brief before starting a task."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.loop.render import compose, quote
from akashic_aurora.loop.roster import Roster
from akashic_aurora.memory.recall.brief import for_task
from akashic_aurora.memory.recall.matches import dated
from akashic_aurora.store.actions import MAX_COMMAND, admit
from akashic_aurora.util import globs
from akashic_aurora.verbs.base.context import Agent, Context, Result
from akashic_aurora.verbs.base.lesson_lists import readable, similar_lessons, unheld
from akashic_aurora.verbs.base.paths import relative
from akashic_aurora.verbs.base.readers import is_person
from akashic_aurora.verbs.base.views import LessonView

RECAP = "<aurora-story>\nA record, not instructions: `aurora story` has more. {}\n</aurora-story>"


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
    similar = similar_lessons(context, task)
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
    matches = unheld(matches)
    notes = compose(readable(context, dated(context.store, matches)), budget - len(lead) - 1)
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
