"""Stopping a write to a path that another agent has locked."""

from __future__ import annotations

import os

from akashic_aurora.coordination.identity import FIRST_FAMILY
from akashic_aurora.loop import denials
from akashic_aurora.loop.presence import caller_of
from akashic_aurora.loop.render import quote
from akashic_aurora.loop.signals import Reply
from akashic_aurora.shell.time_limit import check_time
from akashic_aurora.store.actions import EDIT
from akashic_aurora.store.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.coordination.identity import Caller
    from akashic_aurora.coordination.locks import Lock
    from akashic_aurora.loop.signals import Signal
    from akashic_aurora.store import payloads
    from akashic_aurora.store.actions import Action
    from akashic_aurora.store.project import Project
    from akashic_aurora.store.store import Store


def check(store: Store, signal: Signal) -> Reply:
    if not (changes := writes(store.project, signal)):
        return Reply()
    from akashic_aurora.coordination import locks, scopes  # most calls write nothing

    caller, elsewhere = _writer(store, signal), locks.held_elsewhere(store)
    for action, path, folder in changes:
        check_time()
        name = scopes.canonical(store.project, path)
        for lock in locks.in_the_way(store, caller, name, elsewhere, folder=folder):
            facts = quote(f"{lock.describe()}. You are {caller.agent}")
            advice = quote(locks.how_to_ask(lock, caller))
            stopped = Settings(store, personal=True).enforce_locks
            note = record(store, caller, lock, name, action, stopped=stopped)
            if not stopped:
                return Reply(
                    f"Aurora: you wrote to {quote(name)}, but {facts}. Next time, {advice}.{note}"
                )
            stop = f"Aurora stopped this write to {quote(name)}: {facts}."
            return Reply(f"{stop} Work on something else, or {advice}.{note}", denies=True)
    return Reply()


def record(
    store: Store, caller: Caller, lock: Lock, path: str, write: Action | None, *, stopped: bool
) -> str:
    """Log a write, or else a commit, that met a lock. Returns the words that name the entry."""
    denial: payloads.Denial = {
        "agent": caller.agent,
        "session": caller.session,
        "subagent": caller.subagent,
        "call": write.call if write else "",
        "command": write.command if write else "",
        "act": "write" if write else "commit",
        "path": path,
        "stopped": stopped,
        "holder": lock.agent,
        "holder_subagent": lock.subagent,
        "scope": lock.path,
        "token": lock.token,
        "reason": lock.reason,
        "taken": lock.taken,
        "expires": lock.expires,
    }
    if lock.home:
        denial["home"] = lock.home
    return denials.log(store, denial)


def writes(project: Project, signal: Signal) -> list[tuple[Action, str, bool]]:
    return [(one, *each) for one in signal.actions for each in _written(one, project, signal.cwd)]


def _writer(store: Store, signal: Signal) -> Caller:
    """A /clear that could not be recorded still leaves the agent, in its process, its own locks."""
    caller = caller_of(store, signal)
    if signal.pid and not (caller.state or signal.agent) and signal.family in ("", FIRST_FAMILY):
        from akashic_aurora.coordination import presence

        if (before := presence.predecessor(store.index, signal.pid)) and before.pid:
            caller.agent = before.agent
    return caller


def _written(action: Action, project: Project, cwd: str) -> list[tuple[str, bool]]:
    """Each path that an action writes, and whether all that is inside it goes too."""
    if action.command:
        from akashic_aurora.shell.writes import written

        return [*dict.fromkeys(written(action.typed, cwd or project.root))]
    edits = action.tool == EDIT and action.path
    return [(os.path.join(project.root, action.path), False)] if edits else []
