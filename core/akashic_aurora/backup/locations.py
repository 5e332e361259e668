"""The location of a store's backup, and which locations are allowed."""

from __future__ import annotations

import hashlib
import json
import os
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path

from akashic_aurora.backup.remotes import is_url
from akashic_aurora.backup.repository import Repository
from akashic_aurora.store.project import Project
from akashic_aurora.util import files, homes
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.util.file_locks import Patience, locked

# One note of the place is in the store, one in the backup's folder and one in the data folder.
NOTE = "backup.json"
LOCK = "backup.lock"
KEPT = "kept"
# What restores knew to be forgotten, some of it from records that are no longer in the ledger.
ERASURES = os.path.join(KEPT, "erasures.jsonl")
PATIENCE = Patience(300, 300)


@dataclass(frozen=True)
class Place:
    folder: Path
    remote: str = ""


def data_folder() -> Path:
    return Path(homes.data("backups"))


def default(project: Project) -> Path:
    """It follows from the store's path alone, so it is found again when the store is gone."""
    store = Path(project.store).resolve()
    names = (part for part in reversed(store.parts) if part not in ("aurora", "store"))
    name = next((part for part in names if part[0].isalnum()), "project")
    return data_folder() / f"{name[:40]}-{hashlib.sha256(bytes(store)).hexdigest()[:12]}"


def current(project: Project) -> Place:
    """The remembered place, or the default. A copy of a store does not inherit the original's."""
    for note in map(_note, (Path(project.store, NOTE), _signpost(project))):
        if note and not _is_anothers(note, project):
            return Place(Path(note["folder"]), note["remote"])
    return Place(default(project))


def remember(project: Project, place: Place) -> None:
    store = os.path.realpath(project.store)
    note = {"store": store, "folder": str(place.folder), "remote": place.remote}
    _write(place.folder / NOTE, note)
    _write(Path(store, NOTE), note)
    with suppress(OSError):  # a folder may have been named because the home cannot be written
        make_private(data_folder())
        _write(_signpost(project), note)


def named(given: str) -> Path:
    if is_url(given):
        raise UsageError("the backup's folder must be a path: give a URL with --remote")
    return Path(os.path.expanduser(given)).resolve()


def is_noted(folder: Path) -> bool:
    """Whether some store has used this folder for its backup."""
    return bool(_note(folder / NOTE)) and not (folder / "format").exists()


def check(project: Project, folder: Path) -> None:
    """Refuse a folder that a backup would harm, or that would be lost with the project."""
    own = [project.store, *([project.git, project.root] if project.git else [])]
    inside = any(folder.is_relative_to(os.path.realpath(each)) for each in own)
    if inside and not folder.is_relative_to(data_folder().resolve()):
        raise AuroraError(f"{folder} is in the project's own repository: name a folder outside it")
    if is_noted(folder):
        if _is_anothers(note := _note(folder / NOTE), project):
            raise AuroraError(f"{folder} is the backup of {note['store']}: name another folder")
    elif folder.exists() and not (_is_empty(folder) or Repository(folder).tip()):
        raise AuroraError(f"{folder} is not a backup's own folder: name a new or empty one")


def opened(project: Project, place: Place) -> Repository:
    """The store's own backup, made if need be and remembered. The caller has the store's turn."""
    check(project, place.folder)
    make_private(place.folder)
    remember(project, place)
    repository = Repository(place.folder)
    if not (place.folder / "objects").is_dir():  # the last thing that `git init` makes
        repository.create()
    return repository


def turn(project: Project) -> AbstractContextManager[object]:
    """One backup or restore of a store at a time. No hook takes this lock."""
    return locked(os.path.join(project.store, LOCK), PATIENCE)


def make_private(folder: Path) -> None:
    folder.mkdir(files.PRIVATE_FOLDER, parents=True, exist_ok=True)
    with suppress(OSError):  # some removable disks have no permissions
        folder.chmod(files.PRIVATE_FOLDER)


def kept(project: Project) -> list[Path]:
    """The ledgers that restores have set aside, newest first."""
    return sorted(Path(project.store, KEPT).glob("*[0-9]"), reverse=True)


def kept_erasures(project: Project) -> bytes:
    path = Path(project.store, ERASURES)
    return path.read_bytes() if path.is_file() else b""


def copies(project: Project) -> list[str]:
    """The known copies of the ledger, none of which `forget` rewrites."""
    place = current(project)
    folders = dict.fromkeys((place.folder, default(project), Path(project.store, KEPT)))
    return [*(str(each) for each in folders if each.is_dir()), *filter(None, [place.remote])]


def _signpost(project: Project) -> Path:
    """The note that leads to the backup once the project has been deleted."""
    return Path(f"{default(project)}.json")


def _write(path: Path, note: dict[str, str]) -> None:
    if _note(path) != note:
        files.replace(str(path), json.dumps(note).encode())


def _note(path: Path) -> dict[str, str]:
    try:
        found = json.loads(path.read_bytes())
        return {name: str(found[name]) for name in ("store", "folder", "remote")}
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def _is_anothers(note: dict[str, str], project: Project) -> bool:
    """Whether the store that wrote the note is a different one, and still uses that folder."""
    if note["store"] == os.path.realpath(project.store):
        return False
    return _note(Path(note["store"], NOTE)).get("folder") == note["folder"]


def _is_empty(folder: Path) -> bool:
    """But for a note that a kill left half written."""
    return folder.is_dir() and all(
        each.match(f"{NOTE}.*{files.SCRATCH_SUFFIX}") for each in folder.iterdir()
    )
