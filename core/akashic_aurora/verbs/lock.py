"""`aurora lock`: keep other agents from editing files while you work on them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.coordination import locks
from akashic_aurora.util.text import one_line
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Agent, Context, Result
from akashic_aurora.verbs.base.locking import LockView, More, Target, Token, path_scope


@dataclass
class Locked(Result):
    agent: str
    token: int
    expires: str
    locks: list[LockView]

    def text(self) -> str:
        paths = ", ".join(f"{each.path} (token {each.token})" for each in self.locks)
        return f"{self.agent} holds {paths} until {self.expires}, and longer while it is active."


def lock(
    context: Context,
    path: Target,
    more: More = None,
    *,
    reason: Annotated[str, "Why, for whoever runs into it."] = "",
    ttl: Annotated[str, "How long it lasts without activity."] = "30m",
    token: Token = 0,
    agent: Agent = "",
) -> Locked:
    """Keep other agents from editing files while you work on them.

    It takes all of the paths or none, and exits 1 if another agent holds any. `*` stays in one
    folder and `**` crosses folders. A lock covers the same path in every worktree, is renewed by
    its holder's activity, and ends with its session.
    """
    wanted = dict(path_scope(context, each) for each in (path, *(more or ())))
    why, lease = one_line(arguments.text(reason, "--reason", 500)), arguments.duration(ttl, "--ttl")
    caller = context.acting(agent)
    if agent and caller.session and (own := context.caller().agent) != caller.agent:
        context.warn(f"this session is {own}, so its own edits will be stopped by {agent}'s lock")
    granted = [*map(LockView.of, locks.acquire(context.store, caller, wanted, why, lease, token))]
    return Locked(caller.agent, granted[0].token, granted[0].expires, granted)
