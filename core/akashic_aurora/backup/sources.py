"""What can be restored from: a backup here or elsewhere, or a ledger that a restore kept."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date, datetime, time, timedelta
from pathlib import Path

from akashic_aurora.backup import locations
from akashic_aurora.backup.remotes import NotABackupError, Remote
from akashic_aurora.backup.repository import Point, Repository
from akashic_aurora.store.project import Project
from akashic_aurora.store.segments import list_segments
from akashic_aurora.util import clock
from akashic_aurora.util.errors import AuroraError, UsageError

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


class Backup:
    """`remote` is where its points came from, unless they are in a store's own folder."""

    def __init__(self, repository: Repository, remote: Remote | None = None) -> None:
        self.repository = repository
        self.remote = remote
        self.name = remote.name if remote else str(repository.path)

    def find(self, wanted: str) -> Point:
        """By its commit, or the last one at or before a time. "" is the latest."""
        points = self.repository.points()
        if not points:
            raise AuroraError(f"there is no backup in {self.name}: name one with --source")
        if wanted in ("", "latest"):
            return points[0]
        if is_commit := re.fullmatch(r"[0-9a-f]{4,64}", wanted):
            found = [point for point in points if point.commit.startswith(wanted)]
        else:
            limit = _moment(wanted)
            found = [point for point in points if datetime.fromisoformat(point.time) <= limit][:1]
        if len(found) != 1:
            lack = (
                f"no single point is {wanted}" if is_commit else f"no point is as old as {wanted}"
            )
            raise AuroraError(f"{lack}: `aurora restore --list` shows them")
        return found[0]


class KeptLedger:
    """A folder of segments."""

    def __init__(self, folder: Path) -> None:
        self.name = str(folder)

    def segments(self) -> Iterator[tuple[int, bytes]]:
        return ((segment.number, segment.read()) for segment in list_segments(self.name))


@contextmanager
def opened(project: Project, given: str = "") -> Iterator[Backup | KeptLedger]:
    """By default the store's own backup, or its remote if the folder has been lost."""
    if not given:
        place = locations.current(project)
        if not place.remote or Repository(place.folder).tip():
            yield Backup(Repository(place.folder))
            return
        given = place.remote
    remote = Remote(given)
    if remote.is_local:
        yield _local(remote)
        return
    locations.make_private(locations.data_folder())
    with tempfile.TemporaryDirectory(prefix="fetched-", dir=locations.data_folder()) as folder:
        repository = Repository(Path(folder))
        repository.create()
        try:
            remote.pull(repository)
        except NotABackupError:
            raise _no_backup(remote) from None
        yield Backup(repository, remote)


def _local(remote: Remote) -> Backup | KeptLedger:
    folder = Path(remote.name)
    if locations.is_noted(folder):
        return Backup(Repository(folder))
    if Repository(folder).tip():
        return Backup(Repository(folder), remote)
    if Repository(folder / ".git").tip():
        return Backup(Repository(folder / ".git"))
    if folder.is_dir() and list_segments(remote.name):
        return KeptLedger(folder)
    raise _no_backup(remote)


def _no_backup(remote: Remote) -> AuroraError:
    return AuroraError(f"there is no backup in {remote.name}: name what `aurora backup` wrote to")


def _moment(text: str) -> datetime:
    """A date means the end of that day, and a time with no zone is local."""
    with suppress(ValueError, OverflowError):
        if ago := re.fullmatch(r"(\d+)([mhdw]) ago", text):
            present = datetime.fromisoformat(clock.iso(clock.now()))
            return present - timedelta(**{_UNITS[ago[2]]: int(ago[1])})
        with suppress(ValueError):
            return datetime.combine(date.fromisoformat(text), time.max).astimezone()
        return datetime.fromisoformat(text).astimezone()
    raise UsageError(
        "a point is a commit, or a time such as 2026-03-01, 2026-03-01T14:30 or '2h ago'"
    )
