"""`aurora verify`: read the whole ledger, and check the index against it."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from akashic_aurora.coordination import snapshots as coordination_rows
from akashic_aurora.memory.effect.report import all_tallies
from akashic_aurora.memory.lessons import snapshots as lesson_rows
from akashic_aurora.store.events import decode
from akashic_aurora.store.index import Index
from akashic_aurora.store.settings import stored_rows
from akashic_aurora.store.store import Store
from akashic_aurora.story.index import contents, opened
from akashic_aurora.util.text import count
from akashic_aurora.verbs.base.context import Context, Result

# Not the times that leases end by: a clock that was ahead is put right as each index finds it.


@dataclass
class Verified(Result):
    ok: bool
    events: int
    torn: list[str]
    damaged: list[str]
    index_agrees: bool

    def text(self) -> str:
        lines = [f"The ledger holds {count(self.events, 'event')}."]
        lines += [f"{place}: an unfinished write, which is skipped" for place in self.torn]
        lines += [f"{place}: damaged" for place in self.damaged]
        lines.append(f"The index {'agrees' if self.index_agrees else 'does not agree'} with it.")
        return "\n".join(lines)

    def failure(self) -> str:
        if self.damaged:
            return f"{self.damaged[0]} in the ledger is damaged: restore that line, or delete it"
        return "" if self.ok else "the index differs from the ledger: run `aurora rebuild`"


def verify(context: Context) -> Verified:
    """Read the whole ledger, and check the index against it."""
    store = context.store
    events, torn, damaged = 0, [], []
    for place, line in store.ledger.audit():
        if decode(line):
            events += 1
        elif line.startswith(b'{"v":'[: len(line)]):
            torn.append(place)
        else:
            damaged.append(place)
    with (
        closing(Store(context.project, store.index.projections, untouched=True)) as fresh,
        closing(opened(store)) as story,
        closing(opened(fresh)) as retold,
    ):
        agrees = _agree(store.index, fresh.index, _summary)
        agrees &= _agree(story, retold, contents)
    return Verified(agrees and not damaged, events, torn, damaged, agrees)


def _agree(kept: Index, fresh: Index, read: Callable[[Index], list[object]]) -> bool:
    if not kept.is_sound():
        kept.discard()
    # Hooks may append between the two readings, so one difference proves nothing.
    return any(read(fresh) == read(kept) for _ in range(5))


def _summary(index: Index) -> list[object]:
    index.catch_up()
    return [
        lesson_rows.exact(index),
        all_tallies(index),
        coordination_rows.exact(index),
        stored_rows(index),
    ]
