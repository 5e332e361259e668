"""Liveness beacons: names that a process shows while it lives, each a one-byte file lock."""

from __future__ import annotations

import os
import sys
import zlib
from contextlib import closing, suppress

from akashic_aurora.util.files import open_private

_RANGE = 1 << 30

if sys.platform == "win32":
    import msvcrt

    def _lock(descriptor: int, start: int, length: int, shared: bool) -> None:
        os.lseek(descriptor, start, os.SEEK_SET)
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, length)

else:
    import fcntl

    def _lock(descriptor: int, start: int, length: int, shared: bool) -> None:
        kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        fcntl.lockf(descriptor, kind | fcntl.LOCK_NB, length, start)


class Beacon:
    """A process that shows names must not also look: closing the file would drop its locks."""

    def __init__(self, path: str) -> None:
        self._descriptor = open_private(path, os.O_RDWR)

    def show(self, name: str) -> None:
        with suppress(OSError):  # somebody is looking just now, and it will be shown again
            _lock(self._descriptor, _place(name), 1, shared=True)

    def is_shown(self, name: str) -> bool:
        """With no name, whether any is."""
        try:
            _lock(self._descriptor, *((_place(name), 1) if name else (0, _RANGE)), shared=False)
        except (BlockingIOError, PermissionError):
            return True
        return False

    def close(self) -> None:
        os.close(self._descriptor)


def any_shown(path: str, *names: str) -> bool:
    if not os.path.exists(path):
        return False
    with closing(Beacon(path)) as beacon:
        return any(map(beacon.is_shown, names))


def _place(name: str) -> int:
    return zlib.crc32(name.encode(errors="replace")) % _RANGE
