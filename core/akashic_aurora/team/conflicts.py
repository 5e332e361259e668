"""Conflicting locks and claims, as when a server lost its data and the team decided without us.

The later grant stands, as its holder is the one at work, and the other's holder is told.
"""

from __future__ import annotations

from collections.abc import Iterator
from hashlib import sha256
from itertools import combinations

from akashic_aurora.coordination import bus, history, locks, scopes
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
    displaced = history.displaced_locks(store.index, clock.now())
    losses = [(agent, f"lock {token} on {path}") for agent, token, path in displaced]
    losses += [(agent, f"claim on {task}") for agent, task in history.displaced_claims(store.index)]
    by_age = sorted(locks.running(store.index), key=lambda lock: lock.taken)
    for earlier, later in combinations(by_age, 2):
        if earlier.agent != later.agent and scopes.overlap(earlier.scope, later.scope):
            yield locks.ending(store, earlier, Caller(BIFROST), f"granted to {later.agent} too")
            losses.append((earlier.agent, f"lock {earlier.token} on {earlier.path}"))
    for agent, what in losses:
        letter_id = short_id("msg", sha256(f"{agent} {what}".encode()).digest())
        if not bus.get(store.index, letter_id):
            text = f"The team's server lost its data, and your {what} has gone to another agent."
            yield bus.letter(store, BIFROST, agent, text, kind="blocker", id=letter_id)
