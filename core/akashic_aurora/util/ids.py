"""Ids that are short enough to type."""

from __future__ import annotations

import os

# No i, l, o or u, which are misread or make words.
_LETTERS = "0123456789abcdefghjkmnpqrstvwxyz"


def short_id(prefix: str, seed: bytes = b"") -> str:
    """40 bits: among 10,000 from any number of clones, two agree one time in 20,000."""
    return f"{prefix}-" + "".join(_LETTERS[byte % 32] for byte in (seed or os.urandom(8))[:8])
