"""Whether one of a client's permission rules could be about a command.

A client judges only the command that a hook hands back. So a correction would slip past a rule
that names the command as the model typed it, and such a command is never corrected.
"""

from __future__ import annotations

import re
from collections.abc import Iterable


def could_match(patterns: Iterable[str], command: str) -> bool:
    """It errs towards yes: the command need only hold a pattern's words, in any place and order.

    A pattern of wildcards alone is left out, since it binds the corrected command as well.
    """
    text = _plain(command)
    for pattern in patterns:
        words = [re.split(r":\*|[*?]", word) for word in _plain(pattern).split()]
        if any(map(any, words)) and all(_holds(text, pieces) for pieces in words):
            return True
    return False


def _holds(text: str, pieces: list[str]) -> bool:
    """`rm` is not in `terraform`, but `*rm` is."""
    start = rf"(?<!\w){re.escape(pieces[0])}" if pieces[0][:1].isalnum() else ""
    return bool(re.search(start, text)) and all(piece in text for piece in pieces)


def _plain(text: str) -> str:
    return re.sub(r"""["'\\]""", "", text).casefold()
