"""Shelves: the two folders of shared files. Hooks list them, so it uses little of the library."""

from __future__ import annotations

import os
import zlib
from contextlib import suppress

from akashic_aurora.store.settings import Settings
from akashic_aurora.util import homes
from akashic_aurora.util.errors import AuroraError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store.store import Store

# The origins of their lessons.
SHARED = "shared"
USER_WIDE = "user-wide"

LESSONS = "lessons"
TASKS = "tasks"
EVIDENCE = "evidence"
SUFFIXES = (".yaml", ".yml")
# The folder in a store that remembers what each view of a shelf held.
VIEWS = "views"


class Shelf:
    """A folder of shared files, as one store sees it.

    `label` is its path for a reader. Each branch of each worktree is another `view` of it.
    """

    def __init__(self, store: Store, origin: str, folder: str, label: str, view: str = "") -> None:
        self.store = store
        self.origin = origin
        self.folder = folder
        self.label = label
        self._view = view

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def listing(self) -> dict[str, str]:
        """Each file's name, and a signature that changes when the file does."""
        found = {}
        for part in (LESSONS, TASKS, EVIDENCE) if self.origin == SHARED else (LESSONS, EVIDENCE):
            if os.path.islink(self.path(part)):
                continue
            with suppress(OSError), os.scandir(self.path(part)) as entries:
                for entry in entries:
                    if entry.name.lower().endswith(SUFFIXES) and entry.name[0] != ".":
                        found[f"{part}/{entry.name}"] = _signature(entry)
        return dict(sorted(found.items()))

    def memo(self, suffix: str) -> str:
        """Where the store keeps a note about this view. A copy of the store starts afresh."""
        view = zlib.crc32(os.fsencode(f"{self.folder} {self._view}"))
        name = f"{self.origin}-{self.store.origin}-{view:08x}{suffix}"
        return os.path.join(self.store.path, VIEWS, name)


def of_project(store: Store) -> Shelf:
    """The setting arrives with a clone, so it must not lead to anything but a project's folder."""
    root, given = os.path.realpath(store.project.root), Settings(store).shared_folder
    steps = given.replace("\\", "/").split("/")
    folder = os.path.realpath(os.path.join(root, *steps))
    label = folder.removeprefix(os.path.join(root, "")).replace(os.sep, "/")
    if (
        os.path.isabs(given)
        or os.path.isabs(label)
        or given.startswith(("~", "\\"))
        or ".." in steps
        or ".git" in (step.lower().rstrip(". ") for step in (*steps, *label.split("/")))
        or os.path.join(folder, "").startswith(os.path.join(store.path, ""))
    ):
        raise AuroraError(
            f"shared_folder is {given!r}, and must be a folder inside the project and outside"
            " .git: change it in aurora.toml, or with `aurora settings set`"
        )
    return Shelf(store, SHARED, folder, label, _branch(root))


def of_user(store: Store) -> Shelf:
    folder = homes.data()
    return Shelf(store, USER_WIDE, folder, folder)


def readable(store: Store) -> list[Shelf]:
    """The project's comes first, so that its lessons win over the user's of the same id."""
    found = []
    with suppress(AuroraError):  # `share` says why
        found.append(of_project(store))
    # A look around some folder that is no project must not leave a store in it.
    if store.exists() or store.project.git:
        found.append(of_user(store))
    return found


def _signature(entry: os.DirEntry[str]) -> str:
    try:
        status = entry.stat(follow_symlinks=False)
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _branch(root: str) -> str:
    git = os.path.join(root, ".git")
    with suppress(OSError):
        if os.path.isfile(git):  # a worktree
            with open(git, "rb") as link:
                git = os.path.join(root, os.fsdecode(link.readline().strip()[len("gitdir: ") :]))
        with open(os.path.join(git, "HEAD"), "rb") as head:
            return os.fsdecode(head.readline())
    return ""
