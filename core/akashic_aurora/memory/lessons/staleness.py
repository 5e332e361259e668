"""Staleness: whether the project has moved on from a lesson."""

from __future__ import annotations

import os
import stat
import zlib

from akashic_aurora.memory.lessons.lesson import MAX_REFUTATIONS
from akashic_aurora.util import globs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from akashic_aurora.memory.lessons.lesson import Lesson

MAX_ANCHORS = 4
SAMPLED_LINES = 16
READ_BYTES = 128 << 10
# A file has changed much when less than this share of its sampled lines is left.
SURVIVING_SHARE = 0.4


def anchors(root: str, paths: list[str], prose: str) -> list[list[Any]]:
    """`[path, size, mtime, sample]` for each named file or folder that exists now.

    Only what is anchored can be found gone later, so a path that was never seen never is.
    """
    found: list[list[Any]] = []
    for path in dict.fromkeys([*map(globs.fixed_part, paths), *globs.mentioned(prose)]):
        inside = path and not os.path.isabs(path) and ".." not in path.split("/")
        if inside and len(found) < MAX_ANCHORS and (status := _status(root, path)):
            sample = sorted(_line_hashes(root, path, status))[:SAMPLED_LINES]
            found.append([path, status.st_size, status.st_mtime_ns // 1000, sample])
    return found


def staleness(root: str, lesson: Lesson) -> str:
    """Why a lesson may no longer hold, or ""."""
    if lesson.record.refuted >= MAX_REFUTATIONS:
        return f"its fix failed the last {lesson.record.refuted} times"
    for path, size, modified, sample in lesson.anchors:
        if not (status := _status(root, path)):
            return f"{path} is gone"
        if sample and (status.st_size, status.st_mtime_ns // 1000) != (size, modified):
            left = _line_hashes(root, path, status).intersection(sample)
            if len(left) < SURVIVING_SHARE * len(sample):
                return f"{path} has changed much"
    return ""


def _status(root: str, path: str) -> os.stat_result | None:
    try:
        return os.stat(os.path.join(root, path))
    except (OSError, ValueError):
        return None


def _line_hashes(root: str, path: str, status: os.stat_result) -> set[int]:
    """Short hashes: enough to recognise a line, and too few bits to give away what it says."""
    if not stat.S_ISREG(status.st_mode):
        return set()
    try:
        with open(os.path.join(root, path), "rb") as file:
            lines = map(bytes.strip, file.read(READ_BYTES).split(b"\n"))
    except OSError:
        return set()
    return {zlib.crc32(line) >> 12 for line in lines if len(line) > 3}
