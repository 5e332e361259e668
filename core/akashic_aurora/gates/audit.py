"""The audit log: what the gates found, and what a person overrode."""

from __future__ import annotations

import json

from akashic_aurora.store.events import compact_json
from akashic_aurora.store.index import Projection
from akashic_aurora.util import clock

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from typing import Any

    from akashic_aurora.store import kinds
    from akashic_aurora.store.index import Index

# An override for one use waits this long for it.
OVERRIDE_LASTS = clock.HOUR


def _entries(index: Index, clause: str, *arguments: object) -> list[dict[str, Any]]:
    """Verdicts as they were recorded, each with its `id`, `time` and any `override`."""
    rows = index.rows(
        f"""SELECT id, time, data, (SELECT data FROM overrides WHERE verdict = judgements.id
                                    ORDER BY time DESC)
            FROM judgements {clause}""",
        *arguments,
    )
    return [
        json.loads(data) | {"id": id, "time": time, "override": override and json.loads(override)}
        for id, time, data, override in rows
    ]


def get(index: Index, verdict_id: str) -> dict[str, Any] | None:
    return next(iter(_entries(index, "WHERE id = ?", verdict_id)), None)


def latest(index: Index, limit: int) -> list[dict[str, Any]]:
    return _entries(index, "ORDER BY time DESC LIMIT ?", limit)


def latest_on_calls(index: Index, session: str, limit: int) -> list[dict[str, Any]]:
    """The tool gate's verdicts in a session, newest first."""
    clause = "WHERE session = ? AND gate = 'tool' ORDER BY time DESC LIMIT ?"
    return _entries(index, clause, session, limit)


def on_calls_since(index: Index, time: int) -> list[dict[str, Any]]:
    return _entries(index, "WHERE gate = 'tool' AND time > ?", time)


def count_stops(index: Index, session: str) -> int:
    """A stop is any verdict but to accept."""
    query = "SELECT count(*) FROM judgements WHERE session = ? AND verdict != 'accept'"
    return int(index.rows(query, session)[0][0])


def stops_since(index: Index, session: str, agent: str, time: int) -> list[dict[str, Any]]:
    """In a session, or of an agent's output, which has no session but names its runner."""
    clause = """WHERE session IN (?1, '') AND time >= ?2 AND verdict != 'accept' AND iif(
                  gate = 'output', instr(json_extract(data, '$.source'), ?3) = 1, session != '')"""
    return _entries(index, clause, session, time, f"{agent} on ")


def stops_of_message(index: Index, message_id: str) -> list[dict[str, Any]]:
    clause = "WHERE json_extract(data, '$.source') = ? AND verdict != 'accept'"
    return _entries(index, clause, f"message {message_id}")


def rejected_messages(index: Index) -> list[dict[str, Any]]:
    clause = "WHERE gate = 'input' AND verdict = 'reject' AND data LIKE ?"
    return _entries(index, clause, '%"source":"message %')


def permission(index: Index, digest: str) -> str:
    """The id of an override that lets the call or text with this digest through, or ""."""
    rows = index.rows(
        """SELECT id FROM overrides WHERE digest = ?1
             AND time = (SELECT max(time) FROM overrides WHERE digest = ?1)
             AND (lasting = 'always' OR (lasting = 'once' AND wall > ?2 AND NOT EXISTS (
                  SELECT 1 FROM judgements WHERE digest = ?1 AND permit = overrides.id)))""",
        digest,
        clock.now() - OVERRIDE_LASTS,
    )
    return rows[0][0] if rows else ""


def digest(subject: str) -> str:
    from hashlib import sha256  # only what a gate has found something in gets this far

    return sha256(subject.encode(errors="replace")).hexdigest()[:32]


def _fold(db: sqlite3.Connection, events: list[kinds.Judgement | kinds.Override]) -> None:
    for event in events:
        fields = {**event.data, "id": event.id, "data": compact_json(event.data)}
        fields |= {"time": event.time, "wall": event.wall}
        row = (
            "judgements VALUES (:id, :wall, :gate, :verdict, :session, :digest, :permit, :data)"
            if event.kind == "judgement"
            else "overrides VALUES (:id, :time, :verdict, :digest, :lasting, :data, :wall)"
        )
        db.execute(f"INSERT OR IGNORE INTO {row}", fields)


AUDIT = Projection(
    "audit",
    version=2,
    kinds=["judgement", "override"],
    tables={
        "judgements": """(id TEXT PRIMARY KEY, time INT, gate TEXT, verdict TEXT, session TEXT,
                          digest TEXT, permit TEXT, data TEXT)""",
        "overrides": """(id TEXT PRIMARY KEY, time INT, verdict TEXT, digest TEXT, lasting TEXT,
                         data TEXT, wall INT)""",
    },
    indexes=["judgements_of ON judgements (session, time)"],
    fold=_fold,
    timed=[("overrides", "wall", "0"), ("judgements", "time", "0")],
)
