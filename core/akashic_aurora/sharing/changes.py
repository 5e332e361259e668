"""Whether shared files have changed. Hooks ask, so it uses little of the standard library."""

from __future__ import annotations

import os
import zlib

from akashic_aurora.sharing import shelves
from akashic_aurora.util import files
from akashic_aurora.util.file_locks import HOOK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.sharing.shelves import Shelf
    from akashic_aurora.store.store import Store

SUFFIX = ".sum"
# After a checksum: all was read but some tasks, which only a verb can put to the team's server.
WAITING = b" waiting"


def have_arrived(store: Store) -> bool:
    return any(map(has_changed, shelves.readable(store))) and _is_writable(store.path)


def has_changed(shelf: Shelf) -> bool:
    listing = shelf.listing()
    try:
        with open(shelf.memo(SUFFIX), "rb") as file:
            noted = file.read(64)
    except OSError:
        return bool(listing)
    if shelf.store.patience is HOOK:
        noted = noted.removesuffix(WAITING)
    return noted != _checksum(listing)


def note_as_read(shelf: Shelf, listing: dict[str, str], *, waiting: bool) -> None:
    files.replace(shelf.memo(SUFFIX), _checksum(listing) + (WAITING if waiting else b""))


def _checksum(listing: dict[str, str]) -> bytes:
    return b"%08x" % zlib.crc32(ascii(listing).encode())


def _is_writable(path: str) -> bool:
    while not os.path.exists(path):
        path = os.path.dirname(path)
    return os.access(path, os.W_OK)
