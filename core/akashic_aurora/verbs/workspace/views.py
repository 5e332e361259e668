"""What several `workspace` verbs return."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

from akashic_aurora.util import clock
from akashic_aurora.util.text import count
from akashic_aurora.verbs.base.context import Result
from akashic_aurora.workspace import proposals


@dataclass
class Scaffolded(Result):
    created: list[str]
    kept: list[str]

    def text(self) -> str:
        kept = [f"Kept {count(len(self.kept), 'file')} as found."] if self.kept else []
        return "\n".join([*(f"Created {name}" for name in self.created), *kept])


@dataclass
class Waiting:
    """`new` would take the place of `old`, or go at the end of the file if nothing is old."""

    id: str
    path: str
    old: str
    new: str
    agent: str
    time: str

    @classmethod
    def of(cls, proposal: proposals.Proposal) -> Self:
        return cls(**vars(proposal) | {"time": clock.iso(proposal.time)})

    def text(self) -> str:
        sides = ("-", self.old), ("+", self.new)
        lines = (f"  {sign} {line}" for sign, text in sides for line in text.splitlines())
        return "\n".join([f"{self.id}: {self.agent} would change {self.path}", *lines])
