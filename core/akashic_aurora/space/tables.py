"""The projection that holds every space. No hook reads it.

A commit's text is all under `body`, where `forget` looks. A change there is `{ROOT: names}`, with a
`value` unless it is a removal. The root is a key so that no erasure can touch it.
"""

from __future__ import annotations

import json
import sqlite3
from typing import Any

from akashic_aurora.space import paths, values
from akashic_aurora.space.paths import Address
from akashic_aurora.space.tree import Rows, SpaceTree
from akashic_aurora.store.index import Projection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import kinds


def change(address: Address, *value: Any) -> dict[str, Any]:
    return {address[0]: [*address[1:]]} | ({"value": values.packed(*value)} if value else {})


def address_of(change: dict[str, Any]) -> Address:
    root = [each for each in paths.STORED if each in change][0]  # noqa: RUF015
    return (root, *change[root])


def changed_paths(changes: list[dict[str, Any]]) -> list[str]:
    shown = (("system", *e) if e[0] == paths.LIMITS else e for e in map(address_of, changes))
    return sorted({*map(paths.show, shown)})


def _fold(
    db: sqlite3.Connection,
    events: list[kinds.SpaceCommit | kinds.SpaceFork | kinds.Message | kinds.Ack | kinds.Forget],
) -> None:
    def rows(query: str, *arguments: object) -> list[Any]:
        return db.execute(query, arguments).fetchall()

    for event in events:
        if event.kind == "space-commit":
            _commit(db, SpaceTree(rows, event.data["space"]), event)
        elif event.kind == "space-fork":
            _fork(db, rows, event)
        else:  # what was sent, or sent and then forgotten, is no longer owed
            done = event.supersedes if event.kind == "forget" else [event.id]
            db.executemany("DELETE FROM space_outbox WHERE id = ?", zip(done))


def _commit(db: sqlite3.Connection, tree: SpaceTree, event: kinds.SpaceCommit) -> None:
    data, body = event.data, event.data["body"]
    if data["version"] <= tree.version:  # a second copy of the event
        return
    for each in body["changes"]:
        if "value" in each:
            tree.put(address_of(each), values.unpacked(each["value"]))
        else:
            tree.drop(address_of(each))
    at = (tree.space, data["version"])
    db.executemany(
        "INSERT INTO space_nodes VALUES (?, ?, ?, ?, ?)",
        ((*at, *row) for row in tree.changed_rows()),
    )
    sent = [each["id"] for each in data["letters"]]
    _log(db, tree, event, data["action"], changed_paths(body["changes"]), sent)
    if data["request"]:
        db.execute(
            "INSERT INTO space_receipts VALUES (?, ?, ?, ?, ?, ?)",
            (*at, data["agent"], data["request"], data["digest"], json.dumps(body["receipt"])),
        )
    owed = [e | {"text": text} for e, text in zip(data["letters"], body["texts"], strict=False)]
    db.executemany(
        "INSERT OR IGNORE INTO space_outbox VALUES (?, ?, ?)",
        [(each["id"], data["agent"], json.dumps(each)) for each in (*owed, *data["acks"])],
    )


def _fork(db: sqlite3.Connection, rows: Rows, event: kinds.SpaceFork) -> None:
    parent = SpaceTree(rows, event.data["parent"], event.data["version"])
    _log(db, parent, event, f"fork of {parent.space}", [], [])
    db.executemany(
        "INSERT INTO space_lineage VALUES (?, ?, ?, ?)",
        [(event.data["space"], distance, *layer) for distance, layer in enumerate(parent.layers)],
    )


def _log(
    db: sqlite3.Connection,
    tree: SpaceTree,
    event: kinds.SpaceCommit | kinds.SpaceFork,
    action: str,
    changed: list[str],
    sent: list[str],
) -> None:
    who = (event.data["space"], event.data["version"], event.time, event.data["agent"])
    what = (action, json.dumps(changed), json.dumps(sent), tree.nodes, tree.size)
    db.execute("INSERT INTO space_commits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (*who, *what))


SPACES = Projection(
    "spaces",
    version=1,
    kinds=["space-commit", "space-fork", "message", "ack", "forget"],
    tables={
        "space_nodes": """(space TEXT, version INT, parent TEXT, name TEXT, value TEXT,
                           PRIMARY KEY (space, parent, name, version)) WITHOUT ROWID""",
        "space_commits": """(space TEXT, version INT, time INT, agent TEXT, action TEXT,
                             changed TEXT, messages TEXT, nodes INT, size INT,
                             PRIMARY KEY (space, version))""",
        "space_lineage": """(heir TEXT, distance INT, ancestor TEXT, upto INT,
                             PRIMARY KEY (heir, distance)) WITHOUT ROWID""",
        "space_receipts": """(space TEXT, version INT, agent TEXT, request TEXT, digest TEXT,
                              receipt TEXT, PRIMARY KEY (space, agent, request))""",
        # The messages and acknowledgements that a commit holds and Bifrost has not had.
        "space_outbox": "(id TEXT PRIMARY KEY, agent TEXT, item TEXT)",
    },
    fold=_fold,
)
