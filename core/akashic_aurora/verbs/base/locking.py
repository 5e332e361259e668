"""What `lock`, `unlock` and `locks` share: their paths, and how a lock is shown."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from typing import Annotated, Self

from akashic_aurora.coordination import locks, scopes
from akashic_aurora.util import clock
from akashic_aurora.util.errors import UsageError
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Context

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
    def of(cls, lock: locks.Lock) -> Self:
        times = clock.iso(lock.taken), clock.iso(lock.expires)
        return cls(lock.path, lock.agent, lock.subagent, lock.reason, lock.token, *times)


def path_scope(context: Context, given: str) -> tuple[str, str]:
    """What a path covers, and its name. It starts at the working folder, as in a shell."""
    given = arguments.text(given, "the path", 1000, required=True)
    if re.search(r"\{[^{}]*,[^{}]*\}", given):
        raise UsageError("braces are not expanded here: give each path by itself")
    start = os.getcwd() if context.for_person else context.project.root
    scope = scopes.scope_of(context.project, os.path.join(start, os.path.expanduser(given)))
    return scope, scope if given.endswith(scopes.BELOW) else scope.removesuffix(f"/{scopes.BELOW}")
