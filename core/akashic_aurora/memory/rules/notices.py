"""The line that tells the person of a rule which an agent saved, until a hook can show it."""

from __future__ import annotations

import os
from contextlib import suppress

from akashic_aurora.memory.rules.tables import NOTICES
from akashic_aurora.util import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store.store import Store

MOST = 5


def leave(store: Store, line: str) -> None:
    files.append(store.file(NOTICES), f"{line}\n".encode(errors="replace"))


def take(store: Store) -> str:
    """The latest lines that are waiting. Of two hooks, only one gets them."""
    taken = store.file(f"{NOTICES}.{os.getpid()}")
    with suppress(OSError):
        os.rename(store.file(NOTICES), taken)
        with open(taken, encoding="utf-8", errors="replace") as file:
            lines = file.read().splitlines()
        files.remove(taken)
        return "\n".join([*dict.fromkeys(lines)][-MOST:])
    return ""
