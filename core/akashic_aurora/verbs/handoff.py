"""`aurora handoff`: leave your work for another agent, in whose brief it appears."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.coordination import bus, identity, tasks
from akashic_aurora.coordination.transitions import Change
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Agent, Context, Result


@dataclass
class HandedOff(Result):
    id: str
    to: str
    task: str

    def text(self) -> str:
        return f"Left {self.id} for {self.to or 'whoever starts next'}."


def handoff(
    context: Context,
    text: Annotated[str, "Where the work stands, and what comes next."],
    *,
    to: Annotated[str, "The agent to take over. Default: whoever starts next."] = "",
    task: Annotated[str, "A task of yours, which passes to that agent or opens again."] = "",
    agent: Agent = "",
) -> HandedOff:
    """Leave your work for another agent, in whose brief it appears.

    It stays there for three days, or until it is acknowledged or its task is closed.
    """
    text = arguments.text(text, "the handoff", bus.MAX_TEXT, required=True)
    caller, store, to = context.acting(agent), context.store, identity.tidy(to)
    to = bus.ANYONE if to in (identity.EVERYONE, "*") else to
    with store.deciding(binding=bool(task)):
        events = []
        if task:
            change = Change(store, caller, tasks.find(store.index, task))
            if to:
                change.move("hand over", text, owner=to)
            else:
                change.move("release", text)
            task, events = change.task.id, change.events
        letter = bus.letter(store, caller.agent, to, text, kind="handoff", task=task)
        store.commit(*events, letter)
    return HandedOff(letter.id, to, task)
