"""File locks that the system releases when their holder dies."""

from __future__ import annotations

import os
import sys
import time
from contextlib import contextmanager, suppress

from akashic_aurora.util.errors import BusyError
from akashic_aurora.util.files import open_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

POLL_SECONDS = 0.004
# A new holder needs a moment to stamp the file, and until then the stamp is its predecessor's.
STAMP_GRACE_SECONDS = 0.1

if sys.platform == "win32":
    import msvcrt

    def _try_lock(descriptor: int, shared: bool) -> bool:
        # Always exclusive: Windows appends are not atomic, so appenders must take turns anyway.
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            return False
        return True

else:
    import fcntl

    def _try_lock(descriptor: int, shared: bool) -> bool:
        try:
            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True


class Patience:
    """How long to wait, in seconds: for any one holder, and in total.

    A suspended holder has soon held its lock longer than `holder`, and from then on costs each
    caller almost nothing.
    """

    def __init__(self, holder: float, total: float) -> None:
        self.holder = holder
        self.total = total


NO_WAIT = Patience(0, 0)
HOOK = Patience(1.5, 2.5)
VERB = Patience(15, 300)


@contextmanager
def locked(path: str, patience: Patience, *, shared: bool = False) -> Iterator[int]:
    """Hold the lock at `path`, or raise BusyError. Gives the open file."""
    descriptor = open_private(path, os.O_RDWR)
    try:
        start = time.monotonic()
        while not _try_lock(descriptor, shared):
            waited = time.monotonic() - start
            held = time.time() - os.fstat(descriptor).st_mtime
            if waited >= patience.total or (
                waited > STAMP_GRACE_SECONDS and held > patience.holder
            ):
                raise BusyError(f"another process holds {path}: wait for it, or end it if it hangs")
            time.sleep(POLL_SECONDS)
        with suppress(OSError):
            os.utime(path)
        yield descriptor
    finally:
        os.close(descriptor)
