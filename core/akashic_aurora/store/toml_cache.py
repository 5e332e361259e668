"""A project's TOML files, cached in the store, as importing a parser would slow every hook."""

from __future__ import annotations

import json
import os
import zlib
from contextlib import suppress

from akashic_aurora.store.masking import mask_fields
from akashic_aurora.util import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from akashic_aurora.store.store import Store

MAX_BYTES = 256 << 10


def toml_file(store: Store, name: str) -> dict[str, Any]:
    """The values in a file of the project, masked. Raises OSError or ValueError if it is bad."""
    path = os.path.join(store.project.root, name)
    if os.path.islink(path) and not os.path.isfile(path):  # reading a device may never end
        raise ValueError("it links to something that is not a file")
    try:
        with open(path, "rb") as file:
            source = file.read(MAX_BYTES)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    cache, key = store.file(f"{os.path.basename(name)}.json"), zlib.crc32(source)
    with suppress(OSError, ValueError, TypeError), open(cache, "rb") as file:
        cached_key, cached = json.load(file)
        if cached_key == key:
            return dict(cached)
    import tomllib

    from akashic_aurora.util.encodings import decode_text

    try:
        plain = json.loads(json.dumps(tomllib.loads(decode_text(source)), default=str))
        values = mask_fields(plain)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if store.index.path:
        with suppress(OSError):
            files.replace(cache, json.dumps([key, values]).encode())
    return values
