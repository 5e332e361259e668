"""A path argument as lessons and the story name it."""

from __future__ import annotations

import os

from akashic_aurora.store.actions import MAX_COMMAND, admit
from akashic_aurora.verbs.base.context import Context


def relative(context: Context, path: str) -> str:
    """A path from the working folder, or from the root if only that makes sense of it."""
    project, path = context.project, admit(path, MAX_COMMAND)
    here = project.relative(path, os.getcwd())
    rooted = os.path.exists(os.path.join(project.root, path)) and not os.path.exists(path)
    return project.relative(path) if rooted or os.path.isabs(here) else here
