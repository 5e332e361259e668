"""The faithfulness gate: derived text may claim only what its sources hold."""

from __future__ import annotations

import re

from akashic_aurora.util import globs
from akashic_aurora.util.text import CUT, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def unsupported(text: str, sources: Iterable[str]) -> list[str]:
    """The commands, quoted lines, paths and figures of `text` that occur in no source."""
    source = one_line("\n".join(sources))
    claims: list[str] = []
    for line in text.split("\n"):
        if line.startswith(("- ", "+ ", "  ")):  # a line of a quoted edit
            claims.append(line[2:])
        else:
            claims += [*line.split("`")[1::2], *globs.mentioned(line)]
            claims += re.findall(r"\d+(?:\.\d+)*", line)
    parts = (one_line(part) for claim in claims for part in claim.split(CUT))
    return [part for part in dict.fromkeys(parts) if part not in source]
