"""`aurora locks`: list who holds which files, and the locks that were broken in the last day."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.coordination import scopes
from akashic_aurora.coordination.history import broken_locks
from akashic_aurora.coordination.locks import held
from akashic_aurora.util import clock
from akashic_aurora.util.text import table
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.verbs.base.locking import LockView, path_scope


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
            [
                e.path,
                e.agent + (f"/{e.subagent}" if e.subagent else ""),
                f"until {e.expires}",
                e.reason,
            ]
            for e in self.locks
        ]
        lines = [table(rows) or "Nothing is locked."]
        lines += [f"{e.time} {e.by} broke {e.holder}'s {e.path}: {e.reason}" for e in self.broken]
        return "\n".join(lines)


def locks(
    context: Context, path: Annotated[str, "List only those that overlap this path or glob."] = ""
) -> Locks:
    """List who holds which files, and the locks that were broken in the last day."""
    index, scope = context.store.index, path_scope(context, path)[0] if path else scopes.BELOW
    found = [LockView.of(each) for each in held(index) if scopes.overlap(each.scope, scope)]
    broken = broken_locks(index, clock.now() - clock.DAY)
    return Locks(found, [Break(clock.iso(time), *rest) for time, *rest in broken])
