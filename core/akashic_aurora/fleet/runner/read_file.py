"""The files that a runner's model may read: the project's own, and never git's or the store's."""

from __future__ import annotations

import os
from pathlib import Path

from akashic_aurora.store.masking import mask
from akashic_aurora.store.project import Project
from akashic_aurora.util.encodings import decode_text
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.text import shorten

MAX_BYTES = 2_000_000


def confined(project: Project, given: str) -> Path:
    """Where a path leads, links included. Raises if that is out of bounds."""
    root, path = Path(project.root), Path(os.path.realpath(os.path.join(project.root, given)))
    if not path.is_relative_to(root):
        raise AuroraError(f"{given} is outside the project: give a path inside it")
    # Some file systems ignore case.
    folded = Path(str(path).casefold())
    private = (os.path.realpath(each).casefold() for each in (project.git, project.store) if each)
    if ".git" in folded.parts[len(root.parts) :] or any(map(folded.is_relative_to, private)):
        raise AuroraError(f"{given} is git's or Aurora's own: read the project's files only")
    return path


def read(project: Project, given: str, first: int, room: int) -> str:
    """Numbered lines from the `first`, in about `room` characters."""
    path = confined(project, given)
    if not path.is_file():
        raise AuroraError(f"there is no file {given}: give its path from the project's root")
    if path.stat().st_size > MAX_BYTES:
        raise AuroraError(f"{given} is over {MAX_BYTES:,} bytes: search it instead")
    # It is masked whole, as a page could hold a part of a key that would no longer be recognised.
    lines = mask(decode_text(path.read_bytes())).removesuffix("\n").split("\n")
    page, size = list[str](), 0
    for number, line in enumerate(lines[first - 1 :], first):
        numbered = shorten(f"{number} {line}", room)
        if (size := size + len(numbered) + 1) > room and page:
            return "\n".join([*page, f"[It goes on at line {number}, of {len(lines)}.]"])
        page.append(numbered)
    return "\n".join(page) or f"[It ends at line {len(lines)}.]"
