"""Sketches of earlier sessions' sentences, by which one that is said again is known.

A sketch has ten bits for each distinct word, sorted, and none for the commonest words. Each code
stands for dozens of English words, so a sketch can be matched with a sentence but not read back.
"""

from __future__ import annotations

import zlib
from contextlib import suppress

from akashic_aurora.memory.analysis.words import terms
from akashic_aurora.util import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

FILE = "sketches"
CODES = 1024
FEWEST_WORDS = 3
MOST_WORDS = 20
# Past this size, the older half of the file is dropped.
MAX_BYTES = 32 << 10
# A code is written as one character, counted from here.
_FIRST_CODE = 0x100
_FILLER = terms("yes no not ok okay let lets now just need make sure want like them go ahead don")


def sketch(sentence: str) -> str:
    """Empty for a sentence that is too short to tell from others, or too long to be said twice."""
    words = terms(sentence) - _FILLER
    if not FEWEST_WORDS <= len(words) <= MOST_WORDS:
        return ""
    codes = {zlib.crc32(word.encode(errors="replace")) % CODES for word in words}
    return "".join(chr(_FIRST_CODE + code) for code in sorted(codes))


def is_among(new: str, earlier: Iterable[str]) -> bool:
    """Whether it shares three words, and half of all that they have, with an earlier sketch."""
    codes = set(new)
    for old in earlier if codes else ():
        shared = len(codes.intersection(old))
        if shared >= FEWEST_WORDS and 4 * shared >= len(new) + len(old):
            return True
    return False


def of_other_sessions(path: str, session: str) -> list[str]:
    own = _mark(session)
    return [line[len(own) :] for line in _lines(path) if not line.startswith(own)]


def keep(path: str, session: str, sketches: Iterable[str]) -> None:
    """Losing some, to a full disk or to another hook's trimming, does no harm."""
    if text := "".join(f"{_mark(session)}{each}\n" for each in sketches):
        with suppress(OSError):
            if files.append(path, text.encode()) > MAX_BYTES:
                lines = _lines(path)
                newer = "".join(f"{line}\n" for line in lines[len(lines) // 2 :])
                files.replace(path, newer.encode(), sync=False)


def _mark(session: str) -> str:
    return f"{zlib.crc32(session.encode(errors='replace')) & 0xFFFF:04x}"


def _lines(path: str) -> list[str]:
    with suppress(OSError), open(path, "rb") as file:
        return file.read(2 * MAX_BYTES).decode(errors="replace").splitlines()
    return []
