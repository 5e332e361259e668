"""`aurora rebuild`: throw the index away and make it again from the ledger."""

from __future__ import annotations

from contextlib import closing
from dataclasses import dataclass

from akashic_aurora.memory.lessons import catalog
from akashic_aurora.story.index import opened
from akashic_aurora.util.text import count
from akashic_aurora.verbs.base.context import Context, Result


@dataclass
class Rebuilt(Result):
    lessons: int

    def text(self) -> str:
        return f"Rebuilt the index from the ledger: {count(self.lessons, 'lesson')}."


def rebuild(context: Context) -> Rebuilt:
    """Throw the index away and make it again from the ledger."""
    store = context.store
    store.index.discard()
    store.index.catch_up()
    with closing(opened(store)) as story:
        story.discard()
        story.catch_up()
    store.ledger.pack()
    return Rebuilt(catalog.sizes(store.index)[0])
