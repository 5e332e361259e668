"""The other repositories that can hold a lock on the same file: submodules, and those around one.

Each has its own store, and names the file from its own root.
"""

from __future__ import annotations

import os
import re
from contextlib import nullcontext, suppress

from akashic_aurora.store.project import locate
from akashic_aurora.util.file_locks import locked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from contextlib import AbstractContextManager

    from akashic_aurora.store.project import Project
    from akashic_aurora.store.store import Store

LIST = ".gitmodules"


def outermost(project: Project) -> Project:
    """The repository of which this is a submodule, at whatever depth, or else itself."""
    around = locate(os.path.dirname(project.root))
    is_inside = around.root != project.root and project.root in _listed(around)
    return outermost(around) if is_inside else project


def relatives(project: Project) -> list[Project]:
    """Those that have a store of their own."""
    family = _with_submodules(outermost(project))
    return [each for each in family if each.store != project.store and os.path.isdir(each.store)]


def in_turn(store: Store) -> AbstractContextManager[object]:
    """Held while a lock is granted, so that two of the family cannot grant one file at once."""
    top = outermost(store.project)
    if not (top.git and _listed(top)):
        return nullcontext()
    return locked(os.path.join(top.git, "aurora-submodules.lock"), store.patience)


def _with_submodules(project: Project) -> Iterator[Project]:
    yield project
    for root in _listed(project):
        if (inner := locate(root)).root == root and inner.git:
            yield from _with_submodules(inner)


def _listed(project: Project) -> list[str]:
    """The roots of its submodules. A path that leads out of it is none."""
    with suppress(OSError, ValueError), open(os.path.join(project.root, LIST), "rb") as file:
        paths = re.findall(rb'(?m)^\s*path\s*=\s*"?(.+?)"?\s*$', file.read())
        roots = (os.path.realpath(os.path.join(project.root, os.fsdecode(each))) for each in paths)
        return [root for root in dict.fromkeys(roots) if root.startswith(project.root + os.sep)]
    return []
