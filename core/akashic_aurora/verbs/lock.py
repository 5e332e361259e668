"""Verbs for advisory locks."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from typing import Annotated, Self

from akashic_aurora.coordination import bus, scopes
from akashic_aurora.coordination import locks as leases
from akashic_aurora.coordination.identity import Caller
from akashic_aurora.loop.git_guard import objections
from akashic_aurora.util import clock
from akashic_aurora.util.errors import UsageError
from akashic_aurora.util.text import one_line, table
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Agent, Context, Result

Target = Annotated[str, "A file, a folder or a glob."]
More = Annotated[list[str] | None, "Further paths."]
Token = Annotated[int, "Act only if this fencing token still holds it."]


@dataclass
class LockView:
    path: str
    agent: str
    subagent: str
    reason: str
    token: int
    taken: str
    expires: str

    @classmethod
    def of(cls, lock: leases.Lock) -> Self:
        times = clock.iso(lock.taken), clock.iso(lock.expires)
        return cls(lock.path, lock.agent, lock.subagent, lock.reason, lock.token, *times)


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
    wanted = dict(_scope(context, each) for each in (path, *(more or ())))
    why, lease = one_line(arguments.text(reason, "--reason", 500)), arguments.duration(ttl, "--ttl")
    caller = context.acting(agent)
    if agent and caller.session and (own := context.caller().agent) != caller.agent:
        context.warn(f"this session is {own}, so its own edits will be stopped by {agent}'s lock")
    granted = [*map(LockView.of, leases.acquire(context.store, caller, wanted, why, lease, token))]
    return Locked(caller.agent, granted[0].token, granted[0].expires, granted)


@dataclass
class Unlocked(Result):
    released: list[LockView]
    broken: bool

    def text(self) -> str:
        paths = ", ".join(each.path for each in self.released)
        return (
            f"{'Broke' if self.broken else 'Released'} {paths}." if paths else "It was not locked."
        )


def unlock(
    context: Context,
    path: Target,
    more: More = None,
    *,
    token: Token = 0,
    force: Annotated[bool, "Break another's lock. Only a person may."] = False,
    reason: Annotated[str, "Why it is broken."] = "",
    agent: Agent = "",
) -> Unlocked:
    """Release your locks on these files.

    It exits 1 if another agent holds them. Breaking a lock is recorded, and its holder is told.
    """
    if force:
        context.require_person("break a lock")
    wanted = dict(_scope(context, each) for each in (path, *(more or ())))
    caller, why = context.acting(agent), arguments.text(reason, "--reason", 500)
    if not context.store.exists():
        ended = []
    elif force:
        ended = [each for scope in wanted for each in _break(context, caller, scope, why)]
    else:
        ended = leases.release(context.store, caller, wanted, token)
    return Unlocked([*map(LockView.of, ended)], force)


@dataclass
class Break:
    time: str
    path: str
    holder: str
    by: str
    reason: str


@dataclass
class Locks(Result):
    locks: list[LockView]
    broken: list[Break]

    def text(self) -> str:
        rows = [
            [e.path, e.agent + f"/{e.subagent}" * bool(e.subagent), f"until {e.expires}", e.reason]
            for e in self.locks
        ]
        lines = [table(rows) or "Nothing is locked."]
        lines += [f"{e.time} {e.by} broke {e.holder}'s {e.path}: {e.reason}" for e in self.broken]
        return "\n".join(lines)


def locks(
    context: Context, path: Annotated[str, "List only those that overlap this path or glob."] = ""
) -> Locks:
    """List who holds which files, and the locks that were broken in the last day."""
    index, scope = context.store.index, _scope(context, path)[0] if path else scopes.BELOW
    found = [LockView.of(each) for each in leases.held(index) if scopes.overlap(each.scope, scope)]
    broken = index.rows("SELECT * FROM breaks WHERE time > ?", clock.now() - clock.DAY)
    return Locks(found, [Break(clock.iso(time), *rest) for time, *rest in broken])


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


def _scope(context: Context, given: str) -> tuple[str, str]:
    """What a path covers, and its name. It starts at the working folder, as in a shell."""
    given = arguments.text(given, "the path", 1000, required=True)
    if re.search(r"\{[^{}]*,[^{}]*\}", given):
        raise UsageError("braces are not expanded here: give each path by itself")
    start = os.getcwd() if context.for_person else context.project.root
    scope = scopes.scope_of(context.project, os.path.join(start, os.path.expanduser(given)))
    return scope, scope if given.endswith(scopes.BELOW) else scope.removesuffix(f"/{scopes.BELOW}")


def _break(context: Context, caller: Caller, scope: str, reason: str) -> list[leases.Lock]:
    store, reason = context.store, reason or "no reason given"
    with store.deciding(binding=True):
        broken = [each for each in leases.held(store.index) if scopes.overlap(each.scope, scope)]
        for each in broken:
            notice = f"I broke your lock on {each.path}: {reason}"
            letter = bus.letter(store, caller.agent, each.agent, notice)
            store.commit(leases.ending(store, each, caller, broken_for=reason), letter)
    return broken
