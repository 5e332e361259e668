"""Taking quotes from whatever a model wrote, and finding them in their pages."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from akashic_aurora.util.text import one_line

# In bytes, as scripts with wider characters say more with each.
SHORTEST, LONGEST = 24, 800
QUOTED = re.compile(r'"([^"\n]+)"')
BULLET = re.compile(r"^\s*(?:(?:[-*+\u2022]|\d{1,2}[.)])\s+|>\s*)+")
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[\u3002\uff01\uff1f])")
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a\u201b\u2032", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u201f\u00ab\u00bb\u300c\u300d", '"')
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-")
    | dict.fromkeys("\u00ad\u200b\u2060\ufeff", "")
    | {"\u2026": "...", "\ufb01": "fi", "\ufb02": "fl"}
)


@dataclass(frozen=True)
class Quote:
    """Words that code found in the page with the number `source`."""

    text: str
    source: int


def straightened(text: str) -> str:
    return unicodedata.normalize("NFC", text).translate(_TYPOGRAPHY)


@lru_cache(maxsize=16)
def flattened(page: str) -> str:
    return one_line(straightened(page))


def is_long_enough(words: str) -> bool:
    return len(words.encode()) >= SHORTEST


def verified(words: str, page: str) -> str:
    """The words if the page holds them, or "". Only white space and typography may differ."""
    words, page = one_line(straightened(words)), flattened(page)
    for span in (words, words.strip("\"' "), words.strip("\"'.,;: ")):
        if is_long_enough(span) and len(span.encode()) <= LONGEST and span in page:
            # "possible" is no quote of "impossible", nor "10" of "100".
            start = r"(?<![A-Za-z0-9])" if span[0].isalnum() else ""
            end = r"(?![A-Za-z0-9]|[.,]\d|'t)" if span[-1].isalnum() else ""
            if re.search(start + re.escape(span) + end, page):
                return span
    return ""


def found_in(reply: str, page: str) -> list[str]:
    """The verified quotes of a reply, be it plain lines, quoted lines or JSON."""
    found: list[str] = []
    texts = _strings(parsed) if (parsed := as_json(reply)) else [reply]
    for line in (line for text in texts for line in straightened(text).split("\n")):
        line = BULLET.sub("", line)
        whole = verified(line, page)
        unlabelled = line.partition(": ")[2]
        parts = [whole] if whole else [*QUOTED.findall(line), unlabelled, *SENTENCE_END.split(line)]
        for quote in filter(None, (verified(part, page) for part in parts)):
            if not any(quote in other for other in found):
                found.append(quote)
    return found


def as_json(reply: str) -> object:
    """The value that a reply consists of, in a code fence or not, or None."""
    fenced = re.search(r"(?s)```(?:json)?\s*([{[].*?)```", reply)
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(fenced[1] if fenced else reply), dict | list):
            return value
    return None


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value.encode(errors="replace").decode()
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _strings(member)
