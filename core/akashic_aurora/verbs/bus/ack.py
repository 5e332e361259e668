"""`aurora bus ack`: acknowledge messages, so that they are never delivered again."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.coordination import bus, seats
from akashic_aurora.verbs.base.context import Agent, Context, Result


@dataclass
class Acknowledged(Result):
    first: list[str]
    repeated: list[str]

    def text(self) -> str:
        lines = [f"Acknowledged {', '.join(self.first)}."] if self.first else []
        return "\n".join(lines + [f"Already acknowledged: {each}." for each in self.repeated])


def ack(
    context: Context, ids: Annotated[list[str], "The messages."], *, agent: Agent = ""
) -> Acknowledged:
    """Acknowledge messages, so that they are never delivered again.

    Each id is in `first` only once, whoever asks and however often it was delivered.
    """
    caller = context.acting(agent)
    if caller.session:  # an acknowledgement consumes, too
        seats.checked(context.store.index, caller)
    first = bus.acknowledge(context.store, caller.agent, ids)
    return Acknowledged(first, [each for each in dict.fromkeys(ids) if each not in first])
