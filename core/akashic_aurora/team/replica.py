"""Replication between a store and its team's server: push what was written here, pull the rest."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace

from akashic_aurora.coordination.callers import person
from akashic_aurora.store.events import Event
from akashic_aurora.store.store import Store
from akashic_aurora.team.comparison import Comparison, local_batches
from akashic_aurora.team.policy import Policy
from akashic_aurora.team.progress import Healing, Progress
from akashic_aurora.team.server import OutageError
from akashic_aurora.team.stream import BATCH_BYTES, LostError, RedisLedger
from akashic_aurora.util import clock
from akashic_aurora.util.errors import AuroraError, BusyError, StalePositionError
from akashic_aurora.util.file_locks import VERB, Patience, locked

ATTEMPTS = 4
# A hook gives up on an index that is 512 KB behind, so the syncer indexes well before that.
SIP_BYTES = 192 << 10
NEW = "this store is new to the server"
LOSS = "the server had lost data"
FORGETTING = "something was forgotten"


@dataclass
class Exchange:
    pushed: int = 0
    pulled: int = 0
    behind: int = 0
    compared: bool = False
    healed: Healing | None = None


class _UnlevelError(Exception):
    """The two sides must be compared in full, for the reason given."""


class Replica:
    def __init__(self, store: Store, remote: RedisLedger, policy: Policy) -> None:
        self.store = store
        self.remote = remote
        self.policy = policy

    def exchange(self, patience: Patience = VERB, *, sip: bool = False) -> Exchange:
        """With `sip` it pulls one small batch, and may leave the store `behind`."""
        with self.at_rest(patience):
            progress, done = Progress.of(self.store), Exchange()
            try:
                self._level(progress, done, sip)
            except OutageError as outage:
                progress.fail(str(outage), outage.timed_out)
                with suppress(OSError):
                    progress.save(self.store)
                raise
            progress.succeed(is_level=not done.behind)
            progress.save(self.store)
        return done

    def publish(self, events: Sequence[Event], keep: Callable[[Sequence[Event]], None]) -> None:
        """Write to the server first. The events come back by a pull, even if this process dies.

        What does not come back at once goes to `keep`. No exchange may come between: one that
        healed a loss would tell the team that this store has supplied all that it was granted.
        """
        with self.at_rest():
            progress, own = Progress.of(self.store), {event.id: event for event in events}
            leaving = [*filter(None, map(self.policy.outgoing, own.values()))]
            self.remote.send(leaving, epoch=progress.pulled.epoch)
            try:
                with suppress(OutageError, StalePositionError, _UnlevelError):
                    self._pull(progress, Exchange(), own)
                if own:
                    keep([*own.values()])
                progress.save(self.store)
            except OSError as error:
                raise AuroraError(
                    f"the team's server has this, but it cannot be stored here ({error.strerror}):"
                    " put that right, and run `aurora sync`"
                ) from None

    def take_due(self) -> Progress:
        """The progress as it was, before its `active` and `unchecked` were cleared."""
        with self.at_rest():
            progress = Progress.of(self.store)
            replace(progress, active=[], unchecked=False).save(self.store)
        return progress

    def at_rest(self, patience: Patience = VERB) -> AbstractContextManager[object]:
        """Keeps every other exchange out."""
        return locked(self.store.file("replica.lock"), patience)

    def _level(self, progress: Progress, done: Exchange, sip: bool) -> None:
        reason = self._doubt(progress)
        for _ in range(ATTEMPTS):
            try:
                if reason:
                    self._heal(progress, done, reason)
                self._push(progress, done)
                return self._pull(progress, done, {}, sip=sip)
            except LostError:
                reason = LOSS
            except StalePositionError:
                reason = reason or "the ledger was rewritten"
            except _UnlevelError as unlevel:
                reason = str(unlevel)
            progress.policy = ""  # so that it is still due if this process is cut short
        raise BusyError("the store and the team's server kept changing: try again")

    def _doubt(self, progress: Progress) -> str:
        if not progress.origin:
            return NEW
        if progress.origin != self.store.origin:
            return "this store was copied or restored"
        return "a comparison was due" if progress.policy != self.policy.version else ""

    def _heal(self, progress: Progress, done: Exchange, reason: str) -> None:
        try:
            self.remote.fetch(progress.pulled, 0)
        except LostError:
            reason = LOSS
        except StalePositionError:
            pass
        comparison = Comparison(self.store, self.remote, self.policy)
        pushed, pulled = comparison.run()
        if progress.pulled.epoch not in ("", pulled.epoch):  # it was lost since that look
            reason = LOSS
        awaited = progress.members.copy() if reason == LOSS else {}
        awaited.pop(progress.origin, None)
        self.remote.enrol(pulled.epoch, self.store.origin, person(), awaited)
        progress.pushed, progress.pulled, progress.roster = pushed, pulled, -1
        progress.origin, progress.policy = self.store.origin, self.policy.version
        supplied = dict(comparison.from_store), dict(comparison.from_server)
        done.compared, progress.unchecked = True, progress.unchecked or reason == LOSS
        if reason == LOSS or (any(supplied) and reason != NEW):
            progress.healed = done.healed = Healing(reason, clock.iso(clock.now()), *supplied)
        done.pushed += comparison.from_store.total()
        done.pulled += comparison.from_server.total()

    def _push(self, progress: Progress, done: Exchange) -> None:
        origin = self.store.origin
        for written, position in local_batches(self.store, progress.pushed, origin):
            if leaving := [*filter(None, map(self.policy.outgoing, written))]:
                done.pushed += self.remote.send(leaving, holder=origin, epoch=progress.pulled.epoch)
            active = (str(each.data.get("agent")) for each in written if each.kind == "activity")
            progress.pushed, progress.active = position, [*{*progress.active, *active}]

    def _pull(
        self, progress: Progress, done: Exchange, own: dict[str, Event], *, sip: bool = False
    ) -> None:
        """Events that come back are taken out of `own`, and stored as they were, with no label."""
        budget = SIP_BYTES if sip else BATCH_BYTES
        for batch in self.remote.batches(progress.pulled, budget, holder=self.store.origin):
            if any(event.kind == "forget" and event.id not in own for event in batch.events):
                raise _UnlevelError(FORGETTING)
            arriving = (
                own.pop(e.id, None) or _dated(self.policy.incoming(e)) for e in batch.events
            )
            if events := [each for each in arriving if each]:
                self.store.ledger.append(events, durable=True)
            progress.pulled, done.behind = batch.cursor, batch.behind
            done.pulled += len(events)
            if sip:
                break
        if batch.roster != progress.roster:
            progress.members, progress.roster = self.remote.members(), batch.roster


def _dated(event: Event | None) -> Event | None:
    """A teammate's clock may be off either way. A slow one's logical time is nearer the truth."""
    if event:
        now = clock.now()
        event.wall = event.time if event.time <= now + clock.DRIFT else min(event.wall, now)
    return event
