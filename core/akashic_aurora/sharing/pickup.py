"""Bringing shared files into the store."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import PurePosixPath
from typing import Literal

from akashic_aurora.sharing import changes, evidence, last_read, shelves
from akashic_aurora.sharing.comparing import Standing, among
from akashic_aurora.sharing.documents import Document
from akashic_aurora.sharing.items import Kind, Sheet
from akashic_aurora.sharing.last_read import Reading
from akashic_aurora.sharing.lessons import Lessons
from akashic_aurora.sharing.shelves import EVIDENCE, LESSONS, SHARED, TASKS, Shelf
from akashic_aurora.sharing.tasks import Tasks
from akashic_aurora.store import faults
from akashic_aurora.store.events import Event
from akashic_aurora.store.masking import mask
from akashic_aurora.store.store import Store
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.file_locks import locked
from akashic_aurora.util.text import clean, gist

Side = Literal["store", "file"]
_ID = re.compile(r"""^id: *["']?([^\s"']+)""", re.MULTILINE)


@dataclass
class File:
    name: str
    kind: Kind
    document: Document
    sheet: Sheet


def pick_up(store: Store, warn: Callable[[str], None]) -> None:
    """Whatever is wrong with the files, the caller goes on with what the store has."""
    try:
        with exclusively(store):
            for shelf in shelves.readable(store):
                if changes.has_changed(shelf):
                    Pickup(shelf, warn).run()
    except (AuroraError, OSError) as error:
        warn(f"shared files were not read: {error}")
    except Exception as error:  # noqa: BLE001
        # Every verb comes through here, so one pulled file could otherwise stop them all.
        faults.record(store.path, fault := faults.describe(error))
        warn(f"shared files were not read: internal error, {fault}")


@contextmanager
def exclusively(store: Store) -> Iterator[None]:
    """A lock of its own, because reading many files takes longer than a hook can wait."""
    store.create()
    with locked(store.file("sharing.lock"), store.patience):
        store.index.catch_up()
        yield


class Pickup:
    """One reading of a shelf, `exclusively`: of the files that have changed, or of the `whole`.

    `held` has the name of each item's file, by its part and id, even if the file is faulty.
    `preferred` has the side that a person chose for some ids.
    """

    def __init__(
        self,
        shelf: Shelf,
        warn: Callable[[str], None],
        *,
        whole: bool = False,
        preferred: Mapping[str, Side | None] | None = None,
    ) -> None:
        self.shelf = shelf
        self.store = shelf.store
        self.preferred = preferred or {}
        self.lessons, self.tasks = Lessons(shelf), Tasks(shelf)
        self.files: dict[str, File] = {}
        self.marks: set[evidence.Mark] = set()
        self.problems: dict[str, str] = {}
        self.held: dict[tuple[str, str], str] = {}
        self._warn = warn
        self._listing = shelf.listing()
        earlier = last_read.load(shelf, self._listing)
        self._before = {(_part(name), each.id): each.digests for name, each in earlier.items()}
        self._readings = {name: replace(earlier.get(name, Reading())) for name in self._listing}
        for name, reading in self._readings.items():
            if whole or reading.signature != self._listing[name]:
                reading.signature = ""
            else:
                self.held[_part(name), reading.id] = name

    def run(self) -> None:
        for name, reading in self._readings.items():
            if not reading.signature:
                with self._naming(name):
                    self._read(name, reading)
        self._take_lessons()
        waiting = not self._take_tasks()
        last_read.save(self.shelf, self._readings, self._listing, waiting=waiting)

    def standings(self, file: File) -> dict[str, Standing]:
        kind, sheet = file.kind, file.sheet
        past, before = kind.past(sheet.id), self._before.get((kind.part, sheet.id), {})
        was_replaced = cache(lambda: last_read.was_replaced(self.shelf, file.name))
        if not (here := kind.here(sheet.id, sheet)):
            # An old branch does not bring back a lesson that has left with its file.
            has_gone = kind is self.lessons and self.lessons.has_gone(sheet.id)
            is_old = has_gone and (before or (last_read.is_new(self.shelf) and was_replaced()))
            return dict.fromkeys(kind.defaults, Standing.ELSEWHERE if is_old else Standing.NEWS)
        if self._is_the_teams(file):
            return self.tasks.against_team(here, sheet)
        found = {
            name: past.standing(name, here, sheet, before.get(name, ""), was_replaced)
            for name in kind.defaults
        }
        if self.preferred.get(sheet.id) == "file":
            return dict.fromkeys(found, Standing.NEWS) | dict.fromkeys(
                among(found, Standing.SAME), Standing.SAME
            )
        return found

    def complain(self, name: str, problem: str) -> None:
        if name not in self.problems:
            self.problems[name] = gist(mask(clean(f"{self.shelf.label}/{name} {problem}")), 500)
            self._warn(self.problems[name])

    def clash(self, file: File, names: list[str]) -> None:
        item_id = file.sheet.id
        if self.shelf.origin != SHARED:
            way_on = f"to replace the file, run `aurora promote {item_id} --undo` first"
        elif self._is_the_teams(file):
            way_on = f"change it with `aurora task`, or run `aurora share {item_id} --prefer store`"
        else:
            way_on = f"choose with `aurora share {item_id} --prefer file` or `--prefer store`"
        if names:
            differ = f"and this store differ in {', '.join(names)}, and both are kept"
            self.complain(file.name, f"{differ}: {way_on}")

    @contextmanager
    def _naming(self, name: str) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            self._skip(name, str(error))

    def _skip(self, name: str, reason: str) -> None:
        self.files.pop(name, None)
        self.complain(name, f"was skipped: {reason}")

    def _read(self, name: str, reading: Reading) -> None:
        part, document = _part(name), Document.read(self.shelf.path(name))
        if part == EVIDENCE:
            self.marks |= evidence.parse(document.fields())
            reading.signature = self._listing[name]
            return
        kind = self.lessons if part == LESSONS else self.tasks
        try:
            fields = document.fields()
            sheet = kind.parse(fields, PurePosixPath(name).stem)
        except ValueError:
            reading.id = next(iter(_ID.findall(mask(document.text))), reading.id)
            self.held.setdefault((part, reading.id), name)
            raise
        reading.id = sheet.id
        if (first := self.held.setdefault((part, sheet.id), name)) != name:
            raise ValueError(f"{first} has the id {sheet.id} too: remove one")
        if kind.is_forgotten(sheet.id):
            raise ValueError(f"{sheet.id} was forgotten here: delete the file")
        if unused := kind.unused(fields):
            self._warn(f"{self.shelf.label}/{name}: Aurora does not use {gist(unused[0], 40)!r}")
        self.files[name] = File(name, kind, document, sheet)

    def _take_lessons(self) -> None:
        with self.store.deciding():
            events = evidence.pooled(self.shelf, self.marks)
            for file, standings in self._weighed(self.lessons):
                events += self._take(file, standings) + self.lessons.ownership(file.sheet.id)
            present = {(_part(name), each.id) for name, each in self._readings.items()}
            for part, item_id in self._before.keys() - present:
                events += self.lessons.let_go(item_id) if part == LESSONS else []
            self._record(events)

    def _take_tasks(self) -> bool:
        """Whether that was possible. If not, they are read again next time."""
        binding = any(
            file.kind is self.tasks and not self._is_the_teams(file) for file in self.files.values()
        )
        try:
            with self.store.deciding(binding=binding):
                weighed = {file.sheet.id: (file, e) for file, e in self._weighed(self.tasks)}
                news = {
                    task_id: {name: file.sheet.values[name] for name in among(each, Standing.NEWS)}
                    for task_id, (file, each) in weighed.items()
                }
                for task_id, reason in self.tasks.cycles(news):
                    self._skip(weighed.pop(task_id)[0].name, reason)
                events = [event for each in weighed.values() for event in self._take(*each)]
                self.store.commit(*(event for event in events if event.kind == "task"))
                self._record([event for event in events if event.kind != "task"])
        except AuroraError:
            if not self.store.is_in_team():
                raise
            for name in filter(lambda name: _part(name) == TASKS, self.files):
                self._readings[name].signature = ""
            return False
        return True

    def _weighed(self, kind: Kind) -> Iterator[tuple[File, dict[str, Standing]]]:
        for file in [each for each in self.files.values() if each.kind is kind]:
            with self._naming(file.name):
                yield file, self.standings(file)

    def _take(self, file: File, standings: dict[str, Standing]) -> list[Event]:
        kind, sheet = file.kind, file.sheet
        versions = {name: sheet.version(name) for name in kind.defaults}
        digests = {name: version.digest for name, version in versions.items()}
        self._readings[file.name] = Reading(self._listing[file.name], sheet.id, digests)
        # A project may well have its own lesson under a name that the user has promoted.
        if self.shelf.origin == SHARED and not self.preferred.get(sheet.id):
            self.clash(file, among(standings, Standing.CLASH))
        news, same = among(standings, Standing.NEWS), among(standings, Standing.SAME)
        events = [] if self._is_the_teams(file) else kind.take(sheet, news)
        return events + kind.past(sheet.id).agree({name: versions[name] for name in news + same})

    def _is_the_teams(self, file: File) -> bool:
        """A team's server has the last word on each task that it knows."""
        is_task = file.kind is self.tasks
        return is_task and self.store.is_in_team() and self.tasks.exists(file.sheet.id)

    def _record(self, events: list[Event]) -> None:
        """These concern this store alone, so they need no team's server."""
        if events:
            self.store.ledger.append(events, durable=True)
            self.store.index.catch_up()


def _part(name: str) -> str:
    return name.partition("/")[0]
