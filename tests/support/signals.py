"""Signals to the loop, in the test's own process."""

from contextlib import closing

from akashic_aurora.loop.engine import respond
from akashic_aurora.loop.projections import PROJECTIONS
from akashic_aurora.loop.signals import Signal
from akashic_aurora.store.project import locate
from akashic_aurora.store.store import Store

STUCK = "has hit the same error 3 times running"


def tell(repo, send=lambda _: None, **parts):
    """One signal to the loop in this process, whose clock `later` moves."""
    signal = Signal("s1")
    vars(signal).update(parts, agent="ann")
    with closing(Store(locate(str(repo.root)), PROJECTIONS)) as store:
        store.create()
        return respond(store, signal, send).text
