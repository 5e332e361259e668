"""The task queue in `research/`, where a task is one file that moves between three folders."""

from __future__ import annotations

import hashlib
import itertools
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from akashic_aurora.fleet.research import tasks
from akashic_aurora.fleet.research.tasks import Status, Task
from akashic_aurora.fleet.research.web_pages import Library
from akashic_aurora.store.project import Project
from akashic_aurora.util import files
from akashic_aurora.util.encodings import decode_text
from akashic_aurora.util.errors import AuroraError, BusyError
from akashic_aurora.util.file_locks import NO_WAIT, Patience, locked
from akashic_aurora.util.text import clean

FOLDERS: dict[Status, str] = {
    "queued": "queue",
    "failed": "queue",
    "drafted": "drafts",
    "escalated": "drafts",
    "accepted": "reviewed",
}
SUFFIXES = (".md", ".markdown", ".txt")
MAX_FILE_BYTES = 1_000_000
# File systems allow 255, and a rewrite needs room for a suffix.
MAX_NAME_BYTES = 200
MAX_SLUG_BYTES = 60
PUBLIC_FILE = 0o666
# Long enough to outwait a listing that is only looking at the lock.
_GLANCE = Patience(0.2, 0.2)


class BadFileError(AuroraError):
    """One task's file cannot be used. The others can."""


class Claim:
    """The lock's file has a byte for each attempt that was begun and never ended."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self.deaths = os.fstat(descriptor).st_size

    def begin(self) -> None:
        os.ftruncate(self._descriptor, self.deaths + 1)

    def end(self) -> None:
        os.ftruncate(self._descriptor, 0)


class Desk:
    """`problems` names each file that was passed over, with the reason."""

    def __init__(self, project: Project) -> None:
        self.root = Path(project.root)
        self.private = Path(project.store, "research")
        self.library = Library(self.private / "pages")
        self.problems: dict[Path, str] = {}

    def add(self, question: str, notes: str, **fields: Any) -> Task:
        """Raises ValueError if the file could not be read back."""
        text = tasks.new(question, notes, fields)
        slug = re.sub(r"[\W_]+", "-", question.lower()).encode()[:MAX_SLUG_BYTES]
        stem = slug.decode(errors="ignore").strip("-")
        taken = {path.stem.casefold() for path in self._paths()} | {"readme"}
        (folder := self._folder("queue")).mkdir(parents=True, exist_ok=True)
        for number in itertools.count(1):
            path = folder / (f"{stem}.md" if number == 1 else f"{stem}-{number}.md")
            if path.stem.casefold() not in taken:
                task = tasks.parse(path, text)
                with suppress(FileExistsError), path.open("xb") as file:
                    file.write(text.encode())
                    break
        return task

    def tasks(self) -> list[Task]:
        """In the order of the folders, and within one the oldest first."""
        found: dict[str, Task] = {}
        for path in reversed(self._paths()):
            try:
                if other := found.get(path.stem):
                    raise self._bad(path, f"{self.name(other.path)} has the same name: rename one")
                found[path.stem] = self.read(path)
            except BadFileError as error:
                if os.path.lexists(path):  # or else another shift has just moved it
                    self.problems[path] = str(error)
        return list(reversed(found.values()))

    def find(self, name: str) -> Task:
        for task in self.tasks():
            if task.id in (name, Path(name).stem):
                return task
        broken = (problem for path, problem in self.problems.items() if path.stem == name)
        raise AuroraError(next(broken, f"no research task {name!r}: see `aurora research list`"))

    def read(self, path: Path) -> Task:
        try:
            if path.is_symlink() or not path.is_file():
                raise ValueError("it is gone, or is not a regular file")
            if clean(path.name) != path.name:
                raise ValueError("its name is not printable text: rename it")
            if len(path.name.encode()) > MAX_NAME_BYTES:
                raise ValueError("its name is too long: shorten it")
            if path.stat().st_size > MAX_FILE_BYTES:
                raise ValueError("it is over 1 MB: shorten it")
            return tasks.parse(path, decode_text(path.read_bytes()))
        except (OSError, ValueError) as error:
            raise self._bad(path, getattr(error, "strerror", None) or str(error)) from None

    def move(self, task: Task, status: Status, article: str = "", **fields: Any) -> Task:
        """Call it with the claim held. A kill leaves the file whole, and in one place."""
        path = self._folder(FOLDERS[status]) / task.path.name
        if path != task.path and os.path.lexists(path):
            raise self._bad(task.path, f"{self.name(path)} has the same name: rename one")
        # It is read again, as a person may have edited it meanwhile.
        text = self.read(task.path).rewritten({"status": status, "reasons": []} | fields, article)
        try:
            moved = tasks.parse(path, text)
        except ValueError:
            raise self._bad(task.path, "its front matter cannot be added to: simplify it") from None
        path.parent.mkdir(exist_ok=True)
        files.replace(str(task.path), text.encode(), PUBLIC_FILE)
        os.replace(task.path, path)
        return moved

    @contextmanager
    def claim(self, task: Task) -> Iterator[Claim]:
        """Raises BusyError if another process has the task. The claim dies with this one."""
        lock = self._lock(task)
        lock.parent.mkdir(files.PRIVATE_FOLDER, parents=True, exist_ok=True)
        with locked(str(lock), _GLANCE) as descriptor:
            yield Claim(descriptor)

    def status(self, task: Task) -> Status:
        return "running" if task.status == "queued" and is_held(self._lock(task)) else task.status

    def name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def _bad(self, path: Path, reason: str) -> BadFileError:
        return BadFileError(f"{clean(self.name(path))}: {reason}")

    def _lock(self, task: Task) -> Path:
        return self.private / "claims" / hashlib.sha256(os.fsencode(task.id)).hexdigest()[:24]

    def _folder(self, name: str) -> Path:
        folder = self.root / "research" / name
        if not folder.resolve().is_relative_to(self.root.resolve()):
            raise AuroraError(
                f"research/{name} is a link that leaves the project: make it a folder"
            )
        return folder

    def _paths(self) -> list[Path]:
        return [
            path
            for name in dict.fromkeys(FOLDERS.values())
            for path in sorted(self._folder(name).glob("[!.]*"), key=_age)
            if path.suffix.lower() in SUFFIXES and path.stem.lower() != "readme"
        ]


def is_held(lock: Path) -> bool:
    try:
        if lock.exists():
            with locked(str(lock), NO_WAIT, shared=True):
                pass
    except BusyError:
        return True
    except OSError:  # a store that is read-only here
        pass
    return False


def _age(path: Path) -> tuple[int, str]:
    try:
        return path.lstat().st_mtime_ns, path.name
    except OSError:
        return 0, path.name
