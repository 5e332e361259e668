"""Environment (.env) files of NAME=value lines, which keep keys out of units and commands."""

from __future__ import annotations

import os
import re
from pathlib import Path

from akashic_aurora.util.errors import UsageError


def read(path: str) -> dict[str, str]:
    variables = {}
    for number, line in enumerate(os.fsdecode(Path(path).read_bytes()).splitlines(), 1):
        if parts := re.fullmatch(r"""(?:export )?(\w+)=(["']?)([^\0]*)\2""", line.strip()):
            variables[parts[1]] = parts[3]
        elif line.strip() and not line.lstrip().startswith("#"):
            raise UsageError(f"line {number} of {path} is not NAME=value: mend it")
    return variables
