"""The wake seat: one process for each idle session, which ends when mail should rouse it."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from akashic_aurora.coordination import bus, identity, mailbox, presence, seats
from akashic_aurora.team.syncer_start import keep_syncing
from akashic_aurora.util import files
from akashic_aurora.util.errors import BusyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.loop.signals import Signal
    from akashic_aurora.store.store import Store

POLL_SECONDS = 0.1
LONGEST_SECONDS = 12 * 3600


def await_mail(store: Store, signal: Signal) -> bool:
    """Whether to wake the session. False once it has ended, or a later stop has taken the seat."""
    ticket = presence.wake_ticket(store, signal.session, signal.pid)
    own, deadline = os.urandom(8), time.monotonic() + LONGEST_SECONDS
    files.replace(ticket, own)
    try:
        while _holder(ticket) == own and time.monotonic() < deadline:
            # The sleep comes first, while the hook of the same stop records that it is idle.
            time.sleep(POLL_SECONDS)
            with suppress(BusyError):
                if (wakes := _should_wake(store, signal)) is not None:
                    return wakes
        return False
    finally:
        if _holder(ticket) == own:
            files.remove(ticket)


def _should_wake(store: Store, signal: Signal) -> bool | None:
    keep_syncing(store)
    store.index.catch_up()
    session = presence.of(store.index, presence.current(store.index, signal.session))
    if not session or not session.is_live:
        return False if session else None
    bus.chase(store)
    # A broadcast is not worth a model call from everybody, and waits for the next turn.
    if (
        session.state != identity.IDLE
        or not mailbox.peek(store.index, session.agent).has_direct_news()
    ):
        return None
    with suppress(seats.SeatTakenError):
        return bool(
            seats.take(store, identity.Caller(session.agent, session.session, state=session.state))
        )
    return None


def _holder(ticket: str) -> bytes:
    try:
        with open(ticket, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return b""
