"""Restoring: build the ledger of a point beside the present one, and then swap the two."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from akashic_aurora.backup import locations, sources
from akashic_aurora.backup.irreversible import LEASES, Lasting
from akashic_aurora.backup.locations import Place
from akashic_aurora.backup.remotes import Remote
from akashic_aurora.backup.repository import Point, Repository
from akashic_aurora.backup.sources import Backup, KeptLedger
from akashic_aurora.memory.curation import forget
from akashic_aurora.store.events import FORMAT, decode
from akashic_aurora.store.masking import RULES_FILE
from akashic_aurora.store.project import Project
from akashic_aurora.store.segments import Segment, list_segments
from akashic_aurora.store.store import Store
from akashic_aurora.util import files
from akashic_aurora.util.errors import AuroraError, BusyError, UsageError

ATTEMPTS = 3
Warn = Callable[[str], None]


@dataclass
class Restored:
    """`kept` is "" if the store held nothing. `forgets` counts those made since the point."""

    source: str
    point: Point | None
    events: int
    kept: str
    forgets: int
    erased: int


def restore(project: Project, warn: Warn, point: str = "", source: str = "") -> Restored:
    """Until the whole point has been read and checked, the ledger is left as it is."""
    with closing(Store(project, ())) as store, sources.opened(project, source) as found:
        lasting = Lasting()
        if isinstance(found, Backup):
            chosen = found.find(point)
            found.repository.manifest(chosen.commit)
            _gather_backup(lasting, found.repository)
        elif point:
            raise UsageError("a kept ledger is a single point: name none")
        else:
            chosen = None
        try:
            _gather_backup(lasting, Repository(locations.current(project).folder))
        except AuroraError as error:
            warn(f"what only the store's own backup knows to be forgotten may come back: {error}")
        os.makedirs(store.path, files.PRIVATE_FOLDER, exist_ok=True)
        with locations.turn(project):
            lasting.gather(locations.kept_erasures(project))
            restored = _replace(store, found, chosen, _Present(store, lasting, warn))
            if isinstance(found, Backup):
                try:
                    _carry_on(project, found)
                except (AuroraError, OSError) as error:
                    warn(f"later backups will not go to {found.name}: {error}")
        return restored


class _Present:
    """Reads what must last from the ledger in place, which may be damaged and may be growing."""

    def __init__(self, store: Store, lasting: Lasting, warn: Warn) -> None:
        self.lasting = lasting
        self._folder = store.ledger.folder
        self._warn = warn
        self._sealed: set[str] = set()

    def read(self) -> None:
        segments = list_segments(self._folder)
        for segment in (each for each in segments if each.path not in self._sealed):
            try:
                self.lasting.gather(segment.read())
            except (AuroraError, OSError):
                self._warn(f"{segment.path} is unreadable: a forget recorded only there is lost")
                self._sealed.add(segment.path)
        self._sealed.update(segment.path for segment in segments[:-1])


class _Successor:
    """The next ledger, written in a folder of its own."""

    def __init__(self, folder: Path, lasting: Lasting) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        locations.make_private(folder)
        self.folder = str(folder)
        self.events = self.erased = self.forgets = 0
        self._lasting = lasting
        self._held: set[str] = set()
        self._last = 0

    def add(self, number: int, content: bytes) -> None:
        censored = b"\n".join(map(self._censored, content.split(b"\n")))
        Segment(self.folder, number).pack(censored, 0)
        self._last = number

    def finish(self) -> None:
        """Add what must last, as the segment that will grow."""
        missing = [event for event in self._lasting.events() if event.id not in self._held]
        self.forgets = sum(event.kind == "forget" for event in missing)
        content = b"".join(event.encode() for event in missing)
        files.replace(Segment(self.folder, self._last + 1).path, content)

    def _censored(self, line: bytes) -> bytes:
        event = decode(line) if line else None
        if not event:  # it cannot be checked, so like `forget`, drop it if anything is forgotten
            return b"" if self._lasting.tombstones.events else line
        if event.kind == "forget" or event.kind in LEASES:
            self._held.add(event.id)
        kept = self._lasting.censor(event)
        self.events += kept is not None
        self.erased += kept is not event
        return line if kept is event else kept.encode().strip() if kept else b""


def _replace(
    store: Store, source: Backup | KeptLedger, point: Point | None, present: _Present
) -> Restored:
    ledger, lasting = store.ledger, present.lasting
    shelf = Path(store.file(locations.KEPT))
    locations.make_private(shelf)
    if os.path.isfile(ledger.folder):
        os.rename(ledger.folder, shelf / f"{_stamp()}.damaged")
    staging = shelf / f"incoming{files.SCRATCH_SUFFIX}"
    try:
        for _ in range(ATTEMPTS):
            with ledger.steady():
                present.read()
            erasures, successor = lasting.erasures(), _Successor(staging, lasting)
            for number, content in _segments(source, point):
                successor.add(number, content)
            with ledger.deciding(), ledger.steady():
                present.read()
                if lasting.erasures() != erasures:
                    continue
                successor.finish()
                if erasures:
                    files.replace(store.file(locations.ERASURES), erasures)
                kept = _swap(store, successor.folder, shelf / _stamp())
            with suppress(
                BusyError
            ):  # whoever is at work on the index will find its position stale
                forget.drop_derived(store)
            return Restored(
                source.name, point, successor.events, kept, successor.forgets, successor.erased
            )
        raise BusyError("`forget` kept changing the ledger: try again (nothing was changed)")
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        with suppress(OSError):
            shelf.rmdir()


def _segments(source: Backup | KeptLedger, point: Point | None) -> Iterable[tuple[int, bytes]]:
    if isinstance(source, KeptLedger):
        return source.segments()
    assert point
    return source.repository.segments(point.commit)


def _swap(store: Store, successor: str, kept: Path) -> str:
    store.create()
    # Before, so that a kill cannot leave the new ledger under the old origin. After, for whoever
    # opened the store in between.
    _take_new_origin(store)
    store.ledger.replace(successor, str(kept))
    _take_new_origin(store)
    files.remove(store.file(RULES_FILE))  # the point may be from before today's masking
    if any(each.stat().st_size for each in kept.iterdir()):
        return str(kept)
    shutil.rmtree(kept, ignore_errors=True)
    return ""


def _take_new_origin(store: Store) -> None:
    files.replace(store.file("format"), f"{FORMAT}\n".encode())


def _gather_backup(lasting: Lasting, repository: Repository) -> None:
    """Each point lists what must last of all those before it, so the latest is enough."""
    if tip := repository.tip():
        repository.manifest(tip)
        lasting.gather(repository.lasting(tip))


def _carry_on(project: Project, source: Backup) -> None:
    """Let later backups continue the history restored from, unless they have a place already."""
    place, folder = locations.current(project), source.repository.path
    if source.remote and place.remote in ("", source.remote.name):
        repository = locations.opened(project, Place(place.folder, source.remote.name))
        Remote(str(folder)).pull(repository)
    elif locations.is_noted(folder) and (
        folder == place.folder or not Repository(place.folder).tip()
    ):
        locations.opened(project, Place(folder, place.remote))


def _stamp() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"
