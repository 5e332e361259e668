"""`/mounts`: lessons, tasks and chosen folders, read where they are on each use."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from akashic_aurora.coordination import tasks
from akashic_aurora.gates.screening import screen_lessons
from akashic_aurora.memory.lessons import catalog, listings
from akashic_aurora.memory.recall.matches import Match
from akashic_aurora.space.limits import Limits, RefusalError
from akashic_aurora.space.walking import Branch
from akashic_aurora.store.masking import mask
from akashic_aurora.store.project import Project
from akashic_aurora.store.store import Store
from akashic_aurora.util.encodings import decode_text

BUILT_IN = ("lessons", "tasks")
_LESSON_FIELDS = "id kind trigger tried result fix command error paths tags author origin".split()
_TASK_FIELDS = "id title body status priority parent owner author".split()


def descriptor(source: str = "") -> dict[str, str]:
    """All that is stored of a mount. With no `source` it is detached."""
    return {"kind": "folder", "source": source, "access": "read", "locality": "local"}


def chosen_folder(project: Project, given: Path) -> str:
    folder = Path(os.path.realpath(given.expanduser()))
    if not folder.is_dir():
        raise RefusalError(f"there is no folder {given}: give one that exists")
    if _is_private(project, folder):
        raise RefusalError(f"{given} is git's or Aurora's own: mount another folder")
    if mask(str(folder)) != str(folder):
        raise RefusalError("a secret seems to be in that folder's path: rename it")
    return str(folder)


def branch(store: Store, chosen: dict[str, Any], limits: Limits) -> Branch:
    def folder(name: str) -> Any:
        if not (source := chosen[name].get("source")):
            raise RefusalError(
                f"the mount {name} is detached: a person can `aurora space mount` it"
            )
        return _Folder(store.project, Path(source), limits).node(Path(source))

    built_in = {"lessons": partial(_lessons, store), "tasks": partial(_tasks, store)}
    return Branch.of({name: partial(folder, name) for name in chosen} | built_in)


def _lessons(store: Store) -> Branch:
    def shown(entries: list[catalog.CatalogEntry]) -> dict[str, Any]:
        passed = (e.lesson for e in screen_lessons(store, [Match(e.lesson) for e in entries]))
        return {e.id: {name: getattr(e, name) for name in _LESSON_FIELDS} for e in passed}

    def every() -> dict[str, Any]:
        return shown(listings.active(store.index))

    def one(name: str) -> Any:
        entry = catalog.get(store.index, name)
        return shown([entry] if entry and entry.active else [])[name]

    return Branch(every, one, every)


def _tasks(store: Store) -> Branch:
    def shown(task: tasks.Task) -> dict[str, Any]:
        return {name: getattr(task, name) for name in _TASK_FIELDS}

    def every() -> dict[str, Any]:
        found = tasks.listed(store.index, closed=True)
        return {task.id: shown(task) for task in sorted(found, key=lambda task: task.id)}

    def one(name: str) -> Any:
        if not (task := tasks.get(store.index, name)):
            raise KeyError(name)
        return shown(task)

    return Branch(every, one, every)


class _Folder:
    def __init__(self, project: Project, root: Path, limits: Limits) -> None:
        self._project = project
        self._root = root
        self._limits = limits

    def node(self, path: Path) -> Any:
        """What is out of bounds is not there."""
        if not self._shows(path):
            raise KeyError(path.name)
        if path.is_dir():
            return Branch(partial(self._names, path), partial(self._child, path))
        shown = path.relative_to(self._root)
        try:
            with path.open("rb") as file:
                data = file.read(self._limits.value_bytes + 1)
            if len(data) > self._limits.value_bytes:
                raise ValueError(f"it is over {self._limits.value_bytes:,} bytes")
            return mask(decode_text(data))
        except (OSError, ValueError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            raise RefusalError(f"cannot read {shown}: {reason}") from None

    def _child(self, folder: Path, name: str) -> Any:
        if name in ("", ".", "..") or os.path.basename(name) != name:
            raise KeyError(name)
        return self.node(folder / name)

    def _names(self, folder: Path) -> list[str]:
        try:
            found = [each.name for each in folder.iterdir() if self._shows(each)]
        except OSError as error:
            raise RefusalError(f"cannot list {folder.name}: {error.strerror}") from None
        return [mask(name) for name in found if name.isprintable()]

    def _shows(self, path: Path) -> bool:
        with suppress(OSError, ValueError):
            real = Path(os.path.realpath(path))
            # A link to a folder could lead in a circle, and what is in bounds has its own name.
            is_plain = real.is_file() or (real.is_dir() and real == path)
            is_inside = real.is_relative_to(self._root)
            return is_plain and is_inside and not _is_private(self._project, real)
        return False


def _is_private(project: Project, path: Path) -> bool:
    folded = Path(str(path).casefold())  # some file systems ignore case
    own = (os.path.realpath(each).casefold() for each in (project.git, project.store) if each)
    return ".git" in folded.parts or any(map(folded.is_relative_to, own))
