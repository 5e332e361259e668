"""Fetch before cite: reading a draft as claims, and checking each against the fetched pages."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from akashic_aurora.fleet.research import links, quotes
from akashic_aurora.fleet.research.quotes import BULLET, QUOTED, Quote
from akashic_aurora.fleet.research.web_pages import WebPage
from akashic_aurora.memory.analysis.words import terms
from akashic_aurora.util.text import clean, gist, one_line

MAX_CLAIMS = 60
# The share of a claim's words that a quote must hold before the model's mark may pair the two.
OVERLAP = 0.25
NO_QUOTE = "no claim carries a quote that occurs in its page"

_NUMBERS = r"\d{1,9}(?: ?(?:[,;-]|and) ?\d{1,9})*"
_MARK = (
    rf"(?i:[\[\u3010]\^?(?:(?:sources?|refs?\.?|s) ?#?)?{_NUMBERS}(?:[,:\u2020][^]\n]{{0,30}}?)?"
    rf"[\]\u3011]|\((?:see )?(?:sources?|refs?\.?):? #?{_NUMBERS}\))"
)
_NAMED = re.compile(r"(?i)\b(?:source|reference) #?(\d{1,2})\b")
_LINK = re.compile(r"!?\[([^]\n]*)\]\(\s*<?((?:[^\s()>]|\([^\s()]*\))+)>?[^)\n]*\)")
_KEPT_WHOLE = rf'{links.CODE}|"[^"\n]+"'
# An apostrophe inside a word neither opens nor closes one.
_IN_SINGLE_QUOTES = re.compile(r"(?<![\w'])'(\w(?:[^'\n]|(?<=\w)'(?=\w))*)'(?!\w)")
_SENTENCE_END = re.compile(rf"{_KEPT_WHOLE}|([a-z0-9)\]]{{2}}[.!?](?: ?{_MARK})*) +(?=[A-Z])")
_BIBLIOGRAPHY = re.compile(r"(?i)\W*(?:sources?|references?|citations?|bibliography)\W*")
_SUPPORT = re.compile(
    r'(?i)\s*(?:>|(?:[-*] )?\W{0,2}(?:quote|evidence|source)\W{0,2}:)|\s+\W{0,2}"'
)


@dataclass(frozen=True)
class Claim:
    """With no quotes, it is uncited."""

    text: str
    quotes: list[Quote]


@dataclass(frozen=True)
class Checked:
    """A draft passes only if it has no `faults`."""

    claims: list[Claim]
    faults: list[str]


def check(
    draft: str, question: str, pages: Sequence[WebPage], evidence: Sequence[Quote]
) -> Checked:
    """`evidence` was verified earlier. A draft may also bring quotes of its own."""
    draft = quotes.straightened(clean(_as_prose(draft)))
    faults = invented_links(draft, pages)
    claims: dict[str, Claim] = {}
    for sentence in _sentences(_with_marks_for_links(draft, pages)):
        claim = _claim(sentence, question, pages, evidence, faults)
        if terms(claim.text) and len(claims) < MAX_CLAIMS:
            claims.setdefault(claim.text, claim)
    # Taking the marks out must not have joined up an address.
    faults += invented_links("\n".join(claims), pages)
    if not any(claim.quotes for claim in claims.values()):
        faults.append(NO_QUOTE)
    return Checked(list(claims.values()), list(dict.fromkeys(faults)))


def invented_links(text: str, pages: Sequence[WebPage]) -> list[str]:
    return [f"it names {url}, which was not fetched" for url in links.unfetched(text, pages)]


def invented_sources(text: str, pages: Sequence[WebPage]) -> list[str]:
    numbers = [*_marks(text), *map(int, _NAMED.findall(text))]
    unknown = dict.fromkeys(n for n in numbers if not 1 <= n <= len(pages))
    return [f"it cites source {number}, and there is no such source" for number in unknown]


def _claim(
    sentence: str,
    question: str,
    pages: Sequence[WebPage],
    evidence: Sequence[Quote],
    faults: list[str],
) -> Claim:
    # A page's own footnote marks and quotations are no citations of the model's.
    for words in (sentence, re.sub(rf"(?: ?{_MARK})+(?=\.?$)", "", sentence)):
        if copied := _locate(words, pages, _marks(sentence)):
            faults += invented_sources(sentence[len(words.rstrip(".")) :], pages)
            return Claim(copied.text, [copied])
    found, own_words = [], sentence
    for span in _quotations(sentence):
        if quote := _locate(span, pages, _marks(sentence)):
            found.append(quote)
            own_words = own_words.replace(f'"{span}"', "").replace(f"'{span}'", "")
        elif quotes.is_long_enough(span) and span.lower() not in question.lower():
            faults.append(f'it quotes "{gist(span, 80)}", which is in no fetched page')
    faults += invented_sources(own_words, pages)
    text = _without_marks(sentence)
    found = found or [quote for quote in evidence if quote.text.rstrip(".") in text]
    for number in set(_marks(own_words)) - {quote.source for quote in found}:
        found += _closest(text, [quote for quote in evidence if quote.source == number])
    known = " ".join([question, *(quote.text for quote in found)])
    return Claim(text, found if _figures(_without_marks(own_words)) <= _figures(known) else [])


def _quotations(sentence: str) -> list[str]:
    """What stands in quotation marks of either kind, outside code."""
    double = QUOTED.findall(re.sub(r'`[^`\n]*"[^`\n]*"[^`\n]*`(?=[^"]*$)', "", sentence))
    return double + _IN_SINGLE_QUOTES.findall(re.sub(_KEPT_WHOLE, "", sentence))


def _locate(words: str, pages: Sequence[WebPage], preferred: Sequence[int]) -> Quote | None:
    for source, page in sorted(enumerate(pages, 1), key=lambda each: each[0] not in preferred):
        if text := quotes.verified(words, page.text):
            return Quote(text, source)
    return None


def _closest(claim: str, candidates: Sequence[Quote]) -> list[Quote]:
    """Up to three quotes, each adding the most of the claim's words, if they hold enough."""
    wanted = terms(claim) | _figures(claim)
    missing = set(wanted)
    chosen: list[Quote] = []
    while candidates and len(chosen) < 3:
        held = {quote: missing & (terms(quote.text) | _figures(quote.text)) for quote in candidates}
        quote = max(held, key=lambda each: len(held[each]))
        if len(held[quote]) < (2 if chosen else 1):
            break
        chosen.append(quote)
        missing -= held[quote]
    return chosen if len(missing) <= (1 - OVERLAP) * len(wanted) else []


def _figures(text: str) -> set[str]:
    return {
        figure.replace(",", "") for figure in re.findall(r"\d+(?:[.,]\d+)*", _NAMED.sub("", text))
    }


def _marks(text: str) -> list[int]:
    marks = re.findall(_MARK, re.sub(links.CODE, "", text))
    return [int(n) for mark in marks for n in re.findall(r"\d+", re.findall(_NUMBERS, mark)[0])]


def _without_marks(text: str) -> str:
    return one_line(re.sub(rf"({_KEPT_WHOLE})| ?{_MARK}", lambda found: found[1] or "", text))


def _with_marks_for_links(draft: str, pages: Sequence[WebPage]) -> str:
    """A link to a fetched page is one more way to cite it."""

    def link(found: re.Match[str]) -> str:
        number = links.number_of(found[2], pages)
        return f"{'' if found[1].isdigit() else found[1]} [{number}]" if number else found[0]

    def address(found: re.Match[str]) -> str:
        url = links.trimmed(found[1] or "")
        number = links.number_of(url, pages) if url else 0
        return f"[{number}]{found[1][len(url) :]}" if number else found[0]

    draft = re.sub(rf"{_KEPT_WHOLE}|<?({links.URL})>?", address, _LINK.sub(link, draft))
    return re.sub(rf"(?i)\((?:source:|see)? ?({_MARK})\)", r"\1", draft)


def _sentences(draft: str) -> Iterator[str]:
    """Each statement, with any quote that was set below it. Code lists the sources itself."""
    blocks: list[str] = []
    is_open = in_bibliography = False
    for line in draft.split("\n"):
        text = BULLET.sub("", line).strip()
        if text.startswith("#") or _BIBLIOGRAPHY.fullmatch(text):
            is_open, in_bibliography = False, bool(_BIBLIOGRAPHY.fullmatch(text))
        elif in_bibliography or not text or text.startswith("```"):
            is_open = False
        elif blocks and _SUPPORT.match(line):
            support = re.sub(r"(?i)^\W*(?:quote|evidence|source)\W{0,2}:\W{0,2}?\s+", "", text)
            is_bare = line.lstrip().startswith(">") and '"' not in support
            blocks[-1] += f' "{_without_marks(support)}"' if is_bare else f" {support}"
        elif is_open and text[0].islower() and not BULLET.match(line):
            blocks[-1] += f" {text}"
        else:
            blocks.append(text)
            is_open = True
    for block in blocks:
        broken = _SENTENCE_END.sub(lambda end: f"{end[1]}\n" if end[1] else end[0], block)
        yield from (each for each in broken.split("\n") if not each.endswith(":"))


def _as_prose(draft: str) -> str:
    value = quotes.as_json(draft)
    return draft if value is None else "\n".join(_lines(value))


def _lines(value: object, key: str = "") -> Iterator[str]:
    """JSON of any shape as lines. An object's quote and source stay on the line of its claim."""
    if isinstance(value, list):
        for member in value:
            yield from _lines(member, key)
    elif isinstance(value, dict):
        parts = [line for name, member in value.items() for line in _lines(member, name.lower())]
        is_claim = not any(isinstance(member, list | dict) for member in value.values())
        yield from [" ".join(parts)] if is_claim else parts
    elif isinstance(value, str):
        yield f'"{value}"' if key.startswith("quote") and '"' not in value else value
    elif isinstance(value, int) and key.startswith(("source", "cit", "ref")):
        yield f"[{value}]"
