"""The outbox: what a commit queued for Bifrost. Each item has its id first, so it goes once."""

from __future__ import annotations

import json
from typing import Any

from akashic_aurora.coordination import bus
from akashic_aurora.store.events import Event
from akashic_aurora.store.store import Store


def event(store: Store, agent: str, item: dict[str, Any]) -> Event:
    if "message" in item:
        return store.event("ack", {"message": item["message"], "agent": agent}, id=item["id"])
    answers = bus.get(store.index, item["reply_to"])
    return bus.letter(
        store, agent, item["to"], item["text"], kind=item["kind"], answers=answers, id=item["id"]
    )


def recover(store: Store) -> None:
    """A commit and its mail are one write, but a full disk or a power cut can tear that."""
    query = "SELECT agent, item FROM space_outbox ORDER BY rowid"
    if store.index.path and store.index.rows(query):
        with store.deciding():
            owed = store.index.rows(query)
            store.commit(*(event(store, agent, json.loads(item)) for agent, item in owed))
