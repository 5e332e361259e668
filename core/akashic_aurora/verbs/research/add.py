"""The `aurora research add` verb."""

from __future__ import annotations

from typing import Annotated

from akashic_aurora.coordination import callers, tasks
from akashic_aurora.fleet.research.addresses import Target
from akashic_aurora.fleet.research.desk import Desk
from akashic_aurora.fleet.research.failures import FetchError
from akashic_aurora.fleet.research.tasks import DIVIDER, has_conflict_markers
from akashic_aurora.util.errors import UsageError
from akashic_aurora.util.text import gist, one_line
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Agent, Context
from akashic_aurora.verbs.research.views import TaskView


def add(
    context: Context,
    question: Annotated[str, "What to find out."],
    *,
    seed: Annotated[list[str] | None, "A page to read. Without one, a shift needs SearXNG."] = None,
    query: Annotated[list[str] | None, "What to search for. Default: the question."] = None,
    notes: Annotated[str, "What a good answer covers."] = "",
    task: Annotated[str, "A task whose history should say how it came out."] = "",
    agent: Agent = "",
) -> TaskView:
    """Queue a question for the next research shift, as a Markdown file in research/queue/.

    An agent that asks gets mail when the article is accepted or escalated, or the task fails.
    """
    question = one_line(arguments.text(question, "the question", 500, required=True))
    notes = arguments.text(notes, "--notes", 8_000)
    queries = [arguments.text(each, "--query", 200, required=True) for each in query or ()]
    if DIVIDER in question + notes:
        raise UsageError("the text holds the line that starts an article: leave that out")
    if has_conflict_markers(notes):
        raise UsageError("--notes holds a line like a conflict marker: indent it")
    desk, asker = Desk(context.project), context.agent(agent)
    fields = {
        "seeds": [*map(_seed, seed or ())],
        "queries": queries,
        "asked_by": "" if asker == callers.person() else asker,
        "task": task and tasks.find(context.store.index, task).id,
    }
    try:
        return TaskView.of(desk, desk.add(question, notes, **fields))
    except ValueError:
        raise UsageError("the question has no words: say what to find out") from None


def _seed(given: str) -> str:
    url = arguments.text(given, "--seed", 2_000)
    try:
        Target.of(given.strip())
    except FetchError as error:
        raise UsageError(f"--seed {gist(url, 80)}: {error}: give a page's address") from None
    if url != given.strip():
        raise UsageError(f"--seed {gist(url, 80)} holds a secret, and would be stored: remove it")
    return url
