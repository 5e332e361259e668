"""The hybrid backend: a local ledger, with a team's server as the authority on decisions."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from akashic_aurora.store.events import Event
from akashic_aurora.team.progress import Progress
from akashic_aurora.team.replica import Replica
from akashic_aurora.team.server import OutageError
from akashic_aurora.team.stream import LostError
from akashic_aurora.util import clock
from akashic_aurora.util.file_locks import VERB, locked


class HybridLedger:
    """Meets the Backend contract. Reads are local, and so are writes, to be pushed later.

    A decision goes to the server first, and fails if that is down. With `write_through`, which is
    the `redis` backend, so does every write that the team shares.
    """

    def __init__(self, replica: Replica, *, write_through: bool = False) -> None:
        self._replica = replica
        self._local = replica.store.ledger
        self._write_through = write_through
        self._is_deciding = False

    def append(self, events: Sequence[Event], *, durable: bool = False) -> None:
        self._write(events, partial(self._local.append, durable=durable))

    def append_whole(self, events: Sequence[Event]) -> None:
        self._write(events, self._local.append_whole)

    def read(self, position: str, budget: int) -> tuple[list[Event], str]:
        return self._local.read(position, budget)

    def backlog(self, position: str) -> int:
        return self._local.backlog(position)

    def rewrite(self, change: Callable[[Event], Event | None]) -> int:
        """If the server is down, the tombstone that comes with a rewrite reaches it later."""
        with self._replica.at_rest():
            with suppress(OutageError):
                self._replica.remote.rewrite(change)
            return self._local.rewrite(change)

    @contextmanager
    def deciding(self) -> Iterator[None]:
        """A store's deciders queue here, or they would crowd out the one that has the turn.

        No hook takes that lock, so a slow server holds none up.
        """
        asked = clock.now()
        with locked(self._replica.store.file("turn.lock"), VERB), ExitStack() as turn:
            try:
                self._prepare(asked)
                self._level_on_turn(turn)
            except OutageError as outage:
                raise OutageError(
                    f"{outage}; tasks and locks need it, so nothing was changed"
                ) from None
            self._is_deciding = True
            try:
                yield
            finally:
                self._is_deciding = False

    def _prepare(self, asked: int) -> None:
        progress = Progress.of(self._replica.store)
        if progress.timed_out > asked:  # or each in the queue would wait for it again
            raise OutageError(progress.error)
        if not progress.is_fresh():
            self._replica.exchange()  # the bulk of it, while others can still decide

    def _level_on_turn(self, turn: ExitStack) -> None:
        turn.enter_context(self._replica.remote.deciding())
        # After a comparison, the turn may be from a server that knew too little.
        if self._replica.exchange().compared:
            turn.close()
            self._level_on_turn(turn)

    def _write(self, events: Sequence[Event], keep: Callable[[Sequence[Event]], None]) -> None:
        replica = self._replica
        is_first = self._is_deciding or self._write_through
        if not (is_first and any(map(replica.policy.outgoing, events))):
            return keep(events)
        if not self._is_deciding:
            replica.exchange()
        try:
            return replica.publish(events, keep)
        except LostError:
            raise OutageError("the team's server has just lost its data: try again") from None
        except OutageError as outage:
            raise OutageError(f"{outage}; it may have taken effect, so look first") from None
