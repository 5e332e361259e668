"""What wiring needs of git: the worktrees, and keeping this machine's paths out of commits."""

from __future__ import annotations

import os
from pathlib import Path

from akashic_aurora.store.project import Project
from akashic_aurora.util.git import run_git

MARK = b"# Added by `aurora init`\n"


def worktrees(project: Project) -> list[str]:
    """The root of each, this one first."""
    roots = [project.root]
    if project.git:
        git = Path(project.git)
        roots += [str(git.parent)] if git.name == ".git" else []
        for link in git.glob("worktrees/*/gitdir"):
            roots.append(
                os.path.realpath((link.parent / os.fsdecode(link.read_bytes().strip())).parent)
            )
    return list(dict.fromkeys(roots))


def tracks(project: Project, name: str) -> bool:
    return _succeeds(project, "ls-files", "--error-unmatch", name)


def ignores(project: Project, name: str) -> bool:
    return _succeeds(project, "check-ignore", "--quiet", name)


def exclude(project: Project, name: str, *, wanted: bool) -> None:
    """Add a file at the root to the clone's private ignore list, or take it off again."""
    if not project.git:
        return
    path = Path(project.git, "info", "exclude")
    before = path.read_bytes() if path.exists() else b""
    entry = b"\n" + MARK + f"/{name}\n".encode()
    after = before.replace(entry, b"") + (entry if wanted else b"")
    if (entry in before) != wanted:
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(after)


def _succeeds(project: Project, *arguments: str) -> bool:
    return bool(project.git) and run_git(project.root, *arguments) is not None
