"""What each file held when it was last read on this branch of this worktree."""

from __future__ import annotations

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

from akashic_aurora.sharing import changes
from akashic_aurora.sharing.shelves import SHARED, Shelf
from akashic_aurora.util import files
from akashic_aurora.util.git import run_git

SUFFIX = ".json"
KEPT_VIEWS = 30


@dataclass
class Reading:
    """`signature` is that of the file once all of it has been taken in, and until then ""."""

    signature: str = ""
    id: str = ""
    digests: dict[str, str] = field(default_factory=dict)


def is_new(shelf: Shelf) -> bool:
    return not os.path.exists(shelf.memo(SUFFIX))


def load(shelf: Shelf, listing: dict[str, str]) -> dict[str, Reading]:
    """A new branch starts with the files that the switch to it left untouched."""
    own = Path(shelf.memo(SUFFIX))
    if not is_new(shelf):
        return _load(own)
    others = _load(next(iter(_newest_first(shelf)), own))
    return {name: each for name, each in others.items() if each.signature == listing.get(name)}


def save(
    shelf: Shelf, readings: dict[str, Reading], listing: dict[str, str], *, waiting: bool
) -> None:
    path = shelf.memo(SUFFIX)
    os.makedirs(os.path.dirname(path), files.PRIVATE_FOLDER, exist_ok=True)
    files.replace(path, json.dumps({name: asdict(e) for name, e in readings.items()}).encode())
    changes.note_as_read(shelf, listing, waiting=waiting)
    for old in _newest_first(shelf)[KEPT_VIEWS:]:
        files.remove(str(old.with_suffix(changes.SUFFIX)))
        files.remove(str(old))


def was_replaced(shelf: Shelf, name: str) -> bool:
    """Whether the last commit to touch this very content, on any branch, took it away."""

    def git(*arguments: str) -> list[str]:
        printed = run_git(shelf.folder, "--literal-pathspecs", *arguments, "--", name)
        return (printed or b"").decode().split()

    if shelf.origin == SHARED and shelf.store.project.git and (blob := git("hash-object")):
        options = "--all --date-order -1 --format= --raw --no-abbrev".split()
        # Its words are two modes, and then the content before and after.
        return git("log", *options, f"--find-object={blob[0]}")[2:3] == blob
    return False


def _load(path: Path) -> dict[str, Reading]:
    try:
        return {name: Reading(**each) for name, each in json.loads(path.read_bytes()).items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


def _newest_first(shelf: Shelf) -> list[Path]:
    """Those of this store alone, as one that was restored may lack what the others had read."""
    own = Path(shelf.memo(SUFFIX))
    found = own.parent.glob(f"{own.name.rpartition('-')[0]}-*{SUFFIX}")
    return sorted(found, key=lambda path: -path.stat().st_mtime_ns)
