"""`aurora who`: list the agents that are here, with their tasks, locks and unread mail."""

from __future__ import annotations

from dataclasses import dataclass

from akashic_aurora.coordination import locks, mailbox, presence, tasks
from akashic_aurora.util import clock
from akashic_aurora.util.text import count, table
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
            holds = [*each.tasks, *([count(len(each.locks), "lock")] if each.locks else [])]
            if each.unread:
                holds.append(f"{each.unread:,} unread")
            rows.append([each.name, each.state, f"seen {each.seen}", ", ".join(holds)])
        return f"{table(rows) or 'No agent is here.'}\nYou are {self.you}."


def who(context: Context, *, agent: Agent = "") -> Who:
    """List the agents that are here, with their tasks, locks and unread mail."""
    index = context.store.index
    held, claimed = locks.held(index), tasks.listed(index, "claimed")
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
        if each.is_session:
            agents[name].sessions.append(each.session)
    return Who(context.caller(agent).agent, [*agents.values()])
