"""`aurora unlock`: release your locks on these files."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.coordination import locks
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Agent, Context, Result
from akashic_aurora.verbs.base.locking import LockView, More, Target, Token, path_scope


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
    wanted = dict(path_scope(context, each) for each in (path, *(more or ())))
    caller, why = context.acting(agent), arguments.text(reason, "--reason", 500)
    if not context.store.exists():
        ended = []
    elif force:
        ended = [
            each for scope in wanted for each in locks.break_(context.store, caller, scope, why)
        ]
    else:
        ended = locks.release(context.store, caller, wanted, token)
    return Unlocked([*map(LockView.of, ended)], force)
