"""Codex's past sessions: where they are kept, and the calls in them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from akashic_aurora.harnesses.codex.rollout import Pairing
from akashic_aurora.harnesses.payloads import fields_of, text_of
from akashic_aurora.harnesses.transcripts import Transcript
from akashic_aurora.loop.render import OPENING
from akashic_aurora.memory.learning.mining import Past
from akashic_aurora.store.project import Project

KNOWN_ROWS = frozenset(
    "compacted event_msg response_item session_meta token_usage_record turn_context"
    " world_state".split()
)


def home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


class History(Transcript):
    @classmethod
    def files(cls, roots: Sequence[str]) -> Iterator[Path]:
        for folder in ("sessions", "archived_sessions"):
            yield from (home() / folder).rglob("*.jsonl")

    def is_recognised(self) -> bool:
        return any(text_of(row.get("type")) in KNOWN_ROWS for row in self.opening(5))

    def folder(self) -> str:
        folders = (fields_of(row.get("payload")).get("cwd") for row in self.opening())
        return text_of(next(filter(None, folders), ""))

    def calls(self, project: Project, start: int) -> Iterator[Past]:
        meta = fields_of(next(self.opening(1), {}).get("payload"))
        thread = text_of(meta.get("id")) or self.path.stem
        # A subagent has a file of its own, and its hooks give the session of its parent.
        session = text_of(meta.get("session_id")) or thread
        who = session, "" if thread == session else thread
        pairing = Pairing(project, text_of(meta.get("cwd")))
        for offset, row in self.rows(start):
            self.unknown += text_of(row.get("type")) not in KNOWN_ROWS
            payload = fields_of(row.get("payload"))
            # A guard's reason takes the place of a call's output.
            said = text_of(
                payload.get("content" if payload.get("role") == "developer" else "output")
            )
            if "(source: " in said and (OPENING in said or "role" in payload):
                yield Past(*who, 0, offset, self.end, told=said)
            for began, outcome in pairing.feed(payload, offset):
                yield Past(*who, self.time_of(row), began, self.end, outcome)
        self.unanswered = min((began for began, _, _ in pairing.waiting.values()), default=None)
