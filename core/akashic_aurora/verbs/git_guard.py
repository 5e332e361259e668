"""`aurora git-guard`: exit 1 if another agent has locked any staged file."""

from __future__ import annotations

from dataclasses import dataclass

from akashic_aurora.loop.git_guard import objections
from akashic_aurora.verbs.base.context import Agent, Context, Result


@dataclass
class Guarded(Result):
    objections: list[str]
    enforced: bool

    def text(self) -> str:
        return "\n".join(self.objections)

    def failure(self) -> str:
        stop = self.objections and self.enforced
        return (
            "another agent has locked staged files: unstage them, or ask for them" if stop else ""
        )


def git_guard(context: Context, *, agent: Agent = "") -> Guarded:
    """Exit 1 if another agent has locked any staged file.

    `init` wires this into git's pre-commit hook, unless that hook is shared with others.
    """
    found = objections(context.store, context.caller(agent))
    return Guarded(found, context.settings.enforce_locks)
