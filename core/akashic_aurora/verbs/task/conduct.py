"""The `aurora task conduct` verb."""

from __future__ import annotations

from dataclasses import dataclass

from akashic_aurora.coordination import conductor
from akashic_aurora.verbs.base.context import Agent, Context, Result


@dataclass
class Conducted(conductor.Round, Result):
    def text(self) -> str:
        lines = [f"Returned {each.task}: {each.agent}'s lease lapsed." for each in self.returned]
        lines += [f"Offered {each.task} to {each.agent}." for each in self.offered]
        lines += [f"{each.id} {each.reason}" for each in self.blockers]
        return "\n".join(lines) or "Nothing has lapsed or is stuck, and no idle agent lacks work."


def conduct(context: Context, *, agent: Agent = "") -> Conducted:
    """Return lapsed work, offer ready tasks to idle agents, and report blockers.

    It makes one pass. An offer is a message, and stands for 15 minutes.
    """
    if not context.store.exists():
        return Conducted()
    return Conducted(**vars(conductor.conduct(context.store, context.caller(agent))))
