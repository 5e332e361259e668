"""Grants that clash, as they can if a server lost its data and the team decided without a member.

The later grant stands, as its holder is the one at work, and the other's holder is told.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from hashlib import sha256
from itertools import combinations

from akashic_aurora.coordination import bus, locks, scopes
from akashic_aurora.coordination.identity import BIFROST, Caller
from akashic_aurora.store.events import Event
from akashic_aurora.store.store import Store
from akashic_aurora.util import clock
from akashic_aurora.util.ids import short_id


def resolve(store: Store) -> None:
    if any(_remedies(store)):
        with store.deciding(binding=True):
            store.commit(*_remedies(store))


def _remedies(store: Store) -> Iterator[Event]:
    losses = [*_displaced_locks(store), *_displaced_claims(store)]
    by_age = sorted(locks.select(store.index), key=lambda lock: lock.taken)
    for earlier, later in combinations(by_age, 2):
        if earlier.agent != later.agent and scopes.overlap(earlier.scope, later.scope):
            yield locks.ending(store, earlier, Caller(BIFROST), f"granted to {later.agent} too")
            losses.append((earlier.agent, f"lock {earlier.token} on {earlier.path}"))
    for agent, what in losses:
        letter_id = short_id("msg", sha256(f"{agent} {what}".encode()).digest())
        if not bus.select(store.index, "WHERE id = ?", letter_id):
            text = f"The team's server lost its data, and your {what} has gone to another agent."
            yield bus.letter(store, BIFROST, agent, text, kind="blocker", id=letter_id)


def _displaced_locks(store: Store) -> Iterator[tuple[str, str]]:
    """Those whose token was given out a second time."""
    query = """SELECT data FROM rulings JOIN locks ON token = json_extract(data, '$.token')
               WHERE kind = 'lock' AND time + json_extract(data, '$.ttl') > ?
                 AND json_extract(data, '$.agent') != agent"""
    for (data,) in store.index.rows(query, clock.now()):
        grant = json.loads(data)
        yield grant["agent"], f"lock {grant['token']} on {grant['path']}"


def _displaced_claims(store: Store) -> list[tuple[str, str]]:
    """A claim that follows another's with nothing between them, and with no word of a lapse."""
    return store.index.rows(
        """SELECT before, 'claim on ' || task FROM (
               SELECT *, lag(agent) OVER moves AS before, lag(action) OVER moves AS previous
               FROM history WHERE action NOT IN ('note', 'edit', 'offer')
                 AND task IN (SELECT id FROM tasks WHERE status = 'claimed')
               WINDOW moves AS (PARTITION BY task ORDER BY time))
           WHERE action = 'claim' AND previous = 'claim' AND text = '' AND before != agent"""
    )
