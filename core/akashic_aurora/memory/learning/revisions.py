"""How a retry revised a text that it was given: a commit message, or a query."""

from __future__ import annotations

import re

from akashic_aurora.memory.learning.attempts import Remedy
from akashic_aurora.memory.lessons import fixes
from akashic_aurora.shell.steps import bare


def of_message(refused: str, accepted: str) -> Remedy | None:
    """How a commit message came to meet a hook's rule."""
    old, new = _first_line(refused), _first_line(accepted)
    start = new.partition(" ")[0]
    if start.endswith((":", "]")) and not old.startswith(start):
        # The scope is one of the day, and only wanted if a prefix without it was refused.
        start = re.sub(r"\(.*\)", f"({fixes.NAME})" if ":" in old.partition(" ")[0] else "", start)
        return Remedy(
            f"Start the message with a prefix such as `{start}`.", linked=True, key="prefix"
        )
    if old != new and old.lower() == new.lower():
        return Remedy("Start the message's subject in the other case.", linked=True)
    is_shorter = len(new) < len(old)
    return Remedy("Shorten the message's first line.", linked=True) if is_shorter else None


def of_syntax(old: str, new: str, error: str) -> Remedy | None:
    """An operator that the error points to, and that the query no longer has at all."""
    operators = re.findall(r"(?<= )[^\w\s`'\"]{2,3}(?= )", old)
    pointed = (f"{before}{{}}" for before in ("\\", "'", '"', "unexpected "))
    gone = [
        each
        for way in pointed
        for each in operators
        if way.format(each) in error and each not in new
    ]
    return Remedy(f"Write the expression without `{gone[0]}`.", linked=True) if gone else None


def _first_line(text: str) -> str:
    """Of a message, also where a here-document holds it."""
    lines = text.split("\n")
    return bare(lines[1].strip() if "<<" in lines[0] and len(lines) > 1 else lines[0])
