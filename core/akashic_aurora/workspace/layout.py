"""The layout contract: which folders are projects and apps, and what each must hold."""

from __future__ import annotations

from collections import defaultdict

from akashic_aurora.workspace.file_tree import (
    PLAN,
    PROFILE,
    REFERENCE,
    SPEC,
    STATE,
    TODO,
    FileTree,
    base_name,
    folder_of,
    is_procedure,
    managed,
)
from akashic_aurora.workspace.precheck import ORIENT

ROOT, PROJECT, APP = "root", "project", "app"
REQUIRED = {
    ROOT: (ORIENT, PROFILE, TODO),
    PROJECT: (ORIENT, SPEC, PLAN, "run-interview.md", "run-planning.md"),
    APP: (ORIENT, STATE),
}
SECTIONS = {
    SPEC: ("Goal", "Current state", "Obstacles", "Success", "Unknowns"),
    PLAN: ("First step", "Roadmap", "Destination", "Open work", "Changelog"),
}


class Layout:
    """`scopes` gives the kind of each scope's folder. The repository's other folders have none."""

    def __init__(self, tree: FileTree) -> None:
        self.files = [*tree.files()]
        self.inside: dict[str, set[str]] = defaultdict(set)
        for name in self.files:
            self.inside[folder_of(name)].add(base_name(name))
        self.scopes = {"": ROOT}
        for folder in sorted(self.inside):
            if folder and (kind := self._kind(folder)):
                self.scopes[folder] = kind

    def scope_of(self, name: str) -> str:
        return max((scope for scope in self.scopes if name.startswith(scope)), key=len)

    def is_ours(self, name: str) -> bool:
        """Whether a file belongs to the workspace, and not to the repository around it."""
        return bool(self.scope_of(name)) or name.startswith("me/") or managed(name) == ORIENT

    def reference_folder(self, name: str) -> str:
        """The source, reference or report folder of a project or app that holds a file, or ""."""
        scope = self.scope_of(name)
        first, inside, _ = name.removeprefix(scope).partition("/")
        return f"{scope}{first}/" if scope and inside and first.lower() in REFERENCE else ""

    def _kind(self, folder: str) -> str:
        names = {name.lower() for name in self.inside[folder]}
        if folder.count("/") == 1:
            # A lone plan.md, as in a docs folder, is no sign of a project.
            signs = names.intersection(REQUIRED[PROJECT])
            is_project = ORIENT in self.inside[folder] or len(signs) > 1
            return PROJECT if is_project and folder != "me/" and folder[0] != "." else ""
        is_placed = folder.count("/") == 2 and self.scope_of(folder)
        is_app = ORIENT in self.inside[folder] or STATE in names or any(map(is_procedure, names))
        return APP if is_placed and is_app and not self.reference_folder(folder) else ""
