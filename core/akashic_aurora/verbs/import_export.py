"""Verbs that move lessons in and out as files."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from akashic_aurora.memory.importing import formats
from akashic_aurora.memory.importing.importer import Tally, import_records
from akashic_aurora.memory.lessons import catalog
from akashic_aurora.store.masking import mask_fields
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.util.text import count, first_few
from akashic_aurora.verbs.base.context import Agent, Context, Result
from akashic_aurora.verbs.base.readers import is_person, writer


@dataclass
class Imported(Tally, Result):
    def text(self) -> str:
        lines = [f"Imported {count(self.imported, 'lesson')}."]
        if self.unchanged:
            lines.append(f"Already here: {self.unchanged:,}.")
        if self.kept:
            lines.append(f"Kept as they were edited or retired here: {first_few(self.kept, 20)}.")
        if self.retired:
            lines.append(f"Retired, because they have left the file: {self.retired:,}.")
        if self.forgotten:
            lines.append(f"Skipped, because they were forgotten: {', '.join(self.forgotten)}.")
        if self.ignored_fields:
            lines.append(f"Fields that Aurora does not use: {', '.join(self.ignored_fields[:20])}.")
        return "\n".join(lines)


def import_lessons(
    context: Context,
    file: Annotated[
        Path, "JSON Lines, JSON, YAML, Markdown notes, a memory folder, or - for stdin."
    ],
    *,
    agent: Agent = "",
) -> Imported:
    """Add the lessons in a file: all of them, or none if any is faulty.

    In JSON or YAML each needs `trigger` and `fix`, and may have `id`, `command`, `error`, `paths`
    and any other field that `export` writes; ids are kept. In Markdown, such as CLAUDE.md or
    AGENTS.md, each list item or paragraph is a lesson. The limits are 128 MB, 250,000 lessons and
    8,000 characters in a field.
    """
    try:
        records, author = _records(context, file), context.agent(agent)
        return Imported(**vars(import_records(context.store, records, author, writer(context))))
    except ValueError as error:
        raise AuroraError(f"{error}; nothing was imported") from None


def _records(context: Context, file: Path) -> Iterator[tuple[str, object]]:
    if not (paths := formats.files_in(file)):
        raise ValueError(f"{file} holds no Markdown or YAML: name a file")
    for path in paths:
        name = context.project.relative(str(path.absolute()))
        try:
            for line, record in formats.records(read_bytes(context, path), name):
                yield f"{path}: line {line}", record
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None


def read_bytes(context: Context, file: Path) -> bytes:
    if str(file) != "-":
        with file.open("rb") as stream:
            return stream.read(formats.MAX_BYTES + 1)
    if not context.for_person:
        raise UsageError("there is no standard input here: name a file")
    return sys.stdin.buffer.read(formats.MAX_BYTES + 1)


@dataclass
class Exported(Result):
    lessons: list[dict[str, Any]]

    def text(self) -> str:
        return "\n".join(map(json.dumps, self.lessons))


def export(context: Context) -> Exported:
    """Print the active lessons and notes as JSON Lines that `import` reads."""
    entries = catalog.select(context.store.index, "WHERE active ORDER BY id")
    if not is_person(context) and (held := sum(bool(e.lesson.held) for e in entries)):
        context.warn(f"held for a person, and left out: {held}. See `aurora triage`")
        entries = [entry for entry in entries if not entry.lesson.held]
    return Exported([mask_fields(e.lesson.portable | {"fix": e.lesson.fix}) for e in entries])
