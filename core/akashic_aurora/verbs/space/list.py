"""`aurora space list`: list the spaces, with their versions and parents."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

from akashic_aurora.space import spaces
from akashic_aurora.space.tree import SpaceTree
from akashic_aurora.util.text import count, table
from akashic_aurora.verbs.base.context import Context, Result


@dataclass
class SpaceView(Result):
    """`parent` is "" unless it is a fork."""

    space: str
    version: int
    nodes: int
    parent: str
    forked_at: int | None

    @classmethod
    def of(cls, tree: SpaceTree) -> Self:
        parent, forked_at = tree.layers[1] if tree.layers[1:] else ("", None)
        return cls(tree.space, tree.version, tree.nodes, parent, forked_at)

    def row(self) -> list[str]:
        origin = f"forked from {self.parent} at {self.forked_at}" if self.parent else ""
        return [self.space, f"version {self.version}", count(self.nodes, "node"), origin]

    def text(self) -> str:
        return table([self.row()])


@dataclass
class Spaces(Result):
    spaces: list[SpaceView]

    def text(self) -> str:
        rows = [each.row() for each in self.spaces]
        return table(rows) or "There is none yet: `aurora space write` starts one."


def list_(context: Context) -> Spaces:
    """List the spaces, with their versions and parents."""
    return Spaces([*map(SpaceView.of, spaces.every_tree(context.store))])
