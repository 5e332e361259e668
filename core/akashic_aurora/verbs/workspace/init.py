"""The `aurora workspace init` verb."""

from __future__ import annotations

from typing import Annotated

from akashic_aurora.verbs.base.context import Context
from akashic_aurora.verbs.workspace.views import Scaffolded
from akashic_aurora.workspace import scaffolding
from akashic_aurora.workspace.file_tree import FileTree


def init(
    context: Context, *, example: Annotated[bool, "Add a worked example, allotment/."] = False
) -> Scaffolded:
    """Start a workspace: AGENT.md, me/profile.md and me/todo.md. No file is ever overwritten."""
    return Scaffolded(**vars(scaffolding.init(FileTree(context.project.root), example=example)))
