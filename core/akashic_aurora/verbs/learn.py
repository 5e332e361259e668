"""`aurora learn`: record a lesson for the next agent that meets the same thing."""

from __future__ import annotations

from typing import Annotated, Literal

from akashic_aurora.store.actions import admit
from akashic_aurora.util.errors import UsageError
from akashic_aurora.util.text import gist
from akashic_aurora.verbs.base.context import Agent, Context
from akashic_aurora.verbs.base.lesson_writing import Learned, store_lesson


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
    return store_lesson(context, fields | {"author": context.agent(agent), "source": "learn"})
