"""Finding the workspace, and a path in it."""

from __future__ import annotations

import os

from akashic_aurora.util.errors import UsageError
from akashic_aurora.verbs.base.context import Context
from akashic_aurora.workspace.file_tree import FileTree
from akashic_aurora.workspace.scaffolding import require_workspace


def name_in(context: Context, path: str) -> str:
    """A path from the working folder, or failing that from the root, as the workspace names it."""
    tree = FileTree(context.project.root)
    if not path.isprintable():
        raise UsageError(f"{path!r} is not a path: give a file or folder of the project")
    here = os.path.abspath(path)
    is_local = context.for_person and os.path.exists(here) and tree.real(here) is not None
    if (name := tree.real(here if is_local else path)) is None:
        raise UsageError(f"{path} is outside the project: give a path inside {tree.root}")
    return name


def workspace_tree(context: Context) -> FileTree:
    return require_workspace(FileTree(context.project.root))
