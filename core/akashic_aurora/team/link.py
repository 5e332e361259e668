"""A store's link to its team, as verbs and the syncer use it."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from itertools import islice

from akashic_aurora.coordination.identity import Glance
from akashic_aurora.store.store import Store
from akashic_aurora.team import conflicts, syncer_start
from akashic_aurora.team.comparison import local_batches
from akashic_aurora.team.hybrid import HybridLedger
from akashic_aurora.team.membership import Membership
from akashic_aurora.team.policy import Policy
from akashic_aurora.team.progress import Progress
from akashic_aurora.team.replica import Exchange, Replica
from akashic_aurora.team.server import Server
from akashic_aurora.team.stream import RedisLedger
from akashic_aurora.util import clock
from akashic_aurora.util.errors import AuroraError, StalePositionError
from akashic_aurora.util.file_locks import HOOK, VERB, Patience


class Link:
    """Making one puts the team's backend in the store."""

    def __init__(self, store: Store, membership: Membership, password: str = "") -> None:
        self.store = store
        self.membership = membership
        self.remote = RedisLedger(Server(membership, password), membership.project)
        self._replica = Replica(store, self.remote, Policy(membership))
        store.backend = HybridLedger(self._replica, write_through=membership.backend == "redis")

    def sync(self, patience: Patience = VERB, *, sip: bool = False) -> Exchange:
        """Push and pull once, and make the decisions that this leads to."""
        done = self._replica.exchange(patience, sip=sip)
        if done.pushed or done.pulled or done.compared:
            self.store.index.catch_up()
        progress = Progress.of(self.store)
        if progress.active or progress.unchecked:
            due = self._replica.take_due()
            # An agent's next act asks again, and the last member to heal sees every clash.
            with suppress(AuroraError):
                if due.unchecked:
                    conflicts.resolve(self.store)
                self._renew(due.active)
        return done

    def refresh(self, warn: Callable[[str], None]) -> None:
        """For a verb: sync unless the syncer is doing so, and carry on whatever comes of it."""
        progress, now = Progress.of(self.store), clock.now()
        if progress.is_fresh() and syncer_start.is_running(self.store):
            return syncer_start.keep_syncing(self.store)
        # A refusal is quick, but a server that hangs is not worth every verb's wait.
        error = progress.error if progress.timed_out and now < progress.retry_at else ""
        try:
            if not error:
                self.sync(HOOK)
        except (AuroraError, OSError) as failure:
            error = str(failure)
        if error:
            warn(f"{error}; going on with what is here, which will be synced later")
            syncer_start.keep_syncing(self.store)
        return None

    def has_news(self) -> bool:
        """Whether the ledger may have changed since it was last pushed."""
        with suppress(StalePositionError, OSError):
            return self.store.ledger.backlog(Progress.of(self.store).pushed) > 0
        return True

    def unsent(self, most: int | None = None) -> int:
        """How many events wait to be pushed, counting no further than `most`."""
        with suppress(StalePositionError):
            return self._unsent(Progress.of(self.store).pushed, most)
        return self._unsent("", most)

    def close(self) -> None:
        self.remote.server.close()
        self.store.backend = self.store.ledger

    def _unsent(self, position: str, most: int | None) -> int:
        batches = local_batches(self.store, position, self.store.origin)
        outgoing = self._replica.policy.outgoing
        return sum(islice((1 for events, _ in batches for each in events if outgoing(each)), most))

    def _renew(self, agents: list[str]) -> None:
        """Only the server extends a lease, or a machine that is cut off would keep its own."""
        store = self.store
        store.index.catch_up()
        if due := [agent for agent in agents if Glance(store.index, agent, clock.now()).renewal]:
            with store.deciding(binding=True):
                store.commit(*(store.event("renew", {"agent": agent}) for agent in due))
