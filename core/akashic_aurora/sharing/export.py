"""Writing lessons, evidence and tasks to a shelf, around whatever people have done to its files."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from akashic_aurora.coordination import tasks
from akashic_aurora.memory.lessons import catalog
from akashic_aurora.sharing import evidence, last_read
from akashic_aurora.sharing.comparing import Copy, Standing, among
from akashic_aurora.sharing.documents import Document
from akashic_aurora.sharing.items import STAMP, Kind, spelt
from akashic_aurora.sharing.pickup import File, Pickup, Side, exclusively
from akashic_aurora.sharing.shelves import LESSONS, SHARED, SUFFIXES, TASKS, Shelf
from akashic_aurora.util import files
from akashic_aurora.util.errors import AuroraError

PUBLIC_FILE = 0o666


@dataclass
class Report:
    """`lessons` and `tasks` count all that the folder holds. `problems` name files left alone."""

    folder: str
    lessons: int = 0
    tasks: int = 0
    written: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def export(
    shelf: Shelf, chosen: Collection[str], prefer: Side | None, warn: Callable[[str], None]
) -> Report:
    """Write the chosen. The project's shelf also gets its other lessons refreshed, and the tasks.

    Where one of the chosen differs from its file, the side to `prefer` wins.
    """
    with exclusively(shelf.store):
        pickup = Pickup(shelf, warn, whole=True, preferred=dict.fromkeys(chosen, prefer))
        pickup.run()
        writer = _Writer(pickup)
        index = shelf.store.index
        lessons = {each for each in chosen if catalog.get(index, each)}
        if shelf.origin == SHARED:
            lessons.update(_with_merges(shelf, (i for part, i in pickup.held if part == LESSONS)))
            writer.items(pickup.tasks, tasks.ids(index))
        writer.items(pickup.lessons, sorted(lessons))
        marks = evidence.held(shelf.store, lessons) - pickup.marks
        for name, document in evidence.documents(marks):
            writer.write(name, document, None)
        return _finish(shelf, writer.report, pickup.problems.values())


def remove(shelf: Shelf, lesson_ids: Collection[str], warn: Callable[[str], None]) -> Report:
    with exclusively(shelf.store):
        pickup, report = Pickup(shelf, warn), Report(shelf.label)
        pickup.run()
        if absent := [each for each in lesson_ids if (LESSONS, each) not in pickup.held]:
            raise AuroraError(f"{absent[0]} has no file in {shelf.label}: nothing was removed")
        for name in (pickup.held[LESSONS, each] for each in lesson_ids):
            files.remove(shelf.path(name))
            report.removed.append(f"{shelf.label}/{name}")
        return _finish(shelf, report, ())


def lessons_on(shelf: Shelf) -> set[str]:
    readings = last_read.load(shelf, shelf.listing())
    return {each.id for name, each in readings.items() if name.startswith(LESSONS)}


def _finish(shelf: Shelf, report: Report, problems: Iterable[str]) -> Report:
    """Read back what was written, which is what puts it on record as agreed."""
    Pickup(shelf, lambda _: None).run()
    parts = [name.partition("/")[0] for name in shelf.listing()]
    report.lessons, report.tasks = parts.count(LESSONS), parts.count(TASKS)
    report.problems = [*problems]
    return report


def _with_merges(shelf: Shelf, lesson_ids: Iterable[str]) -> Iterable[str]:
    """A merged lesson is shared in the place of its members, or a clone would be left with none."""
    for lesson_id in lesson_ids:
        while lesson_id and catalog.get(shelf.store.index, lesson_id):
            yield lesson_id
            lesson_id = catalog.merged_into(shelf.store.index, lesson_id)


class _Writer:
    def __init__(self, pickup: Pickup) -> None:
        self.pickup = pickup
        self.shelf = pickup.shelf
        self.report = Report(self.shelf.label)

    def items(self, kind: Kind, item_ids: Iterable[str]) -> None:
        for item_id in item_ids:
            held = self.pickup.held.get((kind.part, item_id))
            name = held or f"{kind.part}/{kind.stem(item_id)}{SUFFIXES[0]}"
            try:
                if not held:
                    self.write(name, self._new(kind, item_id), None)
                elif file := self.pickup.files.get(held):
                    self._refresh(file)
            except ValueError as error:
                self.pickup.complain(name, f"was not written: {error}")

    def write(self, name: str, document: Document, old: Document | None) -> None:
        path = self.shelf.path(name)
        try:
            if os.path.lexists(path) and not (old and Document.read(path).data == old.data):
                raise ValueError("something else is there now: move it, and try again")
            document.write(path, PUBLIC_FILE if self.shelf.origin == SHARED else files.PRIVATE_FILE)
        except ValueError as error:
            self.pickup.complain(name, f"was not written: {error}")
        else:
            self.report.written.append(f"{self.shelf.label}/{name}")

    def _new(self, kind: Kind, item_id: str) -> Document:
        here = kind.here(item_id, None)
        assert here
        past = kind.past(item_id)
        stamps = {name: past.stamp(name, here) for name in kind.defaults}
        worth = {
            name: stamp
            for name, stamp in stamps.items()
            if stamp or name in kind.always or here.values[name] != kind.defaults[name]
        }
        fields = {"id": item_id} | _stamped(here, worth) | kind.additions(item_id, None)
        return Document().edited(fields, {})

    def _refresh(self, file: File) -> None:
        kind, sheet = file.kind, file.sheet
        is_forced = self.pickup.preferred.get(sheet.id) == "store"
        if not (here := kind.here(sheet.id, None if is_forced else sheet)):
            return
        past, standings = kind.past(sheet.id), self.pickup.standings(file)
        stamps = {}
        for name, standing in standings.items():
            if standing is Standing.BEHIND:
                stamps[name] = past.stamp(name, here)
            elif is_forced and here.values[name] != sheet.values[name]:
                stamps[name] = max(past.stamp(name, here), here.worked)
        # Every store must see that the value in the file is the later one.
        stamps = {name: max(e, sheet.stamps.get(name, 0) + 1) for name, e in stamps.items()}
        if not is_forced:
            self.pickup.clash(file, among(standings, Standing.CLASH, Standing.UNKNOWN))
        if changes := _stamped(here, stamps) | kind.additions(sheet.id, sheet):
            self.write(
                file.name, file.document.edited(changes, _order(file, changes)), file.document
            )


def _stamped(here: Copy, stamps: dict[str, int]) -> dict[str, Any]:
    fields = {}
    for name, stamp in stamps.items():
        fields[name] = here.values[name]
        if stamp:
            fields[name + STAMP] = spelt(stamp)
    return fields


def _order(file: File, changes: Collection[str]) -> dict[str, str]:
    """For each field, the one before it in the file. Edits to different fields then merge."""
    present = {*file.document.fields(), *changes}
    usual = ["id", *(each for name in file.kind.defaults for each in (name, name + STAMP))]
    names = [name for name in usual if name in present]
    return dict(zip(names[1:], names, strict=False))
