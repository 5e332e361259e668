"""A space's `/thread`: what the runner of that name has heard, done and said."""

from __future__ import annotations

import sqlite3
from typing import Any

from akashic_aurora.store.index import Index, Projection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import kinds

# Mail that wants no answer is capped apart, so that a flood of it cannot push out the rest.
MAX_NOTED = 8
FIELDS = ("kind", "subject", "speaker", "text", "time")


def entries(index: Index, space: str) -> list[dict[str, Any]]:
    query = f"SELECT {', '.join(FIELDS)} FROM runner_conversation WHERE agent = ? ORDER BY time"
    return [dict(zip(FIELDS, row, strict=True)) for row in index.rows(query, space)]


def _fold(db: sqlite3.Connection, events: list[kinds.Conversation]) -> None:
    for event in events:
        fields = {**event.data, "time": event.data["time"] or event.time}
        if event.data["kind"] == "summary":
            db.execute(
                "DELETE FROM runner_conversation WHERE agent = :agent AND time <= :time", fields
            )
        row = "runner_conversation VALUES (:agent, :kind, :subject, :speaker, :text, :time)"
        db.execute(f"INSERT INTO {row}", fields)
        db.execute(
            f"""DELETE FROM runner_conversation WHERE rowid IN (
                    SELECT rowid FROM runner_conversation WHERE agent = :agent AND kind = 'noted'
                    ORDER BY time DESC LIMIT -1 OFFSET {MAX_NOTED})""",
            fields,
        )


THREAD = Projection(
    "runner_conversation",
    version=1,
    kinds=["conversation"],
    tables={
        "runner_conversation": """(agent TEXT, kind TEXT, subject TEXT, speaker TEXT, text TEXT,
                                   time INT)"""
    },
    fold=_fold,
)
