"""The `aurora space history` verb."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Any

from akashic_aurora.space.spaces import MAIN, Space
from akashic_aurora.util import clock
from akashic_aurora.util.text import gist, table
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.verbs.space.requests import Name


@dataclass
class CommitView:
    space: str
    version: int
    time: str
    agent: str
    action: str
    changed: list[str]
    messages: list[str]

    def row(self) -> list[str]:
        what = gist(" ".join([*self.changed, *self.messages]), 80)
        return [self.space, str(self.version), self.time, self.agent, self.action, what]


@dataclass
class History(Result):
    commits: list[CommitView]

    def text(self) -> str:
        return table([each.row() for each in self.commits]) or "Nothing has been committed."


def history(
    context: Context, *, limit: Annotated[int, "The most commits to list."] = 20, space: Name = MAIN
) -> History:
    """List a space's commits, the newest first, and those that it inherited."""
    commits = Space(context.store, space, context.caller()).history(arguments.limit(limit))
    shown: list[dict[str, Any]] = [vars(e) | {"time": clock.iso(e.time)} for e in commits]
    return History([CommitView(**each) for each in shown])
