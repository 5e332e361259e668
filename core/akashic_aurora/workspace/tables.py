"""The projection of the workspace: what each context was told, stale reports and proposals."""

from __future__ import annotations

from akashic_aurora.store.index import Projection

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from akashic_aurora.store import kinds

ACTOR = "session = ? AND subagent = ?"


def _fold(
    db: sqlite3.Connection,
    events: list[
        kinds.Context
        | kinds.Oriented
        | kinds.Watch
        | kinds.Outdated
        | kinds.Proposal
        | kinds.ProposalClosed
    ],
) -> None:
    for event in events:
        actor = event.data.get("session"), event.data.get("subagent", "")
        if event.kind == "context":
            db.execute(f"DELETE FROM oriented WHERE {ACTOR}", actor)
        elif event.kind == "oriented":
            told = [(*actor, topic) for topic in event.data["paths"]]
            db.executemany("REPLACE INTO oriented VALUES (?, ?, ?)", told)
        elif event.kind == "watch" and event.data["digest"] is None:
            db.execute(
                f"DELETE FROM watched WHERE {ACTOR} AND path = ?", (*actor, event.data["path"])
            )
        elif event.kind == "watch":
            watch = *actor, event.data["path"], event.data["digest"]
            db.execute("INSERT OR IGNORE INTO watched VALUES (?, ?, ?, ?)", watch)
        elif event.kind == "outdated":
            mark = event.data["path"], event.data["source"], event.data["written"]
            db.execute("REPLACE INTO outdated VALUES (?, ?, ?)", mark)
        elif event.kind == "proposal":
            change = event.data["path"], event.data["body"], event.data["text"], event.data["agent"]
            db.execute(
                "REPLACE INTO proposals VALUES (?, ?, ?, ?, ?, ?)", (event.id, *change, event.time)
            )
        elif event.kind == "proposal-closed":
            db.execute("DELETE FROM proposals WHERE id = ?", [event.data["proposal"]])


WORKSPACE = Projection(
    "workspace",
    version=1,
    kinds=["context", "oriented", "watch", "outdated", "proposal", "proposal-closed"],
    tables={
        "oriented": "(session TEXT, subagent TEXT, topic TEXT, UNIQUE (session, subagent, topic))",
        "watched": """(session TEXT, subagent TEXT, path TEXT, digest INT,
                       UNIQUE (session, subagent, path))""",
        "outdated": "(report TEXT, source TEXT, written INT, UNIQUE (report, source, written))",
        "proposals": "(id TEXT PRIMARY KEY, path TEXT, old TEXT, new TEXT, agent TEXT, time INT)",
    },
    fold=_fold,
)
