"""The checks that can stop a call: the gate, workspace rules, locks, rules, then a lesson's guard.

Every denial is given here, and the first one wins.
"""

from __future__ import annotations

import os
from contextlib import suppress

from akashic_aurora.coordination.queries import is_any_lock_running
from akashic_aurora.loop.signals import Reply
from akashic_aurora.memory.rules.tables import has_checks
from akashic_aurora.shell.time_limit import TooComplexError, time_limit
from akashic_aurora.store.settings import Settings
from akashic_aurora.util import clock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.loop.signals import Signal
    from akashic_aurora.loop.turn import Turn
    from akashic_aurora.store.store import Store
    from akashic_aurora.workspace.precheck import Visit

# Of CPU, for all the checks of one call.
SECONDS = 2.0
TOO_COMPLEX = (
    "Aurora stopped this call: it is too long, or touches too many files, to be checked against"
    " locks and rules. Split it into smaller commands."
)


def check(turn: Turn) -> Reply:
    """A denial, or else whatever the checks ask or warn of."""
    if turn.signal.moment != "before_call":
        return Reply()
    turn.checked = reply = protections(turn.store, turn.signal, turn.visit)
    if reply.denies or reply.asks:
        return reply
    return _guard(turn) or reply


def protections(store: Store, signal: Signal, visit: Visit) -> Reply:
    """The checks that need no write to succeed, and so still run when the store fails."""
    passed = Reply()
    with time_limit(SECONDS):
        for each in (
            (_gate, _workspace_rules, _locks, _rules) if signal.moment == "before_call" else ()
        ):
            try:
                reply = each(store, signal, visit)
            except TooComplexError:
                only_warns = each is _locks and not Settings(store, personal=True).enforce_locks
                reply = Reply() if only_warns else Reply(TOO_COMPLEX, denies=True)
            if reply.denies:
                return reply
            if not passed.asks:
                passed += reply
    return passed


def _gate(store: Store, signal: Signal, _: Visit) -> Reply:
    from akashic_aurora.gates.precheck import could_matter

    with suppress(TooComplexError):  # the gate has its own verdict for that
        if not any(could_matter(action, store.project.root) for action in signal.actions):
            return Reply()
    from akashic_aurora.loop import gate

    return gate.check(store, signal)


def _workspace_rules(store: Store, signal: Signal, visit: Visit) -> Reply:
    if not visit.could_meet_a_rule:
        return Reply()
    from akashic_aurora.loop.workspace_rules import denial

    return denial(store, signal) or Reply()


def _locks(store: Store, signal: Signal, _: Visit) -> Reply:
    if not (is_any_lock_running(store.index, clock.now()) or _has_relatives(store)):
        return Reply()
    from akashic_aurora.loop import locks

    return locks.check(store, signal)


def _rules(store: Store, signal: Signal, _: Visit) -> Reply:
    if not has_checks(store.index):
        return Reply()
    from akashic_aurora.loop import rules

    return rules.check(store, signal)


def _guard(turn: Turn) -> Reply | None:
    """A guarded command is held once, or corrected if the result passes every check itself."""
    action = turn.signal.action
    if not (action and action.command and (lessons := turn.lessons())):
        return None
    if not (guard := lessons.guard_for(action)) or lessons.reader.withhold(guard):
        return None
    from akashic_aurora.loop.correction import announcement, corrected_turn

    if not (corrected := corrected_turn(turn, action, guard)):
        return lessons.reader.deny(guard)
    checked = protections(turn.store, corrected.signal, corrected.visit)
    if checked.denies or checked.asks:
        objection = f"The corrected command would not pass either. {checked.text}"
        return lessons.reader.deny(guard) + Reply(objection)
    reply = announcement(corrected.signal.actions[0], guard)
    lessons.reader.note_correction(guard, reply)
    turn.become(corrected)
    turn.checked = reply + checked
    return turn.checked


def _has_relatives(store: Store) -> bool:
    """Whether a submodule, or a repository around this one, has a store that could hold locks."""
    folder = store.project.root
    while not os.path.exists(os.path.join(folder, ".gitmodules")):
        if folder == os.path.dirname(folder):
            return False
        folder = os.path.dirname(folder)
    from akashic_aurora.coordination.submodules import relatives

    return bool(relatives(store.project))
