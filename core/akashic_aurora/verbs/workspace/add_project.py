"""The `aurora workspace add-project` verb."""

from __future__ import annotations

from typing import Annotated

from akashic_aurora.verbs.base.context import Context
from akashic_aurora.verbs.workspace.views import Scaffolded
from akashic_aurora.workspace import scaffolding
from akashic_aurora.workspace.file_tree import FileTree


def add_project(context: Context, name: Annotated[str, "The project's folder."]) -> Scaffolded:
    """Add a project, with its orient file, spec, plan and procedures, or restore missing ones."""
    return Scaffolded(**vars(scaffolding.add_project(FileTree(context.project.root), name)))
