"""Telling the person, at a session's start, what the files that came with a clone do to Aurora."""

from __future__ import annotations

import os
from contextlib import suppress

from akashic_aurora.gates.precheck import has_charter
from akashic_aurora.loop.signals import Reply
from akashic_aurora.store.settings import PROJECT_FILE, REGISTRY, Settings, spelt
from akashic_aurora.util import files
from akashic_aurora.util.text import gist

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.loop.signals import Signal
    from akashic_aurora.store.store import Store

# What the person was last told of the project's settings.
ANNOUNCED = "announced"


def notice(store: Store, signal: Signal) -> Reply:
    reply = Reply()
    if has_charter(store.project.root):
        from akashic_aurora.loop import gate

        reply = gate.faults_in_charter(store)
    if signal.visible and os.path.lexists(os.path.join(store.project.root, PROJECT_FILE)):
        reply += Reply(notice=_once(store, _describe(Settings(store))))
    return reply


def _describe(settings: Settings) -> str:
    changed = [
        f"{name} = {gist(spelt(getattr(settings, name)), 80)}"
        for name, source in settings.sources.items()
        if source == PROJECT_FILE and getattr(settings, name) != REGISTRY[name].default
    ]
    lines = [f"this project's {PROJECT_FILE} sets {', '.join(changed)}"] if changed else []
    lines += [gist(each, 200) for each in settings.problems if each.startswith(PROJECT_FILE)][:5]
    return "\n".join(f"Aurora: {line}." for line in lines)


def _once(store: Store, text: str) -> str:
    """The text, unless it is what the person was last told."""
    path, data = store.file(ANNOUNCED), text.encode(errors="replace")
    with suppress(OSError), open(path, "rb") as file:
        if file.read() == data:
            return ""
    with suppress(OSError):
        files.replace(path, data, sync=False)
    return text
