"""Claude Code's past sessions: where they are kept, and the calls in them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from akashic_aurora.harnesses.claude_code.transcript import Pairing
from akashic_aurora.harnesses.payloads import fields_of, text_of
from akashic_aurora.harnesses.transcripts import Transcript
from akashic_aurora.loop.render import CORRECTED, OPENING
from akashic_aurora.memory.learning.mining import Past
from akashic_aurora.store.project import Project

MAX_SLUG = 200
_KNOWN_ROWS = frozenset(
    "ai-title api-request-blob assistant attachment custom-title file-history-snapshot last-prompt"
    " permission-mode progress queue-operation summary system user".split()
)


class History(Transcript):
    @classmethod
    def files(cls, roots: Sequence[str]) -> Iterator[Path]:
        """Files in the folders that are named after these roots, or after something below them."""
        home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
        slugs = tuple(re.sub(r"[^a-zA-Z0-9]", "-", root)[:MAX_SLUG] for root in roots)
        for folder in home.glob("projects/*"):
            if folder.name.startswith(slugs):
                yield from folder.rglob("*.jsonl")

    def is_recognised(self) -> bool:
        return self.path.suffix != ".db"

    def folder(self) -> str:
        return text_of(next(filter(None, (row.get("cwd") for row in self.opening())), ""))

    def calls(self, project: Project, start: int) -> Iterator[Past]:
        pairing = Pairing(project)
        for offset, row in self.rows(start):
            kind = text_of(row.get("type"))
            session = text_of(row.get("sessionId")) or self.path.stem
            who = session, text_of(row.get("agentId"))
            if kind in ("assistant", "user"):
                for began, outcome in pairing.feed(row, offset):
                    yield Past(*who, self.time_of(row), began, self.end, outcome)
                    if OPENING in outcome.output:  # the reason that a guard gave
                        yield Past(*who, 0, offset, self.end, told=outcome.output)
            elif kind == "attachment":
                attachment = fields_of(row.get("attachment"))
                content = attachment.get("content")
                for text in map(text_of, content if isinstance(content, list) else [content]):
                    if f"\n{CORRECTED}" in f"\n{text}":  # the row has a command that never ran
                        pairing.leave_out(text_of(attachment.get("toolUseID")))
                    if "(source: " in text:
                        yield Past(*who, 0, offset, self.end, told=text)
            elif kind not in _KNOWN_ROWS:
                self.unknown += 1
        self.unanswered = pairing.resume_from(self.end)
