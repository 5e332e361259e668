"""`aurora import`: add the lessons in a file: all of them, or none if any is faulty."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from akashic_aurora.memory.importing import formats
from akashic_aurora.memory.importing.following import follow
from akashic_aurora.memory.importing.importer import Tally, import_records
from akashic_aurora.memory.importing.instruction_files import is_inside, is_instruction_file
from akashic_aurora.memory.lessons.lesson import PERSON
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.text import count, first_few
from akashic_aurora.verbs.base.context import Agent, Context, Result
from akashic_aurora.verbs.base.input_files import read_bytes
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


def import_(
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
    AGENTS.md, each list item or paragraph is a lesson, and a ban is a proposed rule. Such a file
    is followed as it changes. The limits are 128 MB, 250,000 lessons and 8,000 characters a field.
    """
    context.follows_files = False
    try:
        author, paths = context.agent(agent), _files(file)
        names = [context.project.relative(str(path.absolute())) for path in paths]
        if all(is_instruction_file(e) and is_inside(context.project, e) for e in names):
            # The words are the file's, whoever asks for them to be read.
            by = PERSON if is_person(context) else ""
            tally = follow(context.store, context.warn, whole=names, author=author, writer=by)
            return Imported(**vars(tally))
        records = _records(context, paths)
        return Imported(**vars(import_records(context.store, records, author, writer(context))))
    except ValueError as error:
        raise AuroraError(f"{error}; nothing was imported") from None


def _files(file: Path) -> list[Path]:
    if not (paths := formats.files_in(file)):
        raise ValueError(f"{file} holds no Markdown or YAML: name a file")
    return paths


def _records(context: Context, paths: list[Path]) -> Iterator[tuple[str, object]]:
    for path in paths:
        name = context.project.relative(str(path.absolute()))
        try:
            for line, record in formats.records(read_bytes(context, path), name):
                yield f"{path}: line {line}", record
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
