"""Events as `events` and `why` return them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from akashic_aurora.loop.render import quote
from akashic_aurora.store.events import Event, map_text
from akashic_aurora.util import clock
from akashic_aurora.util.text import one_line, shorten
from akashic_aurora.verbs.base.context import Context
from akashic_aurora.why.summaries import summary

# The longest text of an event in a tool's reply.
FIELD_CHARS = 1_000


@dataclass
class EventView:
    """`data` is as it is stored, but for what this reader may not see."""

    id: str
    kind: str
    time: str
    origin: str
    supersedes: list[str]
    summary: str
    data: dict[str, Any]

    @classmethod
    def of(cls, context: Context, event: Event) -> EventView:
        data = event.data
        if not context.for_person:
            data = map_text(data, lambda text: shorten(text, FIELD_CHARS))
        stamps = event.id, event.kind, clock.iso(event.wall), event.origin
        return cls(*stamps, [*(event.supersedes or ())], summary(event), data)

    def row(self) -> list[str]:
        who = self.data.get("agent") or str(self.data.get("session", ""))[:12]
        cells = self.time, self.id, self.kind, str(who), self.summary
        return [quote(one_line(cell)) for cell in cells]
