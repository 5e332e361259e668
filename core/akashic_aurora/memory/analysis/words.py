"""Tokenising text into search terms, and weighting each by how much it says."""

from __future__ import annotations

import re
from functools import cache
from itertools import count
from sys import intern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_STOP = frozenset(
    "a about after all also an and any are as at be because been before but by can"
    " could did do does for from had has have how i if in into is it its me my of on one"
    " or our please s should so t than that the their then there these this to up us was"
    " we were what when where which while who will with would you your".split()
)
# Stems that turn up in the errors of every tool, and so hardly tell one failure from another.
_COMMONPLACE = frozenset(
    "actual argument assert assertionerror call cannot code command directory err error"
    " exception exist exit expect fail failur fals fatal file find found get got invalid"
    " issu last like line most must name new no none not ok only problem ran recent"
    " result return run see set statu such task test tool true try type unabl unexpect"
    " unknown usag use used using valu want warn".split()
)
COMMONPLACE_WEIGHT = 0.35
# Thai and the scripts after it in Unicode include those that are written without spaces.
_FIRST_UNSPACED = "\u0e00"
CACHED_TOKENS = 1 << 18
_misses = count(1)


def terms(text: str) -> set[str]:
    """Stems without stop words. A compound such as `PROJ-12` counts whole as well as in parts."""
    return set().union(*map(_terms_of_token, text.casefold().split()))


def weight(stems: Iterable[str]) -> float:
    """How much these terms say together, where an ordinary word says 1."""
    return sum(COMMONPLACE_WEIGHT if stem in _COMMONPLACE else 1 for stem in stems)


def stem(word: str) -> str:
    """A lower-case word without its commonest English endings, or "" for a stop word."""
    if word in _STOP:
        return ""
    if len(word) > 3 and word.endswith("s") and not word.endswith("ss"):
        word = word[:-3] + "y" if word.endswith("ies") else word[:-1]
    for ending in ("ing", "ed"):
        if word.endswith(ending) and len(word) > len(ending) + 3:
            word = word.removesuffix(ending)
            return word[:-1] if word[-1] == word[-2] and word[-1] not in "ls" else word
    return word.removesuffix("e") if len(word) > 4 else word


def drop_terms() -> None:
    _terms_of_token.cache_clear()


@cache
def _terms_of_token(token: str) -> tuple[str, ...]:
    if next(_misses) % CACHED_TOKENS == 0:  # starting over is cheaper than keeping an LRU order
        drop_terms()
    if not token.isascii():
        from unicodedata import normalize

        token = normalize("NFKC", token)  # macOS stores accents as separate characters
    token = token.strip("`'\"()[],.:;-")
    words = [token] if token.isalnum() else re.findall(r"\w+(?:[-.]\w+)*", token)
    return tuple(intern(term) for word in words for term in _terms_of_word(word))


def _terms_of_word(word: str) -> tuple[str, ...]:
    if max(word) >= _FIRST_UNSPACED:
        spaced = "".join(letter if letter < _FIRST_UNSPACED else " " for letter in word)
        runs = "".join(letter if letter >= _FIRST_UNSPACED else " " for letter in word).split()
        pairs = [run[at : at + 2] for run in runs for at in range(max(len(run) - 1, 1))]
        return (*pairs, *terms(spaced))
    if word.isalnum():
        return (stemmed[:60],) if (stemmed := stem(word)) else ()
    parts = word.replace("-", " ").replace(".", " ").replace("_", " ").split()
    return (word[:60], *filter(None, map(stem, parts)))
