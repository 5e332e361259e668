"""The tool gate's part in a hook."""

from __future__ import annotations

import os
from contextlib import suppress

from akashic_aurora.gates import audit, tool_gate
from akashic_aurora.gates.charter import Charter
from akashic_aurora.gates.judgement import ACCEPT, REJECT
from akashic_aurora.loop.render import quote
from akashic_aurora.loop.signals import Reply
from akashic_aurora.memory.episodes import actors
from akashic_aurora.store.settings import Settings
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.text import gist

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.loop.signals import Signal
    from akashic_aurora.store import payloads
    from akashic_aurora.store.store import Store


def check(store: Store, signal: Signal) -> Reply:
    """A verdict, and a person's override of it, stand even when they cannot be logged."""
    cwd = signal.cwd or store.project.root
    judgement = tool_gate.judge(signal.actions, store.project, cwd, Charter(store))
    if not judgement.findings:
        return Reply()
    verdict, way_out = judgement.verdict, "do it themselves"
    if not Settings(store, personal=True).gate:
        return Reply()
    from akashic_aurora.gates import recording

    try:
        ruling = recording.record(store, judgement, _subject(signal), _about(store, signal))
        with suppress(AuroraError, OSError):
            recording.watch(store, signal.session)
        verdict, way_out = ruling.verdict, f"run `aurora gate override {ruling.id}`"
    except (AuroraError, OSError):
        if recording.permit_for(store, judgement, _subject(signal)):
            return Reply()
    if verdict == ACCEPT:
        return Reply()
    why = quote(gist(judgement.reason, 1000))
    if verdict != REJECT and signal.can_ask:
        return Reply(f"Aurora stopped this call to ask the person: {why}.", asks=True)
    opening = "Aurora stopped this call" + (" until the person agrees" if verdict != REJECT else "")
    advice = f"Do not work around it. If it is needed, the person can {way_out}."
    return Reply(f"{opening}: {why}. {advice}", denies=True)


def faults_in_charter(store: Store) -> Reply:
    """A rule that is not in force must not pass for one that is."""
    return Reply(notice="\n".join(f"Aurora: {each}." for each in Charter(store).problems[:3]))


def _subject(signal: Signal) -> str:
    calls = (each.typed or each.path for each in signal.actions)
    return repr([os.path.normpath(signal.cwd), *calls])


def _about(store: Store, signal: Signal) -> payloads.Judged:
    action, index = signal.actions[0], store.index
    actor = actors.load(index, signal.session, signal.subagent)
    # A call that was stopped is not among the actor's calls.
    about: payloads.Judged = {
        "session": actor.session,
        "call": action.call,
        "command": action.command,
        "path": action.path,
        "asked": signal.can_ask,
        "number": actor.calls + audit.count_stops(index, signal.session) + 1,
    }
    if actor.subagent:
        about["subagent"] = actor.subagent
    return about
