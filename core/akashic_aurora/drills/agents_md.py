"""AGENTS.md, read as an agent would: for what to run, and when."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping
from pathlib import Path

from akashic_aurora.drills.stage import require

# In a checkout it is a link to the one at the root, which a wheel gets a copy of.
PATH = Path(__file__).with_name("AGENTS.md")


def commands(text: str) -> list[str]:
    """Whatever a text gives in backticks, with more than one word."""
    return [each for each in re.findall(r"`([^`\n]+)`", text) if " " in each]


class Manual:
    def __init__(self) -> None:
        self._text = PATH.read_text("utf-8")

    def when(self, situation: str, blanks: Mapping[str, str]) -> list[str]:
        """The commands in the table's row for a situation, with their blanks filled in."""
        rows = [line for line in self._text.splitlines() if situation in line.partition(" | ")[0]]
        given = commands(rows[0]) if rows else []
        require(given, f"AGENTS.md has no command for when {situation!r}")
        return [_filled(each, blanks) for each in given]

    def completed(self, command: str, blanks: Mapping[str, str]) -> str:
        """A verb that was named without its arguments gets those that the manual shows."""
        whole = (each for each in commands(self._text) if each.startswith(f"{command} "))
        return next((_filled(each, blanks) for each in whole), command)


def _filled(command: str, blanks: Mapping[str, str]) -> str:
    """A blank is a word in capitals, or a quoted description of what goes there."""
    return shlex.join(blanks.get("TEXT" if " " in w else w, w) for w in shlex.split(command))
