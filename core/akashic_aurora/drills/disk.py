"""A scratch disk for the disk-full drill. It is never a real one."""

from __future__ import annotations

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from akashic_aurora.drills.workload import Crew

FOLDER = "disk"
MEGABYTES = 16
_COMPLAINTS = ("No space left", "disk is full", "File too large", "disk I/O error")
_MOUNT = f'mkdir -p "$0" && mount -t tmpfs -o size={MEGABYTES}m tmpfs "$0" && exec "$@"'


def wrapper(scratch: Path) -> list[str]:
    """A command that gives another its own small disk, or nothing where that is not allowed."""
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", _MOUNT, str(scratch / FOLDER)]
    with suppress(OSError, subprocess.CalledProcessError):
        subprocess.run([*command, "sh", "-c", ":"], check=True, capture_output=True)
        return command
    return []


@contextmanager
def full(scratch: Path, crew: Crew) -> Iterator[str]:
    """Writes fail inside. Gives the means by which they do."""
    disk = scratch / FOLDER
    if is_ours(disk):
        with (disk / "ballast").open("wb", buffering=0) as ballast, suppress(OSError):
            while True:
                ballast.write(bytes(1 << 16))
        yield f"a {MEGABYTES} MB tmpfs"
        (disk / "ballast").unlink()
    else:
        # Each ledger has a little room left, so that a write is torn. Blocks are of 512 bytes.
        ledgers = (file for clone in crew.clones for file in clone.store.glob("ledger/*"))
        blocks = max(file.stat().st_size for file in ledgers) // 512 + 1
        _restart(crew, "sh", "-c", f'ulimit -f {blocks} && exec "$@"', "sh")
        yield "RLIMIT_FSIZE"
        _restart(crew)


def is_ours(disk: Path) -> bool:
    return disk.is_mount() and shutil.disk_usage(disk).total == MEGABYTES << 20


def is_complaint(text: str) -> bool:
    return any(each in text for each in _COMPLAINTS)


def _restart(crew: Crew, *wrapper: str) -> None:
    for worker in crew.workers:
        worker.client.wrapper = wrapper
        worker.client.kill()
