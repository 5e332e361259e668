"""`aurora space stat`: give the kind and size of what is at a path of a space."""

from __future__ import annotations

from dataclasses import dataclass

from akashic_aurora.space import paths
from akashic_aurora.space.spaces import MAIN
from akashic_aurora.verbs.base.context import Agent, Context, Result
from akashic_aurora.verbs.space.requests import At, Name, Place, look


@dataclass
class Stat(Result):
    """`size` counts a text's characters, and the entries of a map or an array."""

    kind: str
    size: int
    writable: bool
    version: int

    def text(self) -> str:
        access = "writable" if self.writable else "read-only"
        return f"{self.kind}, size {self.size:,}, {access}, at version {self.version}"


def stat(
    context: Context, path: Place, *, at: At = None, space: Name = MAIN, agent: Agent = ""
) -> Stat:
    """Give the kind and size of what is at a path of a space."""
    view = look(context, space, agent, at)
    return Stat(**view.stat(paths.parse(path)), version=view.tree.version)
