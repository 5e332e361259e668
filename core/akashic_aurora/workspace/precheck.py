"""The precheck: a fast path by which a repository with no orient files skips the workspace."""

from __future__ import annotations

import os
from contextlib import suppress

from akashic_aurora.shell.steps import Step, parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from akashic_aurora.store.actions import Action
    from akashic_aurora.store.project import Project

ORIENT = "AGENT.md"
# What a code repository calls its orient files.
AGENTS = "AGENTS.md"
VENDORED = frozenset(
    """.git .tox .venv Pods bower_components node_modules site-packages third_party vendor
    venv""".split()
)
MAX_WORDS = 24
_SWEEPERS = ("rm", "mv", "cp", "rsync", "trash", "xargs", "eval", "dd")
_GIT_SWEEPERS = frozenset(("rm", "mv", "restore", "checkout"))
_FIND_SWEEPERS = frozenset(("-delete", "-exec", "-execdir"))


class Visit:
    """Where one hook event takes an agent: the `paths` that it names, and the orient files above.

    Most repositories have an AGENTS.md at the root and no other. Alone, it is the harness's
    business, unless it could hold rules.
    """

    def __init__(self, project: Project, actions: list[Action], cwd: str) -> None:
        root, cwd = project.root, cwd or project.root
        named = (path for each in actions for path in _named(each, cwd)) if actions else [cwd]
        relative = dict.fromkeys(
            project.relative(path) for path in named if path != root and "\0" not in path
        )
        self.paths = [path for path in relative if not os.path.isabs(path)]
        self.orient_files = orient_files(root, self.paths)
        sweeps = bool(self.orient_files) and any(map(_sweeps, actions))
        if self.orient_files == [AGENTS] and not _has_fence(os.path.join(root, AGENTS)):
            self.orient_files = []
        self.could_meet_a_rule = bool(self.orient_files) or sweeps


def orient_files(root: str, paths: Iterable[str]) -> list[str]:
    """Those of the root and of each folder on the way to `paths`, from the top down."""
    folders = {"": True}
    for path in paths:
        folder = ""
        for part in path.split("/"):
            folder += f"{part}/"
            if folder not in folders:
                folders[folder] = part not in VENDORED and os.path.isdir(f"{root}/{folder}")
            if not folders[folder]:
                break
    names = (each + name for each in folders if folders[each] for name in (AGENTS, ORIENT))
    return [name for name in names if os.path.isfile(f"{root}/{name}")]


def _named(action: Action, cwd: str) -> Iterator[str]:
    if action.path:
        yield action.path
    if not action.command:
        return
    yield cwd
    words = []
    for step in parse(action.command):
        if step.program in ("cd", "pushd"):
            words.append(cwd := os.path.join(cwd, *step.operands[:1]))
        elif step.program not in ("echo", "printf"):
            words += [os.path.join(cwd, word) for word in (*step.words[:1], *step.operands)]
        words += [os.path.join(cwd, word) for word in step.writes]
    yield from [word for word in dict.fromkeys(words) if word.isprintable()][:MAX_WORDS]


def _sweeps(action: Action) -> bool:
    """Whether a command could change files in folders that none of its words name."""
    return any(
        step.program in _SWEEPERS
        or (step.program == "git" and not _GIT_SWEEPERS.isdisjoint(step.args))
        or (step.program == "find" and not _FIND_SWEEPERS.isdisjoint(step.args))
        or (step.program in ("bash", "sh", "zsh", "dash") and (step.flags or len(step.args) < 2))
        or (_writes(step) and any(mark in step.text for mark in "*?$`{"))
        for step in (parse(action.command) if action.command else ())
    )


def _writes(step: Step) -> bool:
    named = step.program in ("tee", "touch", "truncate", "shred", "unlink", "ln", "install")
    return named or step.edits or bool(step.writes)


def _has_fence(path: str) -> bool:
    with suppress(OSError), open(path, "rb") as file:
        head = file.read(256).replace(b"\0", b"")
        return b"---" in head or b"+++" in head
    return True
