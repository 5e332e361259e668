"""The same failure as another machine, day or version of a tool might print it."""

from __future__ import annotations

import re
from collections.abc import Callable

_SYNONYMS = {
    "cannot": "can not",
    "could not": "unable to",
    "unable to": "failed to",
    "failed to": "could not",
    "unknown": "unrecognized",
    "unrecognized": "unknown",
    "invalid": "bad",
    "does not exist": "is missing",
    "not found": "missing",
    "error:": "ERROR -",
    "fatal:": "error:",
    "should": "must",
    "must": "should",
}


def paths(text: str) -> str:
    """Other folders, with the same file names."""
    return re.sub(r"(?<![\w.:-])\w[\w-]*(?=/)", lambda folder: f"{folder[0][::-1]}x", text)


def numbers(text: str) -> str:
    """Other lines, counts and ports. Codes such as E501 are names, and stay."""
    return re.sub(r"(?<![\w>&])\d{1,9}\b(?![>&])", lambda number: str(int(number[0]) * 3 + 7), text)


def wording(text: str) -> str:
    """Other words for the same thing, and other quotes."""
    reworded = re.sub(
        "|".join(_SYNONYMS), lambda found: _SYNONYMS[found[0].lower()], text, flags=re.I
    )
    return reworded.translate(str.maketrans("'\"", "\"'"))


PERTURBATIONS: dict[str, Callable[[str], str]] = {
    "paths": paths,
    "numbers": numbers,
    "wording": wording,
}
