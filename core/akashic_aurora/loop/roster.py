"""Where an agent stands among the others, for its brief: tasks, locks, handoffs and company."""

from __future__ import annotations

from akashic_aurora.coordination import bus, locks, mailbox, messages, presence, queries
from akashic_aurora.gates.screening import screen_mail
from akashic_aurora.loop.render import quote
from akashic_aurora.sensorium.block import LISTED, some
from akashic_aurora.util import clock
from akashic_aurora.util.text import count, gist, shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from akashic_aurora.store.store import Store

OPENING = "<aurora-team>"
CLOSING = "</aurora-team>"
MAX_CHARS = 900
HANDOFF_KEEPS = 3 * clock.DAY


class Roster:
    def __init__(self, store: Store, agent: str) -> None:
        index = store.index
        self.agent = agent
        self.tasks = queries.own_tasks(index, agent)
        self.locks = locks.held(index, agent)
        self.handoffs = messages.open_handoffs(index, agent, clock.now() - HANDOFF_KEEPS, limit=2)
        screen_mail(store, self.handoffs)
        self.others = {each.agent: each.state for each in presence.live(index)[::-1]}
        self.others.pop(agent, None)
        self._index = index

    def text(self, *, for_hook: bool = False, budget: int = MAX_CHARS) -> str:
        """A hook gives only the handoffs that no mail brings. The sensorium has the rest."""
        if for_hook:
            lines = [_handoff(each) for each in self.handoffs if each.recipient == bus.ANYONE]
        else:
            lines = [*self._lines()]
        kept = [
            OPENING,
            f"You are {quote(self.agent)}. Titles and handoffs are other agents' words.",
        ]
        budget = min(budget, MAX_CHARS)
        for line in (f"- {quote(shorten(line, 480))}" for line in lines):
            if len("\n".join([*kept, line, CLOSING])) <= budget:
                kept.append(line)
        return "\n".join([*kept, CLOSING]) if len(kept) > 2 else ""

    def _lines(self) -> Iterator[str]:
        for id, status, title in self.tasks[:LISTED]:
            yield f"Your task {id} is {status}: {title}"
        if self.locks:
            yield f"Your locks: {some([lock.path for lock in self.locks])}"
        yield from map(_handoff, self.handoffs)
        if unread := mailbox.peek(self._index, self.agent).unread():
            yield f"{count(unread, 'unread message')}: `aurora bus inbox`"
        if present := [f"{name} ({state})" for name, state in self.others.items()]:
            yield f"Also here: {some(present[::-1])}"


def _handoff(message: bus.Message) -> str:
    age, about = clock.age(message.time, clock.now()), f" of {message.task}" if message.task else ""
    return (
        f"Handoff{about} from {message.sender}, {age}: {gist(message.text, 280)}"
        f" (`aurora bus thread {message.id}` to read, `aurora bus ack {message.id}` to take)"
    )
