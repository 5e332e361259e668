"""Verbs about who is here: agents, those who come next, and the person."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.coordination import bus, identity, locks, mailbox, pages, presence, tasks
from akashic_aurora.coordination.transitions import Change
from akashic_aurora.util import clock
from akashic_aurora.util.errors import UsageError
from akashic_aurora.util.text import count, table
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Agent, Context, Result


@dataclass
class Present:
    name: str
    state: str
    seen: str
    sessions: list[str]
    tasks: list[str]
    locks: list[str]
    unread: int


@dataclass
class Who(Result):
    you: str
    agents: list[Present]

    def text(self) -> str:
        rows = []
        for each in self.agents:
            holds = [*each.tasks, *[count(len(each.locks), "lock")] * bool(each.locks)]
            holds += [f"{each.unread:,} unread"] * bool(each.unread)
            rows.append([each.name, each.state, f"seen {each.seen}", ", ".join(holds)])
        return f"{table(rows) or 'No agent is here.'}\nYou are {self.you}."


def who(context: Context, *, agent: Agent = "") -> Who:
    """List the agents that are here, with their tasks, locks and unread mail."""
    index = context.store.index
    held, claimed = locks.held(index), tasks.select(index, "WHERE status = 'claimed'")
    agents: dict[str, Present] = {}
    for each in presence.live(index):
        name = each.agent
        if name not in agents:
            own = (
                [t.id for t in claimed if t.owner == name],
                [k.path for k in held if k.agent == name],
            )
            unread = mailbox.peek(index, name).unread()
            agents[name] = Present(name, each.state, clock.iso(each.seen), [], *own, unread)
        agents[name].sessions += [each.session] * each.is_session
    return Who(context.caller(agent).agent, [*agents.values()])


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


@dataclass
class Paged(Result):
    id: str
    cleared: int

    def text(self) -> str:
        shown = "The person will see this at the next hook, and in `aurora status`."
        return shown if self.id else f"Cleared {count(self.cleared, 'page')}."


def page(
    context: Context,
    text: Annotated[str, "What the person should know or decide."] = "",
    *,
    clear: Annotated[bool, "Mark all pages as dealt with. Only a person may."] = False,
    agent: Agent = "",
) -> Paged:
    """Put a notice in front of the person, through the next hook and `status`."""
    store = context.store
    if clear and text:
        raise UsageError("give a text or --clear, but not both")
    if not clear:
        text = arguments.text(text, "the page", pages.MAX_TEXT, required=True)
        store.commit(
            event := store.event("page", {"agent": context.acting(agent).agent, "text": text})
        )
        return Paged(event.id, 0)
    context.require_person("clear pages")
    if waiting := [*pages.waiting(store.index)]:
        store.commit(pages.marking(store, waiting, "cleared"))
    return Paged("", len(waiting))
