"""The latest hook events from each harness: to drop duplicates, and to say when it last fired.

An event comes twice when a harness reads two settings files that both name Aurora: the user's and
the project's, a plugin's, or those of another harness.
"""

from __future__ import annotations

import os
import zlib

from akashic_aurora.util import clock
from akashic_aurora.util.file_locks import Patience, locked

REMEMBERED = 128
# A record is the checksums of an event and of its route, and the time in seconds.
RECORD = 12
TWIN_SECONDS = 30
# Short, as this wait comes before all others within a hook's deadline.
PATIENCE = Patience(0.5, 0.5)


def is_first(store: str, harness: str, route: str, key: str) -> bool:
    """Note an event. False if another route has just brought the same one."""
    event, way = (zlib.crc32(each.encode(errors="replace")).to_bytes(4) for each in (key, route))
    now = clock.now() // clock.SECOND
    with locked(_file(store, harness), PATIENCE) as file:
        known = os.read(file, REMEMBERED * RECORD)
        at = known.rfind(event)
        by_another = at >= 0 and at % RECORD == 0 and known[at + 4 : at + 8] != way
        if by_another and abs(now - int.from_bytes(known[at + 8 : at + RECORD])) < TWIN_SECONDS:
            return False
        kept = known[(1 - REMEMBERED) * RECORD :] if len(known) % RECORD == 0 else b""
        os.lseek(file, 0, os.SEEK_SET)
        os.ftruncate(file, os.write(file, kept + event + way + now.to_bytes(4)))
    return True


def last(store: str, harness: str) -> int | None:
    path = _file(store, harness)
    return os.stat(path).st_mtime_ns // 1000 if os.path.exists(path) else None


def _file(store: str, harness: str) -> str:
    return os.path.join(store, f"arrivals-{harness}")
