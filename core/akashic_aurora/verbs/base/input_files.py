"""Reading a file argument, where `-` is standard input."""

from __future__ import annotations

import sys
from pathlib import Path

from akashic_aurora.memory.importing import formats
from akashic_aurora.util.errors import UsageError
from akashic_aurora.verbs.base.context import Context


def read_bytes(context: Context, file: Path) -> bytes:
    if str(file) != "-":
        with file.open("rb") as stream:
            return stream.read(formats.MAX_BYTES + 1)
    if not context.for_person:
        raise UsageError("there is no standard input here: name a file")
    return sys.stdin.buffer.read(formats.MAX_BYTES + 1)
