"""The Redis backend: a project's ledger as one stream, with its decisions made by scripts."""

from __future__ import annotations

import os
import random
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from akashic_aurora.store.events import Event, decode, decode_lines
from akashic_aurora.team import scripts
from akashic_aurora.team.server import LONG_TIMEOUT_SECONDS, TIMEOUT_SECONDS, OutageError, Server
from akashic_aurora.util.errors import AuroraError, BusyError, StalePositionError

# A decider that dies holds the others up for this long.
TURN_SECONDS = 5
TURN_PATIENCE_SECONDS = 30
# As long as the longer of the default leases.
HEALING_SECONDS = 3600
BATCH_BYTES = 1 << 20
TYPICAL_BYTES = 300


class Cursor(NamedTuple):
    """After entry `number`, whose event is `last`. Any epoch will do for the start."""

    epoch: str = ""
    generation: int = 0
    number: int = 0
    last: str = ""


class Batch(NamedTuple):
    """`roster` changes when the members do, and `behind` counts the entries after `cursor`."""

    events: list[Event]
    cursor: Cursor
    roster: int
    behind: int


class LostError(StalePositionError):
    """The server no longer has what it had: it was flushed, trimmed or rolled back."""


class RedisLedger:
    """Meets the Backend contract. An event's id is stored once, however often it is sent.

    A project's keys share one hash tag, so that on a cluster they are on one node.
    """

    def __init__(self, server: Server, project: str) -> None:
        self.server = server
        self._keys = [f"aurora:{{{project}}}:{name}" for name in scripts.KEYS]
        self._turn = ""

    def append(self, events: Sequence[Event], *, durable: bool = False) -> None:
        self.send(events)

    def append_whole(self, events: Sequence[Event]) -> None:
        self.send(events)

    def read(self, position: str, budget: int) -> tuple[list[Event], str]:
        batch = self.fetch(cursor := _cursor(position), budget)
        moved = batch.cursor.number != cursor.number
        return batch.events, ":".join(map(str, batch.cursor)) if moved else position

    def backlog(self, position: str) -> int:
        return self.fetch(_cursor(position), 0).behind * TYPICAL_BYTES

    @contextmanager
    def deciding(self) -> Iterator[None]:
        owner, deadline = os.urandom(8).hex(), time.monotonic() + TURN_PATIENCE_SECONDS
        while (answer := self._run(scripts.TAKE_TURN, owner, TURN_SECONDS * 1000)) != 1:
            if answer:
                raise AuroraError(
                    "the team's server lost its data, and claims and locks wait up to an hour for"
                    f" {b', '.join(answer).decode()} to run `aurora sync`."
                    " A person can end the wait with `aurora sync --stop-waiting`"
                )
            if time.monotonic() > deadline:
                raise BusyError("the team's server is busy with other decisions: try again")
            time.sleep(random.uniform(0.002, 0.02))
        self._turn, is_answering = owner, True
        try:
            yield
        except OutageError:
            is_answering = False
            raise
        finally:
            self._turn = ""
            if is_answering:
                with suppress(OutageError):  # it lapses by itself
                    self._run(scripts.END_TURN, owner)

    def rewrite(self, change: Callable[[Event], Event | None]) -> int:
        while True:
            start, changes = self.fetch(Cursor(), 0).cursor, []
            for number, body in self._bodies():
                event = decode(body)
                result = event and change(event)
                if result is None or result is not event:
                    changes += [number, result.encode() if result else b""]
            if not changes or self._run(scripts.REWRITE, *start[:2], *changes, slow=True):
                return len(changes) // 2

    def send(self, events: Sequence[Event], *, holder: str = "", epoch: str = "") -> int:
        """Append all or none, and count the new ones. The store `holder` has them already."""
        bodies = [event.encode() for event in events]
        pairs = (each for pair in zip((e.id for e in events), bodies, strict=True) for each in pair)
        slow = sum(map(len, bodies)) > 2 * BATCH_BYTES
        added: int = self._run(scripts.APPEND, epoch, self._turn, holder, *pairs, slow=slow)
        if added < 0 and self._turn:
            raise BusyError(
                "the decision lost its turn on the team's server, and was not made: retry"
            )
        if added < 0:
            raise LostError
        return added

    def fetch(self, cursor: Cursor, budget: int = BATCH_BYTES, *, holder: str = "") -> Batch:
        """What follows a cursor, less what the store `holder` sent."""
        epoch, generation, roster, length, before, number, last, bodies = self._run(
            scripts.FETCH, cursor.number, budget, holder
        )
        after = Cursor(epoch.decode(), int(generation), number, last.decode())
        if cursor.epoch and (cursor.epoch, cursor.last) != (after.epoch, before.decode()):
            raise LostError
        if cursor.epoch and cursor.generation != after.generation:
            raise StalePositionError
        return Batch(decode_lines(bodies), after, int(roster), length - number)

    def batches(
        self, cursor: Cursor, budget: int = BATCH_BYTES, *, holder: str = ""
    ) -> Iterator[Batch]:
        """To the end. There is always at least one."""
        while True:
            yield (batch := self.fetch(cursor, budget, holder=holder))
            if not batch.behind:
                return
            cursor = batch.cursor

    def wait(self, cursor: Cursor, seconds: float) -> None:
        with self.server.client() as client:
            client.xread({self._keys[0]: f"{cursor.number}-0"}, 1, int(seconds * 1000))

    def enrol(self, epoch: str, store: str, name: str, awaited: Mapping[str, str]) -> None:
        pairs = (each for pair in awaited.items() for each in pair)
        if not self._run(scripts.ENROL, epoch, store, name, HEALING_SECONDS, *pairs):
            raise LostError

    def members(self) -> dict[str, str]:
        """Each member's name, by its store's origin."""
        flat = [each.decode().removeprefix("?") for each in self._run(scripts.MEMBERS)]
        return dict(zip(flat[::2], flat[1::2], strict=True))

    def leave(self, store: str) -> None:
        self._run(scripts.LEAVE, store)

    def stop_waiting(self) -> None:
        self._run(scripts.STOP_WAITING)

    def _bodies(self) -> Iterator[tuple[int, bytes]]:
        number = 0
        with self.server.client() as client:
            while entries := client.xrange(self._keys[0], f"{number + 1}-0", count=1000):
                for entry, fields in entries:
                    number = int(entry.partition(b"-")[0])
                    if body := fields[b"event"]:
                        yield number, body

    def _run(self, script: str, *arguments: object, slow: bool = False) -> Any:
        timeout = LONG_TIMEOUT_SECONDS if slow else TIMEOUT_SECONDS
        return self.server.run(script, self._keys, os.urandom(6).hex(), *arguments, timeout=timeout)


def _cursor(position: str) -> Cursor:
    if not position:
        return Cursor()
    epoch, generation, number, last = position.split(":", 3)
    return Cursor(epoch, int(generation), int(number), last)
