"""Presence in a hook: who is calling, its leases, and whether it is idle or working."""

from __future__ import annotations

from akashic_aurora.coordination import identity
from akashic_aurora.coordination.identity import WORKING, Glance
from akashic_aurora.util import clock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.coordination.identity import Caller
    from akashic_aurora.loop.signals import Signal
    from akashic_aurora.store import payloads
    from akashic_aurora.store.actions import Action
    from akashic_aurora.store.store import Store


def caller_of(store: Store, signal: Signal) -> Caller:
    who = signal.session, signal.subagent, signal.agent, signal.family
    return identity.of_session(store.index, *who)


def note_activity(store: Store, caller: Caller, signal: Signal) -> Glance:
    """Renew the agent's leases, and leave word of a call that runs a verb or a commit."""
    glance = Glance(store.index, caller.agent, clock.now())
    if glance.renewal:
        store.observe(identity.renewal(store, caller.agent))
    if (
        signal.moment == "before_call"
        and signal.action
        and is_noted(signal.action, under_locks=glance.locks)
    ):
        _note_call(store, caller, signal, signal.action)
    return glance


def is_noted(action: Action, *, under_locks: bool) -> bool:
    """A verb may not know its session, and never its subagent, so the hook leaves word."""
    runs_verb = action.arguments or "aurora " in action.command or "agent_cli.py " in action.command
    return bool(action.call and (runs_verb or (under_locks and " commit" in action.command)))


def note_state(store: Store, caller: Caller, signal: Signal, state: str) -> None:
    # A session that began before the hooks were wired is noted at its next prompt or stop.
    if state != caller.state and (caller.state or signal.prompt or signal.moment == "stop"):
        _state(store, caller, signal, state)


def _note_call(store: Store, caller: Caller, signal: Signal, action: Action) -> None:
    who: payloads.Actor = {"session": caller.session, "subagent": caller.subagent}
    said = action.command or f"{action.tool} {action.arguments}"
    store.observe(store.event("call", {**who, "call": action.call, "command": said}))
    if signal.family != identity.FIRST_FAMILY and not caller.state:
        _state(store, caller, signal, WORKING)  # or the verb would derive another name


def _state(store: Store, caller: Caller, signal: Signal, state: str) -> None:
    from akashic_aurora.coordination import presence

    # Not every event tells the client's process, and what an earlier one told still holds.
    if not signal.pid and caller.state and (known := presence.of(store.index, caller.session)):
        store.observe(presence.restated(store, known, state))
    else:
        store.observe(presence.statement(store, caller, state, signal.pid))
