"""Session start and session end, and the end of a subagent."""

from __future__ import annotations

from akashic_aurora.coordination import presence, queries, seats
from akashic_aurora.coordination.identity import CLEARED, ENDED, IDLE, WORKING, Caller, derived_name
from akashic_aurora.loop.signals import Reply
from akashic_aurora.util import clock, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.loop.signals import Signal
    from akashic_aurora.store import kinds, payloads
    from akashic_aurora.store.events import Event
    from akashic_aurora.store.store import Store


def arrive(store: Store, caller: Caller, signal: Signal) -> tuple[Caller, Reply]:
    """Join under the session's name, or after /clear under its predecessor's, and take its seat."""
    with store.deciding():
        caller, statement = introduction(store, caller, signal)
        events: list[Event] = [statement]
        reply = Reply()
        # A derived name has no rival, and takes its seat when it first has mail.
        if signal.agent and not statement.data["follows"]:
            try:
                events += seats.claim(store, caller)
            except seats.SeatTakenError as refusal:
                reply = Reply.to_both(f"Aurora: {refusal}.")
        store.commit(*events)
    if signal.fresh_context and queries.has_open_handoff(store.index):
        from akashic_aurora.loop.roster import Roster

        reply += Reply(Roster(store, caller.agent).text(for_hook=True))
    return caller, reply


def introduction(store: Store, caller: Caller, signal: Signal) -> tuple[Caller, kinds.Presence]:
    """Who a session that starts is, and the event that says so."""
    before = presence.predecessor(store.index, signal.pid) if signal.cleared else None
    if before and (before.session == caller.session or signal.agent not in ("", before.agent)):
        before = None
    # Compaction comes in the middle of a turn.
    state = WORKING if caller.state == WORKING and signal.fresh_context else IDLE
    name = before.agent if before else _own_name(store, caller, signal)
    caller = Caller(name, caller.session, state=state)
    follows = before.session if before else ""
    return caller, presence.statement(store, caller, state, signal.pid, follows)


def leave(store: Store, caller: Caller, signal: Signal) -> None:
    """Release what the leaver holds. /clear is not leaving: the agent carries on."""
    if caller.subagent:
        who: payloads.Actor = {"session": caller.session, "subagent": caller.subagent}
        store.observe(store.event("returned", who))
        if queries.has_noted_calls(store.index, caller.subagent):
            store.observe(store.event("call", {**who, "call": "", "command": ""}))
    else:
        if not signal.cleared:
            files.remove(presence.wake_ticket(store, caller.session, signal.pid))
        store.observe(
            presence.statement(store, caller, CLEARED if signal.cleared else ENDED, signal.pid)
        )
    if signal.cleared or not queries.has_locks(store.index, caller.agent):
        return
    from akashic_aurora.coordination import locks

    with store.deciding():
        namesakes = presence.named(store.index, caller.agent)
        is_last = not caller.subagent and not any(each.is_session for each in namesakes)
        own = [
            lock
            for lock in locks.running(store.index, caller.agent)
            if is_last or (lock.session == caller.session and lock.belongs_to(caller))
        ]
        store.commit(*(locks.ending(store, lock, caller) for lock in own))


def _own_name(store: Store, caller: Caller, signal: Signal) -> str:
    """A session that is resumed while its successor is still at work becomes another agent."""
    if signal.agent:
        return caller.agent
    heir = presence.of(store.index, presence.current(store.index, caller.session))
    if heir and heir.session != caller.session and heir.is_live:
        return derived_name(f"{caller.session} {clock.now()}", signal.family)
    return caller.agent
