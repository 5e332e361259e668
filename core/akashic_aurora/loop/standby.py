"""What a hook still does when the store fails it: a full disk, or an index that is out of reach.

Calls are checked, and sessions keep their names and locks. Lessons and mail wait.
"""

from __future__ import annotations

from contextlib import closing, suppress

from akashic_aurora.coordination.essentials import Essentials
from akashic_aurora.foundation.errors import AuroraError
from akashic_aurora.foundation.index import Index
from akashic_aurora.foundation.locking import Patience
from akashic_aurora.foundation.store import Store
from akashic_aurora.loop import attendance, checks, teamwork
from akashic_aurora.loop.projections import PROJECTIONS
from akashic_aurora.loop.signals import Reply
from akashic_aurora.workspace.triggers import Visit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.foundation.project import Project
    from akashic_aurora.loop.signals import Signal

# The hook has already waited its while for whoever holds the store.
PATIENCE = Patience(0.1, 0.2)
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
        signal.started or signal.ended or (signal.stoppable and _could_matter(project, signal))
    ):
        return Reply()
    with closing(Standby(project)) as store:
        reply = checks.check(store, signal, Visit(project, signal.actions, signal.cwd))
        with suppress(AuroraError, OSError):
            caller = teamwork.caller_of(store, signal)
            if signal.started:
                store.observe(attendance.introduction(store, caller, signal)[1])
            elif signal.ended:
                attendance.leave(store, caller, signal)
            elif not reply.denies:
                teamwork.note_activity(store, caller, signal)
        if signal.stoppable and not store.essentials.is_whole:
            reply += Reply(notice=UNREAD)
    return reply


def _could_matter(project: Project, signal: Signal) -> bool:
    """A call that only looks need not wait for the ledger to be searched."""
    from akashic_aurora.loop.trespass import writes
    from akashic_aurora.safety.triggers import could_matter

    return bool(writes(project, signal)) or any(
        could_matter(action, project.root) or teamwork.is_noted(action, under_locks=True)
        for action in signal.actions
    )
