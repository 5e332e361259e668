"""The files that a tool call would write, and how."""

from __future__ import annotations

import os
import re
from itertools import islice

from akashic_aurora.shell.writes import written
from akashic_aurora.store.actions import EDIT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from akashic_aurora.store.actions import Action
    from akashic_aurora.workspace.file_tree import FileTree

# How many files of a folder that goes whole are looked at.
MAX_FILES = 2_000


class Write:
    """`appends` is true of a shell write that can only add to the end of its file."""

    def __init__(self, name: str, action: Action, *, appends: bool = False) -> None:
        self.name = name
        self.action = action
        self.appends = appends


def writes_of(tree: FileTree, actions: list[Action], cwd: str) -> list[Write]:
    """A file that is reached through a link is listed under both its names."""
    writes = []
    for action in actions:
        if action.tool == EDIT and action.path:
            writes += [Write(name, action) for name in _names(tree, tree.path(action.path))]
        elif action.typed and (names := _by_shell(tree, action.typed, cwd)):
            rest = _without_appends(action.typed)
            replaced = names if rest == action.typed else _by_shell(tree, rest, cwd)
            writes += [Write(name, action, appends=name not in replaced) for name in names]
    return writes


def _by_shell(tree: FileTree, command: str, cwd: str) -> dict[str, None]:
    names: list[str] = []
    for path, whole in written(command, cwd or tree.root):
        if not whole:
            names += _names(tree, path)
        elif (folder := tree.real(path)) is not None:
            names += islice(tree.files(folder), MAX_FILES)
    return dict.fromkeys(names)


def _without_appends(command: str) -> str:
    """The command with each append turned into a read, so that what it still writes is replaced."""
    keeping = r"(^|[;&|(\n])\s*(?:touch|tee\s+(?:-a|--append))(?=\s)"
    return re.sub(keeping, r"\1 cat", command).replace(">>", " <")


def _names(tree: FileTree, path: str) -> Iterator[str]:
    spelt = os.path.normpath(path).removeprefix(os.path.join(tree.root, "")).replace(os.sep, "/")
    if not os.path.isabs(spelt):
        yield spelt
    if (real := tree.real(path)) and real != spelt:
        yield real
