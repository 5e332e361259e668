"""`aurora task import`: import tasks from beads: all of them, or none if any is faulty."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.text import count
from akashic_aurora.verbs.base.context import Agent, Context, Result


@dataclass
class Imported(Result):
    imported: int
    unchanged: int
    skipped: int
    missing: list[str]

    def text(self) -> str:
        lines = [f"Imported {count(self.imported, 'task')}."]
        if self.unchanged:
            lines.append(f"Already here, and left as they are: {self.unchanged:,}.")
        if self.skipped:
            lines.append(f"Rows that are not issues: {self.skipped:,}.")
        if self.missing:
            lines.append(
                f"Linked to, but not here, so holding nothing up: {', '.join(self.missing[:20])}."
            )
        return "\n".join(lines)


def import_(
    context: Context,
    file: Annotated[Path, "The JSON Lines that `bd export` wrote, or - for stdin."],
    *,
    agent: Agent = "",
) -> Imported:
    """Import tasks from beads: all of them, or none if any is faulty.

    Ids, priorities, blocking links, parents and comments are kept. Other fields join the body.
    """
    from akashic_aurora.coordination.beads import import_beads
    from akashic_aurora.memory.importing import formats
    from akashic_aurora.verbs.base.input_files import read_bytes

    try:
        records = formats.records(read_bytes(context, file), "beads.jsonl")
        return Imported(**vars(import_beads(context.store, context.caller(agent), records)))
    except ValueError as error:
        raise AuroraError(f"{file}: {error}; nothing was imported") from None
