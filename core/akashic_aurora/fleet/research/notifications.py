"""Notifying the agent that asked a question, and the task that it is for, of the result."""

from __future__ import annotations

from contextlib import suppress

from akashic_aurora.coordination import bus, identity, transitions
from akashic_aurora.coordination.identity import BIFROST, EVERYONE, Caller
from akashic_aurora.fleet.research.desk import Desk
from akashic_aurora.fleet.research.tasks import Task
from akashic_aurora.store.store import Store
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.text import gist

_ENDINGS = {"accepted": "was accepted", "failed": "failed", "escalated": "waits for a person"}


def spread(store: Store, desk: Desk, task: Task) -> None:
    """It points to the file, and holds no word of a page or a draft."""
    text = f'Research on "{gist(task.question, 120)}" {_ENDINGS[task.status]}'
    text += f": see {desk.name(task.path)}"
    about = ""
    for id in task.listed("task")[:1]:
        # The file may come from a clone with other tasks, and a team's server may be down.
        with suppress(AuroraError):
            with transitions.changing(store, Caller(BIFROST), id) as change:
                change.record("note", text)
            about = change.task.id
    for asker in map(identity.tidy, task.listed("asked_by")[:1]):
        if asker != EVERYONE:
            with suppress(AuroraError), store.deciding():
                store.commit(bus.letter(store, BIFROST, asker, text, task=about))
