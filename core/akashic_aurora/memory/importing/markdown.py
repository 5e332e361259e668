"""Lessons from the Markdown that people already keep: CLAUDE.md, AGENTS.md and memory files."""

from __future__ import annotations

import re
from collections.abc import Iterator
from textwrap import dedent
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from akashic_aurora.memory.analysis.error_lines import complains
from akashic_aurora.memory.importing.records import yaml_records
from akashic_aurora.memory.lessons.authoring import MAX_TEXT, derived_id
from akashic_aurora.memory.lessons.lesson import NOTES
from akashic_aurora.memory.lessons.stances import prohibitions
from akashic_aurora.util import globs
from akashic_aurora.util.front_matter import split_front_matter
from akashic_aurora.util.text import one_line, shorten

Record = tuple[int, dict[str, Any]]

_FIELD = re.compile(r"\w[\w-]*:")
_MARKER = re.compile(r"^\s*(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?")
_CONDITION = re.compile(
    r"(?i)(?:^|(?<=[.:] ))(?:when|whenever|if|before|after)\b(?:`[^`]*`|\.\w|[^`,.;])+"
)
_DIRECTIVE = re.compile(r"(?i)\b(?:never|always|must|do not|don't|avoid|before|after|when)\b")
# Text that only points elsewhere: an import, a line of an index, the stock first paragraph.
_POINTER = re.compile(r"@\S+$|\[[^]]*\]\([^)]*\.md\)|This file provides guidance")


def markdown_records(text: str, source: str) -> Iterator[Record]:
    """Each note with its line. A memory file, which describes itself, is one note."""
    front: dict[str, Any] = {}
    above, fields, below = split_front_matter(text) or (0, "", text)
    if _FIELD.match(fields):  # or else the fences are horizontal rules
        front = _front_matter(fields)
        text = "\n" * (above + fields.count("\n") + 1) + below
    body = text.strip()
    if front.get("name") and front.get("description") and 0 < len(body) <= MAX_TEXT:
        notes = [(1, str(front["description"]), body)]
    else:
        notes = list(_notes(text, source.rpartition("/")[2]))
    seen = set()
    for line, topic, note in notes:
        lesson_id = derived_id(f"{source}\n{topic}\n{one_line(note)}")
        if len(note.split()) > 1 and not _POINTER.match(note) and lesson_id not in seen:
            seen.add(lesson_id)
            scope = {"paths": front["paths"]} if front.get("paths") else {}
            yield (
                line,
                {"id": lesson_id, "source": NOTES + source} | _fields(topic, note) | scope,
            )


def _front_matter(text: str) -> dict[str, Any]:
    try:
        _, fields = next(yaml_records(text))
    except ValueError:
        # Descriptions are often written with a bare colon in them, which YAML does not allow.
        fields = dict(re.findall(r"(?m)^(name|description):\s*(.+)$", text))
    return fields if isinstance(fields, dict) else {}


def _notes(text: str, title: str) -> Iterator[tuple[int, str, str]]:
    """Each list item, table row or paragraph with its topic, and with any code that follows it."""
    lines = text.split("\n")
    blocks = SyntaxTreeNode(MarkdownIt().enable("table").parse(text)).children
    heading, lead_in, taken = title, "", None

    def source(node: SyntaxTreeNode) -> tuple[int, str]:
        start, end = node.map or (0, 0)
        first, *rest = lines[start:end]
        return start + 1, f"{_MARKER.sub('', first)}\n{dedent(chr(10).join(rest))}".strip()

    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        line, note = source(block)
        after = following.type if following else ""
        topic = f"{heading}: {lead_in}" if lead_in else heading
        lead_in = ""
        if block.type == "heading":
            heading = block.children[0].content if block.children else title
        elif block.type.endswith("_list"):
            yield from ((at, topic, item) for at, item in map(source, block.children))
        elif block.type == "table":
            rows = (row for part in block.children[1:] for row in part.children)
            yield from ((at, topic, row.strip("| ")) for at, row in map(source, rows))
        elif (
            block.type == "paragraph"
            and note.rstrip("*_").endswith(":")
            and after.endswith("_list")
        ):
            lead_in = shorten(one_line(note).strip("*_:"), 120)
        elif block.type == "paragraph" and following and after in ("fence", "code_block"):
            taken = following
            yield line, topic, f"{note}\n{_quoted(following)}"
        elif block.type in ("fence", "code_block") and block is not taken:
            yield line, topic, _quoted(block)
        elif block.type in ("paragraph", "blockquote"):
            yield line, topic, note


def _quoted(code: SyntaxTreeNode) -> str:
    return "\n".join(f"`{line.strip()}`" for line in code.content.split("\n") if line.strip())


def _fields(topic: str, note: str) -> dict[str, Any]:
    """A note applies in the condition that it states, and to the commands that it forbids."""
    flat = one_line(note.replace("**", ""))
    stated = _CONDITION.search(flat)
    condition = stated[0] if stated else flat.partition(". ")[0] if complains(flat) else ""
    quoted = [
        span for pair in re.findall(r'`([^`]+)`|"([^"]+)"', f"{topic} {condition}") for span in pair
    ]
    forbidden = [span for warning in prohibitions(flat) for span in warning.split("`")[1::2]]
    commands = [
        span for span in forbidden if span[:1].isalpha() and globs.mentioned(span) != [span]
    ]
    return {
        "trigger": f"{topic}: {shorten(condition, 200)}" if condition else topic,
        "fix": note,
        "command": next(iter(commands), ""),
        "error": next((span for span in quoted if complains(span) and span not in forbidden), ""),
        "paths": _paths(flat) if _DIRECTIVE.search(flat) else [],
    }


def _paths(note: str) -> list[str]:
    spans = (span for span in note.split("`")[1::2] if " " not in span and "://" not in span)
    return [span for span in spans if "*" in span or globs.mentioned(span)][:5]
