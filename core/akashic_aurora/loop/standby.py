"""The fallback for when the store fails a hook: a full disk, or an index that is out of reach.

Calls are checked, and sessions keep their names and locks. Lessons and mail wait.
"""

from __future__ import annotations

import os
from contextlib import closing, suppress

from akashic_aurora.coordination.without_index import Essentials
from akashic_aurora.loop import checks, presence, session_start_end
from akashic_aurora.loop.projections import PROJECTIONS
from akashic_aurora.loop.signals import Reply
from akashic_aurora.memory.rules.tables import MARKER
from akashic_aurora.shell.time_limit import TooComplexError, time_limit
from akashic_aurora.store.index import Index
from akashic_aurora.store.store import Store
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.file_locks import Patience
from akashic_aurora.workspace.precheck import Visit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.loop.signals import Signal
    from akashic_aurora.store.project import Project

# The hook has already waited its while for whoever holds the store.
PATIENCE = Patience(0.1, 0.2)
GLANCE_SECONDS = 0.2
UNREAD = "Aurora could not read all of its store, and may miss a lock. Run `aurora doctor`."


class Standby(Store):
    """A store that opens whatever its state. Its index is in memory, and holds the essentials."""

    def __init__(self, project: Project) -> None:
        super().__init__(project, PROJECTIONS, patience=PATIENCE, untouched=True)
        self.essentials = Essentials(self.path, is_readable=self.exists())
        self.index = Index(None, self.essentials, PROJECTIONS, PATIENCE)
        self.index.catch_up()

    def create(self) -> None:
        if not self.exists():
            raise AuroraError(f"the store {self.path} cannot be opened: run `aurora doctor`")

    def _read_origin(self) -> str:
        try:
            return super()._read_origin()
        except (AuroraError, OSError):
            return ""


def respond(project: Project, signal: Signal) -> Reply:
    if not (
        signal.moment in ("start", "end")
        or (signal.moment == "before_call" and _could_matter(project, signal))
    ):
        return Reply()
    with closing(Standby(project)) as store:
        reply = checks.protections(store, signal, Visit(project, signal.actions, signal.cwd))
        with suppress(AuroraError, OSError):
            caller = presence.caller_of(store, signal)
            if signal.moment == "start":
                store.observe(session_start_end.introduction(store, caller, signal)[1])
            elif signal.moment == "end":
                session_start_end.leave(store, caller, signal)
            elif not reply.denies:
                presence.note_activity(store, caller, signal)
        if signal.moment == "before_call" and not store.essentials.is_whole:
            reply += Reply(notice=UNREAD)
    return reply


def _could_matter(project: Project, signal: Signal) -> bool:
    """A call that only looks need not wait for the ledger to be searched, but for a rule."""
    if os.path.exists(os.path.join(project.store, MARKER)) and any(
        action.typed for action in signal.actions
    ):
        return True
    from akashic_aurora.gates.precheck import could_matter
    from akashic_aurora.loop.locks import writes

    with suppress(TooComplexError), time_limit(GLANCE_SECONDS):
        return bool(writes(project, signal)) or any(
            could_matter(action, project.root) or presence.is_noted(action, under_locks=True)
            for action in signal.actions
        )
    return True
