"""Writing an article as research/README.md describes it, and checking one that was written."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from akashic_aurora.fleet.research import citations, links, quotes
from akashic_aurora.fleet.research.citations import Claim
from akashic_aurora.fleet.research.fetching import MAX_BYTES
from akashic_aurora.fleet.research.quotes import Quote
from akashic_aurora.fleet.research.web_pages import Library, WebPage
from akashic_aurora.util import clock
from akashic_aurora.util.text import gist

UNCITED = "**(uncited)**"
CAVEAT = (
    "Code found each quote in the page that it cites. A verified quote does not prove the claim"
    " above it, nor that the page is right."
)
_STAMP = re.compile(r"(?m)^\*\*(?:Provisional|Escalated|Accepted)\b.*\n*")
_QUOTE = re.compile(r"(?m)^[ -]*> (.*) \[(\d{1,9})\]$")
_SOURCE = re.compile(r"(?m)^\d+\. .*<(\S+)> .*sha256 `([0-9a-f]{64})`.*$")


@dataclass(frozen=True)
class Audit:
    """An article as it stands now, against the copies that this store kept."""

    pages: list[WebPage]
    quotes: list[Quote]
    faults: list[str]


def render(claims: Sequence[Claim], pages: Sequence[WebPage], author: str) -> str:
    now = clock.iso(clock.now())
    lines = [f"**Provisional:** drafted by {escaped(author)} at {now}, and not yet reviewed."]
    lines += ["", CAVEAT, "", "## Findings", ""]
    for claim in claims:
        shown = [f"> {escaped(quote.text)} [{quote.source}]" for quote in claim.quotes]
        marks = "".join(f"[{n}]" for n in sorted({quote.source for quote in claim.quotes}))
        if [quote.text for quote in claim.quotes] == [claim.text]:
            lines.append(f"- {shown[0]}")
        else:
            lines.append(f"- {escaped(_less_quotes(claim))} {marks or UNCITED}")
            if shown:
                lines.append("\n  >\n".join(f"  {line}" for line in shown))
    lines += ["", "## Sources", ""]
    for number, page in enumerate(pages, 1):
        title = "" if links.unfetched(page.title, pages) else escaped(page.title)
        extent = f"first {MAX_BYTES // 10**6} MB, " if page.cut else ""
        lines.append(
            f"{number}. {title or 'Untitled'} <{page.url}> ({extent}sha256 `{page.digest}`)"
        )
    return "\n".join(lines)


def stamped(article: str, stamp: str) -> str:
    """With `stamp` in place of the one that it had."""
    return f"{stamp}\n\n{_STAMP.sub('', article, count=1)}"


def escaped(text: str) -> str:
    """Text that can form no link, image, tag or citation mark."""
    special = rf"(?<!`)({links.CODE})(?!`)|[][<\\`]|^[>#]"
    return re.sub(special, lambda found: found[1] or f"\\{found[0]}", text)


def unescaped(text: str) -> str:
    special = rf"(?<!`)({links.CODE})(?!`)|\\([][<\\`>#])"
    return re.sub(special, lambda found: found[1] or found[2], text)


def audit(article: str, library: Library) -> Audit:
    """Files can be edited, and can arrive with a clone, so a review trusts nothing in them."""
    pages, found, faults = [], [], []
    for url, digest in _SOURCE.findall(article):
        page = library.kept(digest)
        if not page or page.url != url:
            return Audit([], [], [f"this store has no copy of {url} to check it against"])
        pages.append(page)
    for text, number in _QUOTE.findall(article):
        quote = Quote(unescaped(text), int(number))
        if 1 <= quote.source <= len(pages) and quotes.verified(
            quote.text, pages[quote.source - 1].text
        ):
            found.append(quote)
        else:
            faults.append(f'"{gist(quote.text, 80)}" is not in source {number}')
    findings = _SOURCE.sub("", _STAMP.sub("", article))
    faults += citations.invented_links(findings, pages)
    faults += citations.invented_sources(re.sub(r"\\\[", "", _QUOTE.sub("", findings)), pages)
    return Audit(pages, found, faults if found else [*faults, citations.NO_QUOTE])


def first_finding(article: str) -> str:
    cited = re.search(r"(?m)^- (?:> )?(.*?) (?:\[\d+\])+$", article)
    return unescaped(cited[1]) if cited else ""


def _less_quotes(claim: Claim) -> str:
    """A quote that only trails a claim is shown below it instead."""
    text = claim.text
    for quote in reversed(claim.quotes):
        text = re.sub(rf'(?<=[.:!?]) "{re.escape(quote.text)}\W?"\.?$', "", text)
    return text
