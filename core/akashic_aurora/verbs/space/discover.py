"""`aurora space discover`: list the names below a path of a space."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.space import paths
from akashic_aurora.space.spaces import MAIN
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Agent, Context, Result
from akashic_aurora.verbs.space.requests import At, Name, Place, look


@dataclass
class Children(Result):
    names: list[str]
    total: int
    version: int

    def text(self) -> str:
        more = self.total - len(self.names)
        lines = [*self.names, *([f"[{more:,} more: raise --limit.]"] if more else [])]
        return "\n".join(lines) or "There is nothing below it."


def discover(
    context: Context,
    path: Place = "/",
    *,
    limit: Annotated[int, "The most names to list."] = 1_000,
    at: At = None,
    space: Name = MAIN,
    agent: Agent = "",
) -> Children:
    """List the names below a path of a space."""
    view = look(context, space, agent, at)
    names = view.discover(paths.parse(path))
    return Children(names[: arguments.limit(limit)], len(names), view.tree.version)
