"""One turn of the loop: record; then the checks that can stop a call; then the contributors."""

from __future__ import annotations

from akashic_aurora.loop.checks import check
from akashic_aurora.loop.contributors import contribute
from akashic_aurora.loop.record import record
from akashic_aurora.loop.signals import Reply
from akashic_aurora.loop.turn import Turn
from akashic_aurora.store.actions import OK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from akashic_aurora.loop.signals import Signal
    from akashic_aurora.store.store import Store


def respond(store: Store, signal: Signal, send: Callable[[Reply], None] = lambda _: None) -> Reply:
    """Mail and changes count as delivered only after `send` has returned.

    If it raises with nothing sent, the call has not been checked: see `loop/standby.py`.
    """
    if store.is_in_team():
        from akashic_aurora.team.syncer_start import keep_syncing

        keep_syncing(store)
    outcomes = record(store, signal)
    if signal.mid_batch and all(outcome.status == OK for outcome in outcomes):
        return Reply()  # whatever there is to index or to say can wait for the batch
    store.index.catch_up()

    turn = Turn(store, signal, outcomes)
    with turn.until_sent:
        try:
            reply = check(turn)
            if not reply.denies:
                reply = contribute(turn, reply)
        except Exception:
            if turn.checked:
                send(turn.checked)  # what the protections said stands
            raise
        send(reply)
    return reply
