"""What a reader may see of an event. The raw record must not be a way round a gate or a seal."""

from __future__ import annotations

import re
from functools import cached_property
from typing import Any

from akashic_aurora.coordination.bus import BLIND, SEALED
from akashic_aurora.gates import audit, input_gate
from akashic_aurora.gates.charter import Charter
from akashic_aurora.gates.judgement import ACCEPT, INPUT, REJECT, Judgement
from akashic_aurora.gates.screening import Screened, screen_input
from akashic_aurora.memory.lessons import catalog
from akashic_aurora.memory.lessons.lesson import Lesson
from akashic_aurora.memory.lessons.risky_fixes import risk
from akashic_aurora.store.events import Event, map_text
from akashic_aurora.store.kind_policy import LABELS, PROSE, policy_of
from akashic_aurora.store.settings import Settings
from akashic_aurora.store.store import Store

# The command that sent a message holds its text too.
_SENDS_MAIL = re.compile(rf"bus\W+send|bus_send|reply[-_]to|\b{BLIND}-\w+\.\d")
# No finding of the input gate fits in less.
_SHORTEST = 6


class Discretion:
    def __init__(self, store: Store, *, for_person: bool) -> None:
        self.for_person = for_person
        self._store = store

    def visible(self, event: Event) -> Event:
        """The event, with a note in place of each text that this reader may not have."""
        data, kind = event.data, event.kind
        if kind == "message" and data.get("kind") == SEALED:
            data = data | {"body": "[Sealed: see `aurora blind-review show`.]"}
        if self.for_person:
            return event.with_data(data)
        note = f"[Withheld. A person can read it with `aurora why {event.id}`.]"
        hidden, judged = policy_of(kind).private, dict[str, Any]()
        if kind == "message":
            text = str(data.get("text", ""))
            judged["text"] = self._screened(text, f"message {event.id}").applied_to(text)
        elif policy_of(kind).lesson and (lesson := self._lesson(event)):
            if self.admits(lesson):
                judged = {name: data[name] for name in PROSE if name in data}
            else:
                hidden = (*PROSE, *LABELS)
        elif _SENDS_MAIL.search(str(data.get("command", ""))):
            hidden = ("command", "error")
        judged |= {name: note for name in hidden if data.get(name)}
        rest = {name: value for name, value in data.items() if name not in judged}
        checked = map_text(rest, lambda text: text if self.passes(text) else note)
        return event.with_data(data | checked | judged)

    def admits(self, lesson: Lesson) -> bool:
        if self.for_person:
            return True
        if not (lesson.accepted or lesson.is_own_word) and risk(lesson):
            return False
        if not lesson.needs_screening:
            return True
        return self._screened(lesson.text, f"lesson {lesson.id}").verdict == ACCEPT

    def passes(self, text: str) -> bool:
        """For text that no gate has judged, such as a command's output. Nothing is logged."""
        if self.for_person or len(text) < _SHORTEST or not (found := input_gate.findings(text)):
            return True
        judgement = Judgement(INPUT, found, Charter(self._store).commitments)
        return judgement.verdict == ACCEPT or not Settings(self._store).gate

    def _screened(self, text: str, source: str) -> Screened:
        """A model scorer may have rejected what the rules alone let through."""
        entry = self._rejected.get(source)
        if entry and not audit.permission(self._store.index, entry["digest"]):
            return Screened(REJECT, entry["reason"], entry["id"])
        return screen_input(self._store, text, source)

    @cached_property
    def _rejected(self) -> dict[str, dict[str, Any]]:
        entries = audit.rejected_messages(self._store.index)
        return {entry["source"]: entry for entry in entries}

    def _lesson(self, event: Event) -> Lesson | None:
        """An acceptance holds only for the wording that was accepted."""
        if "id" not in event.data:
            return None
        lesson = Lesson(event.data)
        entry = catalog.get(self._store.index, str(lesson.id))
        lesson.accepted = bool(
            entry and entry.lesson.accepted and entry.lesson.digest == lesson.digest
        )
        return lesson
