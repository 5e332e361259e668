"""A page's Markdown as the lint needs it: where it leads, and what it says."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from akashic_aurora.workspace.file_tree import TextFile

_PARSER = MarkdownIt("commonmark").enable("table")
_ELSEWHERE = re.compile(r"[a-zA-Z][\w+.-]*:|//")
_HREF = re.compile(r"""<a\s[^>]*?href\s*=\s*["']([^"']+)""", re.IGNORECASE)
_WIKI = re.compile(r"\[\[([^\]|#]+)[^\]]*\]\]")
# CommonMark takes a link whose target has a space for plain text, but its writer meant a link.
_SPACED = re.compile(r"\]\(([^()]+\.\w{1,5})\)")
_NAMED = re.compile(r"[\w.][\w./-]*\.md")
_BREAKS = ("softbreak", "hardbreak")

LINK, WIKI, MENTION = "link", "wiki", "mention"


@dataclass(frozen=True)
class Route:
    """A MENTION is a page's name in backticks, and a WIKI link names a page anywhere."""

    line: int
    target: str
    kind: str = LINK


class Document:
    """`statements` are the paragraphs and list items, as plain text. Code blocks are left out."""

    def __init__(self, page: TextFile) -> None:
        self.routes: list[Route] = []
        self.statements: list[tuple[int, str]] = []
        self.headings: list[str] = []
        tokens, line = _PARSER.parse(page.body), 0
        for before, token in zip([None, *tokens], tokens, strict=False):
            line = page.front.end + token.map[0] + 1 if token.map else line
            parts = [token] if token.type == "html_block" else token.children or []
            self.routes += _routes(parts, line)
            if token.type == "inline" and before:
                if before.type == "heading_open":
                    self.headings.append(_plain(parts))
                else:
                    self.statements.append((line, _plain(parts)))


def _plain(parts: list[Token]) -> str:
    said = (each for each in parts if each.type != "html_inline")
    return " ".join("".join(" " if e.type in _BREAKS else e.content for e in said).split())


def _routes(parts: list[Token], line: int) -> Iterator[Route]:
    in_link = False
    for part in parts:
        line += part.type in _BREAKS
        in_link = part.type == "link_open" or (in_link and part.type != "link_close")
        targets = [str(each) for name in ("href", "src") if (each := part.attrGet(name))]
        if part.type.startswith("html") and not part.content.lstrip().startswith("<!--"):
            targets += _HREF.findall(part.content)
        elif part.type == "text":
            targets += _SPACED.findall(part.content)
            yield from (Route(line, name.strip(), WIKI) for name in _WIKI.findall(part.content))
        elif part.type == "code_inline" and not in_link and _NAMED.fullmatch(part.content):
            yield Route(line, part.content, MENTION)
        for target in targets:
            path = unquote(re.split("[#?]", target)[0]).replace("\\", "/")
            if path and not _ELSEWHERE.match(path):
                yield Route(line, path)
