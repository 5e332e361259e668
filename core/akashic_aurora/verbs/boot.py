"""`aurora boot`: get a short brief before starting a task."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.store.actions import MAX_COMMAND, admit
from akashic_aurora.verbs.base.context import Agent, Context, Result
from akashic_aurora.verbs.base.lesson_lists import similar_lessons
from akashic_aurora.verbs.base.paths import relative
from akashic_aurora.verbs.base.readers import is_person
from akashic_aurora.verbs.base.views import LessonView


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
    from akashic_aurora.loop.brief import compose_brief  # `mcp` lists it without this

    task, paths = admit(task, MAX_COMMAND), [relative(context, each) for each in path or ()]
    briefing = compose_brief(
        context.store,
        context.agent(agent),
        task,
        paths=paths,
        categories=category or (),
        similar=similar_lessons(context, task),
        budget=context.settings.boot_chars,
        screened=not is_person(context),
    )
    roster = briefing.roster
    return Brief(
        agent=roster.agent,
        task=task,
        brief=briefing.text,
        lessons=[*map(LessonView.of, briefing.lessons)],
        omitted=briefing.omitted,
        tasks=[id for id, *_ in roster.tasks],
        locks=[lock.path for lock in roster.locks],
        handoffs=[each.id for each in roster.handoffs],
        others=[*roster.others],
        left_off=briefing.left_off,
        facts=briefing.facts,
    )
