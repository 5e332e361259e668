"""Consuming an agent's mail: at least once, as the cursor moves only after it is handed over."""

from __future__ import annotations

import zlib
from contextlib import contextmanager

from akashic_aurora.coordination import bus, seats
from akashic_aurora.coordination.identity import EVERYONE
from akashic_aurora.coordination.seats import SeatTakenError
from akashic_aurora.util.errors import BusyError
from akashic_aurora.util.file_locks import locked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from akashic_aurora.coordination.bus import Message
    from akashic_aurora.coordination.identity import Caller
    from akashic_aurora.coordination.seats import Seat
    from akashic_aurora.store import payloads
    from akashic_aurora.store.index import Index
    from akashic_aurora.store.store import Store

    # A delivery's event id and time, which unlike its number are the same in every copy of a store.
    Mark = list[Any]

# Counting unread mail stops here, so that no backlog can slow a verb.
MAX_COUNT = 1_000
# What the id of a runner's session starts with.
RUNNER = "runner-"

# The deliveries to one address that are still owed to agent ?1, past ?2 and up to ?3.
_OWED = f"""
    SELECT number, deliveries.id, deliveries.time, message
    FROM deliveries JOIN messages ON messages.id = message AND delivery = number
    WHERE deliveries.recipient = {{address}} AND number > {{after}} AND number <= ?3
      AND NOT EXISTS (SELECT 1 FROM acks WHERE message = messages.id AND agent = ?1)
      AND NOT EXISTS (SELECT 1 FROM handed WHERE agent = ?1 AND delivery = number)
      AND NOT (attempts > 1 AND {bus.CLOSED_WORK})"""
_DIRECT = _OWED.format(address="?1", after="?2")
_BROADCAST = _OWED.format(address=f"'{EVERYONE}'", after="max(?2, ?4)") + " AND sender != ?1"


class Mailbox:
    """One look at an agent's mail. What arrives after it was opened waits for the next."""

    def __init__(self, index: Index, seat: Seat) -> None:
        self.seat = seat
        self.read: Mark | None = None
        self.told: Mark | None = None
        self.handed: list[Mark] = []
        # The ids of the deliveries that were given in full.
        self.given: list[str] = []
        self._announced: list[str] = []
        self._index = index
        last = index.rows("SELECT number, id, time FROM deliveries ORDER BY number DESC LIMIT 1")
        self._end: int = last[0][0] if last else 0
        self._end_mark: Mark | None = [*last[0][1:]] if last else None

    def unread(self) -> int:
        return len(self._owed(self.seat.read, MAX_COUNT))

    def has_direct_news(self) -> bool:
        query = f"{_DIRECT} LIMIT 1"
        return bool(self._index.rows(query, self.seat.agent, self.seat.told, self._end))

    def consume(self, limit: int) -> tuple[list[Message], int]:
        """The oldest unread messages, and how many more there are."""
        owed = self._owed(self.seat.read, limit + MAX_COUNT)
        if batch := owed[:limit]:
            self.read, self.given = [*batch[-1][1:3]], [row[1] for row in batch]
        return self._messages(batch), len(owed) - len(batch)

    def announce(self, limit: int) -> tuple[list[Message], int]:
        """The newest messages that no hook has mentioned yet, and how many such there are."""
        seat, owed = self.seat, self._owed(self.seat.told, limit, "DESC")
        self.told, total, self._announced = self._end_mark, len(owed), [row[1] for row in owed]
        if total == limit:  # a backlog, counted from the index alone and so perhaps a little high
            query = "SELECT count(*) FROM deliveries WHERE recipient = ? AND number > ?"
            ranges = (seat.agent, seat.told), (EVERYONE, max(seat.told, seat.floor))
            total = sum(self._index.rows(query, *each)[0][0] for each in ranges)
        return self._messages(owed[::-1]), total

    def hand_over(self) -> None:
        """All that was just announced was given in full, so `inbox` need not give it again."""
        oldest, self.given = self._owed(self.seat.read, 1), self._announced
        if oldest and oldest[0][0] <= self.seat.told:
            self.handed = [[*row[1:3]] for row in self._owed(self.seat.told, MAX_COUNT)]
        else:
            self.read = self.told

    def _owed(self, after: int, limit: int, order: str = "") -> list[tuple[int, str, int, str]]:
        query = f"{_DIRECT} UNION ALL {_BROADCAST} ORDER BY 1 {order} LIMIT ?5"
        return self._index.rows(query, self.seat.agent, after, self._end, self.seat.floor, limit)

    def _messages(self, owed: Sequence[tuple[int, str, int, str]]) -> list[Message]:
        return [bus.find(self._index, message) for *_, message in owed]


@contextmanager
def opened(store: Store, caller: Caller) -> Iterator[Mailbox]:
    """The caller's mailbox. Its cursor moves if the block ends well, so hand mail over inside."""
    if caller.session.startswith(RUNNER):  # what it was handed in passing would go unanswered
        raise BusyError("a runner is given its mail one message at a time: wait for the next")
    store.create()
    name = f"mail-{zlib.crc32(caller.agent.encode(errors='replace')) % 64}.lock"
    # One reader at a time, or two would get the same batch.
    with locked(store.file(name), store.patience):
        store.index.catch_up()
        bus.chase(store)
        mailbox = Mailbox(store.index, seats.take(store, caller))
        yield mailbox
        advance(store, mailbox)


def advance(store: Store, mailbox: Mailbox) -> None:
    """Move the cursor, unless the seat has changed hands since the mailbox was opened."""
    if not (mailbox.read or mailbox.told):
        return
    agent, generation = mailbox.seat.agent, mailbox.seat.generation
    with store.deciding():
        seat = seats.of(store.index, agent)
        if not seat or seat.generation != generation:
            raise SeatTakenError(
                f"another session has taken over {agent}'s mail, and will get this too"
            )
        cursor: payloads.Cursor = {
            "agent": agent,
            "generation": generation,
            "read": mailbox.read,
            "told": mailbox.told,
            "handed": mailbox.handed,
        }
        # It need not be synced or indexed now: a cursor that is lost only repeats some mail.
        store.observe(store.event("cursor", cursor))
        if mailbox.given and store.is_in_team():  # a cursor means nothing on another machine
            store.observe(store.event("receipt", {"agent": agent, "deliveries": mailbox.given}))


def peek(index: Index, agent: str) -> Mailbox:
    """A mailbox to look into without consuming anything."""
    return Mailbox(
        index, seats.of(index, agent) or seats.Seat(agent, "", 0, 0, 0, 0, newest(index))
    )


def newest(index: Index) -> int:
    return index.rows("SELECT max(number) FROM deliveries")[0][0] or 0
