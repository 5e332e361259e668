"""One turn of the loop: record; then the checks that can stop a call; then the contributors."""

from __future__ import annotations

from contextlib import ExitStack

from akashic_aurora.loop.checks import check
from akashic_aurora.loop.presence import coordinate
from akashic_aurora.loop.record import record
from akashic_aurora.loop.signals import Reply
from akashic_aurora.memory.episodes import actors
from akashic_aurora.store.actions import EDIT, OK, READ, SHELL
from akashic_aurora.store.settings import Settings
from akashic_aurora.workspace.triggers import Visit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from akashic_aurora.loop.signals import Signal
    from akashic_aurora.store.actions import Outcome
    from akashic_aurora.store.store import Store


def respond(store: Store, signal: Signal, send: Callable[[Reply], None] = lambda _: None) -> Reply:
    """Mail and changes count as delivered only after `send` has returned.

    If it raises with nothing sent, the call has not been checked: see `loop/standby.py`.
    """
    if store.is_in_team():
        from akashic_aurora.team.demand import keep_syncing

        keep_syncing(store)
    outcomes = record(store, signal)
    if signal.mid_batch and all(outcome.status == OK for outcome in outcomes):
        return Reply()  # whatever there is to index or to say can wait for the batch
    store.index.catch_up()

    visit = Visit(store.project, signal.actions, signal.cwd)
    reply = check(store, signal, visit)
    if reply.denies:
        send(reply)
        return reply

    with ExitStack() as until_sent:
        try:
            reply = _contribute(store, signal, outcomes, visit, reply, until_sent)
        except Exception:
            if signal.stoppable:
                send(reply)  # what the checks said stands
            raise
        send(reply)
    return reply


def _contribute(
    store: Store,
    signal: Signal,
    outcomes: list[Outcome],
    visit: Visit,
    checked: Reply,
    until_sent: ExitStack,
) -> Reply:
    """Credit, coordination, lessons, the project's own settings, and orient files."""
    if signal.at_rest:
        _settle(store, signal)
    coordinated = Reply() if signal.is_empty else coordinate(store, signal, until_sent)
    reply = checked if checked.asks else _lessons(store, signal, outcomes) + coordinated + checked
    if signal.started:
        from akashic_aurora.loop.project_files import notice

        reply += notice(store, signal)
    if visit.orient_files and not reply.denies:
        from akashic_aurora.loop.workspace import guide

        reply += guide(store, signal, visit, reply, until_sent)
    return reply


def _lessons(store: Store, signal: Signal, outcomes: list[Outcome]) -> Reply:
    acting = signal.action and signal.action.tool in (SHELL, READ, EDIT)
    troubled = any(outcome.status != OK for outcome in outcomes)
    wanted = troubled or acting or signal.prompt or (signal.fresh_context and _has_rules(store))
    if not (wanted and (signal.audible or signal.stoppable)):
        return Reply()
    # Most events are plain successes, which need not pay for loading the ranking code.
    from akashic_aurora.loop.lessons import deliver

    return deliver(store, Settings(store), signal, outcomes)


def _has_rules(store: Store) -> bool:
    from akashic_aurora.memory.lessons.catalog import has_rules

    return has_rules(store.index)


def _settle(store: Store, signal: Signal) -> None:
    for actor in actors.with_episodes(store.index, signal.session):
        if signal.ended or actor.subagent == signal.subagent:
            from akashic_aurora.memory.learning.credit import settle

            store.observe(*settle(store, Settings(store), actor))
