"""The syncer: one process for each store in use, which replicates and then ends by itself."""

from __future__ import annotations

import sqlite3
import time
from contextlib import closing, suppress

from akashic_aurora.coordination import presence
from akashic_aurora.coordination.identity import ENDED
from akashic_aurora.store import faults
from akashic_aurora.store.store import Store
from akashic_aurora.team import membership, syncer_start
from akashic_aurora.team.link import Link
from akashic_aurora.team.progress import Progress
from akashic_aurora.team.server import OutageError
from akashic_aurora.util import clock
from akashic_aurora.util.errors import BusyError
from akashic_aurora.util.file_locks import Patience, locked
from akashic_aurora.util.process.spawn import installation, start_chore

# Long enough to outlast a hook's glance at the election.
CANDIDACY = Patience(0.3, 0.3)
POLL_SECONDS = 0.1
OUTAGE_POLL_SECONDS = 0.25
# An exchange costs as much as 50 events, so a busy team's are made less often.
BUSY_EVENTS, BUSY_SECONDS = 50, 0.2
IDLE_SECONDS = 60
# With events still unsent, it keeps trying for this long.
PERSISTENCE_SECONDS = 900
HEARTBEAT = 10 * clock.MINUTE


def run(store: Store) -> None:
    """Returns at once if the store has a syncer already."""
    with suppress(BusyError), locked(store.file(syncer_start.ELECTION), CANDIDACY):
        if joined := membership.of(store):
            store.index.keeps_journal = True
            with closing(Link(store, joined)) as link:
                _serve(link)


def _serve(link: Link) -> None:
    store, code, upkeep_at = link.store, installation(), 0
    while _is_wanted(link) and installation() == code:
        began, cycle = time.monotonic(), POLL_SECONDS / 2
        # An outage is noted in the progress. A full disk can be noted nowhere, and may pass.
        with suppress(OutageError, BusyError, OSError, sqlite3.OperationalError):
            if clock.now() < Progress.of(store).retry_at:
                time.sleep(OUTAGE_POLL_SECONDS)
            elif not (done := link.sync(sip=True)).behind:
                cycle = BUSY_SECONDS if done.pushed + done.pulled > BUSY_EVENTS else cycle
                if clock.now() > upkeep_at:
                    _keep_up(link, is_first=not upkeep_at)
                    upkeep_at = clock.now() + clock.MINUTE
                link.remote.wait(Progress.of(store).pulled, POLL_SECONDS)
        time.sleep(max(cycle - (time.monotonic() - began), 0))


def _is_wanted(link: Link) -> bool:
    store = link.store
    if not store.is_in_place() or membership.of(store) != link.membership:
        return False
    idle = syncer_start.idle_seconds(store)
    return idle < IDLE_SECONDS or (idle < PERSISTENCE_SECONDS and link.unsent(most=1) > 0)


def _keep_up(link: Link, *, is_first: bool) -> None:
    store = link.store
    if is_first and not link.membership.allow_unsafe and (wrong := link.remote.server.hazards()[0]):
        faults.record(store.path, f"the team's server is not safe: set {', '.join(wrong)}")
    store.index.catch_up()
    # Teammates cannot see a session's process or its calls, so they are told that it is alive.
    since, until = clock.now() - clock.DAY, clock.now() - HEARTBEAT
    for each in presence.last_stated_here(store.index, since, until):
        if each.has_died or (each.is_live and (each.pid or each.seen > until)):
            store.observe(presence.restated(store, each, ENDED if each.has_died else each.state))
    if store.ledger.unpacked():  # compressing here would hold replication up for a second
        start_chore("maintain", store.project.root)
