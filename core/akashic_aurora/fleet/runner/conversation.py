"""What a runner has heard, done and said: the `/thread` of its space, as its model is told it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from akashic_aurora.loop.render import quote
from akashic_aurora.space import thread
from akashic_aurora.store.events import Event
from akashic_aurora.store.store import Store
from akashic_aurora.util.text import shorten

CONVERSATION = thread.THREAD
MAX_CHARS = 12_000
ENTRY_CHARS = 2_000
NOTED_CHARS = 600

Kind = Literal["heard", "noted", "did", "said", "summary"]


@dataclass(frozen=True)
class ThreadEntry:
    """`text` is kept whole and unquoted, or `forget` would not know it for a copy."""

    kind: Kind
    subject: str
    speaker: str
    text: str
    time: int = 0

    def line(self) -> str:
        label = {
            "heard": f"{self.speaker} wrote in {self.subject}",
            "noted": f"{self.speaker} wrote in {self.subject}, which needed no answer",
            "did": f"For {self.subject}, you called",
            "said": f"On {self.subject}, you said",
            "summary": "Your summary of what came before",
        }[self.kind]
        room = NOTED_CHARS if self.kind in ("noted", "did") else ENTRY_CHARS
        return f"- {quote(label)}: {quote(shorten(self.text, room))}"


class Conversation:
    """All loading and saving. Nothing is cached, so what is forgotten is gone by the next cycle."""

    def __init__(self, store: Store, agent: str) -> None:
        self._store = store
        self._agent = agent

    def load(self) -> list[ThreadEntry]:
        return [ThreadEntry(**each) for each in thread.entries(self._store.index, self._agent)]

    def save(self, *entries: ThreadEntry, along_with: Sequence[Event] = ()) -> None:
        """In one write. A summary with a `time` takes the place of all entries up to then."""
        events = [
            self._store.event(
                "conversation",
                {
                    "kind": entry.kind,
                    "subject": entry.subject,
                    "speaker": entry.speaker,
                    "text": entry.text,
                    "time": entry.time,
                    "agent": self._agent,
                },
            )
            for entry in entries
        ]
        self._store.commit(*along_with, *events)


def latest(entries: Sequence[ThreadEntry], room: int) -> list[ThreadEntry]:
    """The newest entries that fit."""
    for at in reversed(range(len(entries))):
        if (room := room - len(entries[at].line())) < 0:
            return [*entries[at + 1 :]]
    return [*entries]


def transcript(entries: Sequence[ThreadEntry], room: int = MAX_CHARS) -> str:
    """The summary, and as many of the other entries as there is room for."""
    summary = [each for each in entries if each.kind == "summary"]
    rest = [each for each in entries if each.kind != "summary"]
    room -= sum(len(each.line()) for each in summary)
    return "\n".join(each.line() for each in (*summary, *latest(rest, room)))


def due_for_summary(entries: Sequence[ThreadEntry]) -> list[ThreadEntry]:
    """The older entries, once they no longer all fit."""
    if len(latest(entries, MAX_CHARS)) == len(entries):
        return []
    return [*entries[: len(entries) - len(latest(entries, MAX_CHARS // 3))]]
