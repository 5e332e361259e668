"""An explanation as it is put together: its sentences, and the events that they rest on."""

from __future__ import annotations

from akashic_aurora.coordination import identity
from akashic_aurora.store.events import Event
from akashic_aurora.store.scan import pair
from akashic_aurora.util import clock
from akashic_aurora.why.reader import Place, Record
from akashic_aurora.why.summaries import summary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import kinds

# How each sentence begins that is not read straight from the record.
RECOMPUTED = "Recomputed, not recorded:"
FOLLOWING = 3


class Account:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.store = record.store
        self.index = record.store.index
        self.lines: list[str] = []
        self.events: dict[str, Event] = {}

    def say(self, *lines: str) -> None:
        """Add the lines that are not empty, and have not been said."""
        self.lines += [line for line in lines if line and line not in self.lines]

    def cite(self, event: Event) -> Event:
        """The event as the reader may see it. No sentence may quote any other form."""
        if event.id not in self.events:
            self.events[event.id] = self.record.visible(event)
        return self.events[event.id]

    def item(self, event: Event) -> str:
        return f"- {clock.iso(event.wall)} {event.kind} {event.id}: {summary(self.cite(event))}"

    def who(self, event: Event) -> str:
        data = self.cite(event).data
        agent = str(data.get("agent") or data.get("author") or "")
        if not (session := str(data.get("session") or "")):
            return agent
        name = agent or identity.of_session(self.index, session).agent
        subagent = f", subagent {data['subagent']}" if data.get("subagent") else ""
        return f"{name} (session {session}{subagent})"

    def scene(self, place: Place) -> list[kinds.Declared]:
        """What the same actor did around then, in order."""
        actor = _actor(place.event)
        if not actor[0]:
            return [place.event]
        near = self.record.around(place, pair("session", actor[0]))
        return [
            e for e in near if _actor(e) == actor or (e.kind, _actor(e)[0]) == ("end", actor[0])
        ]

    def tell_what_followed(self, event: Event, scene: list[kinds.Declared]) -> None:
        call = event.data.get("call") or None
        calls = (e for e in scene if e.kind == "outcome" and e.data.get("call") != call)
        later = [each for each in calls if each.time > event.time][:FOLLOWING]
        self.say("Its next calls:" if later else "No later call was found near it in the record.")
        self.say(*map(self.item, later))


def _actor(event: Event) -> tuple[str, str]:
    return event.data.get("session", ""), event.data.get("subagent", "")
