"""The `aurora workspace add-app` verb."""

from __future__ import annotations

from typing import Annotated

from akashic_aurora.verbs.base.context import Context
from akashic_aurora.verbs.workspace.views import Scaffolded
from akashic_aurora.workspace import scaffolding
from akashic_aurora.workspace.file_tree import FileTree


def add_app(context: Context, path: Annotated[str, "PROJECT/APP."]) -> Scaffolded:
    """Add an app to a project: a folder with an orient file, a state file and a procedure."""
    return Scaffolded(**vars(scaffolding.add_app(FileTree(context.project.root), path)))
