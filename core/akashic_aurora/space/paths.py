"""Paths in the tree. As in a JSON Pointer, `~1` is a slash within a name and `~0` a tilde."""

from __future__ import annotations

from akashic_aurora.space.limits import RefusalError
from akashic_aurora.store.masking import mask
from akashic_aurora.util.text import gist

Address = tuple[str, ...]

MEMORY, LIB, MOUNTS, LIMITS = STORED = ("memory", "lib", "mounts", "limits")
# The roots that scripts can change, and that count towards the tree's limits.
WRITABLE = (MEMORY, LIB)
MAX_CHARS = 4_096
# The empty name, which would otherwise be lost between two slashes.
_EMPTY = "~"


def parse(path: object) -> Address:
    """Its names are masked as stored ones are, so that what was written can be found again."""
    return tuple(map(mask, names(path)))


def names(path: object) -> Address:
    if not (isinstance(path, str) and path.startswith("/")):
        given = gist(path, 60) if isinstance(path, str) else type(path).__name__
        raise RefusalError(f"{given!r} is no path: start it with /, as in /memory/count")
    if len(path) > MAX_CHARS:
        raise RefusalError(f"a path is over {MAX_CHARS:,} characters: shorten it")
    parts = filter(None, path.encode(errors="replace").decode().split("/"))
    return tuple("" if e == _EMPTY else e.replace("~1", "/").replace("~0", "~") for e in parts)


def show(address: Address) -> str:
    return "".join(f"/{escape(name)}" for name in address) or "/"


def is_writable(address: Address) -> bool:
    return bool(address) and address[0] in WRITABLE


def escape(name: str) -> str:
    return name.replace("~", "~0").replace("/", "~1") or _EMPTY


def position(array: list[object], name: str) -> int | None:
    """The element that a name picks."""
    is_number = name.isascii() and name.isdigit() and len(name) < 10
    return int(name) if is_number and int(name) < len(array) else None
