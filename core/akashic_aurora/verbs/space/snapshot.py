"""The `aurora space snapshot` verb."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from akashic_aurora.space import snapshots
from akashic_aurora.space.spaces import MAIN, Space
from akashic_aurora.util import files
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.verbs.space.requests import At, Name


@dataclass
class Snapshot(Result):
    space: str
    version: int
    hash: str
    file: str

    def text(self) -> str:
        return f"Saved version {self.version} of {self.space} to {self.file} ({self.hash[:12]})."


def snapshot(
    context: Context,
    *,
    to: Annotated[Path, "The file to write."],
    at: At = None,
    space: Name = MAIN,
) -> Snapshot:
    """Save a space's memory, scripts and limits as one file, with its hash tree."""
    if to.is_dir() or not to.parent.is_dir():
        raise UsageError("--to must name a file in a folder that exists")
    if snapshots.would_destroy(to):
        raise AuroraError(f"{to} is there, and is no snapshot: choose another name")
    (source := Space(context.store, space, context.caller())).require()
    digest, content = snapshots.take(tree := source.view(at).tree)
    files.replace(str(to.resolve()), content)
    return Snapshot(tree.space, tree.version, digest, str(to))
