"""Keeping the notes of instruction files level with those files, in each working tree."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from akashic_aurora.memory.importing import instruction_files
from akashic_aurora.memory.importing.importer import Tally, import_records
from akashic_aurora.memory.importing.markdown import markdown_records, split_file
from akashic_aurora.memory.importing.scope import Scope, scope_of
from akashic_aurora.memory.lessons import listings
from akashic_aurora.memory.lessons.lesson import NOTES
from akashic_aurora.memory.rules import followed_files
from akashic_aurora.store import faults
from akashic_aurora.store.project import Project
from akashic_aurora.store.store import Store
from akashic_aurora.util.encodings import decode_text
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.file_locks import locked

MAX_BYTES = 1 << 20
MAX_FILES = 500
MAX_DEPTH = 5


@dataclass
class File:
    """`roots` are the instruction files that it is, or that include it."""

    name: str
    text: str
    scope: Scope
    roots: set[str] = field(default_factory=set)
    loaded_by: set[str] = field(default_factory=set)


class Reading:
    """A working tree's instruction files with all that they include, each read once."""

    def __init__(self, project: Project, first: Sequence[str]) -> None:
        """Of two files that say the same, the one that is read `first` keeps the note."""
        self.project = project
        self.files: dict[str, File] = {}
        self.problems: dict[str, str] = {}
        found = instruction_files.find_files(project)
        # Looked at before they are read, so that a change meanwhile is seen next time.
        self.stamps: dict[str, str] = {}
        for name in (*instruction_files.AT_ROOT, *instruction_files.FOLDERS):
            self._stamp(name)
        for name in dict.fromkeys([*first, *found]):
            self._read(name, name, None, instruction_files.loaded_by(name, found), 0)

    def records(
        self, whole: Sequence[str], *, checkable: bool
    ) -> Iterator[tuple[File, int, dict[str, Any]]]:
        """The notes of the `whole` files, and the `checkable` rules of the others, with lines."""
        said: dict[str, str] = {}
        for file in self.files.values():
            is_whole = bool(file.roots.intersection(whole))
            for line, record in markdown_records(file.text, file.name, file.scope):
                if not (is_whole or (checkable and record.get("check"))):
                    continue
                # People keep copies of one file under each harness's name.
                gist = repr([record.get(name) for name in ("fix", "check", "paths")])
                if said.setdefault(gist, file.name) == file.name:
                    yield file, line, record

    def _stamp(self, name: str) -> None:
        self.stamps.setdefault(name, followed_files.stamp(self.project.root, name))

    def _read(self, name: str, root: str, outer: Scope | None, by: set[str], depth: int) -> None:
        self._stamp(name)
        if not instruction_files.is_inside(self.project, name):
            return
        real = os.path.realpath(os.path.join(self.project.root, name))
        if real not in self.files:
            try:
                text = self._text(real)
            except (OSError, ValueError) as error:
                self.problems[name] = f"{name}: {getattr(error, 'strerror', error)}"
                return
            own = scope_of(name, split_file(text)[0])
            has_own = instruction_files.is_instruction_file(name) or own.globs
            scope = own if has_own or not outer else replace(outer, always=False)
            self.files[real] = File(name, text, scope)
        file = self.files[real]
        by = set() if file.scope.globs or file.scope.on_request else by
        if root in file.roots and by <= file.loaded_by:
            return
        file.roots.add(root)
        file.loaded_by |= by
        for each in instruction_files.includes(file.text, name) if depth < MAX_DEPTH else ():
            self._read(each, root, file.scope, instruction_files.including(by), depth + 1)

    def _text(self, path: str) -> str:
        if len(self.files) >= MAX_FILES:
            raise ValueError(f"the project has over {MAX_FILES} instruction files")
        with open(path, "rb") as stream:
            data = stream.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise ValueError(f"it is over the limit of {MAX_BYTES >> 20} MB, so split it")
        return decode_text(data)


def follow(
    store: Store,
    warn: Callable[[str], None],
    *,
    whole: Sequence[str] = (),
    checkable: bool = False,
    author: str = "its file",
    writer: str = "",
) -> Tally:
    """Read the followed files again, and from now on these `whole` files too.

    With `checkable`, also the rules with a check in every instruction file. A fault in a file that
    is named raises ValueError. Any other file with a fault keeps the notes that it had. The tally
    is that of the named files.
    """
    store.create()
    with locked(store.file("following.lock"), store.patience):
        store.index.catch_up()
        memo = followed_files.load(store)
        memo["whole"] = [*dict.fromkeys([*memo["whole"], *_imported_before(store, memo), *whole])]
        memo["checkable"] |= checkable
        before = [name for tree in memo["trees"].values() for name in tree["sources"]]
        first = filter(instruction_files.is_instruction_file, before)
        reading = Reading(store.project, [*first, *memo["whole"]])
        for name, problem in reading.problems.items():
            if name in whole:
                raise ValueError(problem)
            warn(f"{problem}; it was skipped")
        records = [*reading.records(memo["whole"], checkable=memo["checkable"])]
        memo["trees"] = {root: tree for root, tree in memo["trees"].items() if os.path.isdir(root)}
        memo["trees"][store.project.root] = _tree(store, reading, records)
        in_use = {each for tree in memo["trees"].values() for each in tree["ids"]}
        named = {*whole, *(e.name for e in reading.files.values() if e.roots.intersection(whole))}
        others = {*before, *memo["whole"], *(file.name for file, _, _ in records)} - named

        def take(names: set[str], by: str) -> Tally:
            placed = [(f"{e.name}: line {at}", each) for e, at, each in records if e.name in names]
            sources = {NOTES + name for name in names - reading.problems.keys()}
            return import_records(store, placed, author, by, sources=sources, in_use=in_use)

        tally = take(named, writer)
        take(others, "")
        followed_files.save(store, memo)
    return tally


def catch_up(store: Store, warn: Callable[[str], None], *, checkable: bool = False) -> None:
    """Whatever is wrong with the files, the caller goes on with what the store has."""
    try:
        follow(store, warn, checkable=checkable)
    except (AuroraError, OSError, ValueError) as error:
        warn(f"instruction files were not read: {error}")
    except Exception as error:  # noqa: BLE001
        # Every verb comes through here, so one pulled file could otherwise stop them all.
        faults.record(store.path, fault := faults.describe(error))
        warn(f"instruction files were not read: internal error, {fault}")


def _tree(
    store: Store, reading: Reading, records: list[tuple[File, int, dict[str, Any]]]
) -> followed_files.Tree:
    files = reading.files.values()
    unread = (
        e for name in reading.problems for e in listings.from_source(store.index, NOTES + name)
    )
    return {
        "stamps": reading.stamps,
        "sources": [*dict.fromkeys([*(file.name for file, _, _ in records), *reading.problems])],
        "ids": [record["id"] for _, _, record in records] + [each.lesson.id for each in unread],
        "scoped": [file.name for file in files if file.scope.globs],
        "loaded": {file.name: sorted(file.loaded_by) for file in files if file.loaded_by},
    }


def _imported_before(store: Store, memo: followed_files.Memo) -> list[str]:
    """The instruction files that were imported before any was followed."""
    sources = [] if memo["trees"] else listings.own_sources(store.index, NOTES)
    return [
        *filter(instruction_files.is_instruction_file, (e.removeprefix(NOTES) for e in sources))
    ]
