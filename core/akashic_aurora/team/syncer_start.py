"""Starting the syncer on demand. Hooks do, so this costs two looks at a file and no network."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from akashic_aurora.util import files
from akashic_aurora.util.errors import BusyError
from akashic_aurora.util.file_locks import NO_WAIT, locked
from akashic_aurora.util.process.spawn import start_chore

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store.store import Store

# Whoever holds this is the syncer.
ELECTION = "syncer.lock"
WANTED = "syncer.wanted"
RECHECK_SECONDS = 5


def keep_syncing(store: Store) -> None:
    """Say that the store is in use, and start its syncer if there is none."""
    if store.is_in_team() and not 0 <= idle_seconds(store) < RECHECK_SECONDS:
        with suppress(OSError):
            files.replace(store.file(WANTED), b"", sync=False)
            if not is_running(store):
                start_chore("sync", store.project.root)


def idle_seconds(store: Store) -> float:
    with suppress(OSError):
        return time.time() - os.path.getmtime(store.file(WANTED))
    return float("inf")


def is_running(store: Store) -> bool:
    try:
        with locked(store.file(ELECTION), NO_WAIT, shared=True):
            return False
    except BusyError:
        return True
    except OSError:
        return False
