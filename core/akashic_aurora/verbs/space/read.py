"""The `aurora space read` verb."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from akashic_aurora.space import paths
from akashic_aurora.space.spaces import MAIN
from akashic_aurora.verbs.base.context import Agent, Context, Result
from akashic_aurora.verbs.space.requests import At, Name, Place, look, shown_value


@dataclass
class Value(Result):
    value: Any
    version: int

    def text(self) -> str:
        return shown_value(self.value)


def read(
    context: Context, path: Place, *, at: At = None, space: Name = MAIN, agent: Agent = ""
) -> Value:
    """Read a value from a space, where agents keep their own memory and scripts."""
    view = look(context, space, agent, at)
    return Value(view.read(paths.parse(path)), view.tree.version)
