"""The projection of every value on which this store and a shared file have agreed."""

from __future__ import annotations

from akashic_aurora.store.index import Projection

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from akashic_aurora.store import kinds


def _fold(db: sqlite3.Connection, events: list[kinds.Agreement]) -> None:
    for event in events:
        db.executemany(
            """INSERT INTO agreements VALUES (?, ?, ?, ?, ?)
               ON CONFLICT DO UPDATE SET time = max(time, excluded.time)""",
            [
                (event.data["item"], field, stamp, digest, event.time)
                for field, (stamp, digest) in event.data["values"].items()
            ],
        )


AGREEMENTS = Projection(
    "agreements",
    version=1,
    kinds=["agreement"],
    tables={
        "agreements": """(item TEXT, field TEXT, stamp INT, digest TEXT, time INT,
                          PRIMARY KEY (item, field, stamp, digest)) WITHOUT ROWID""",
    },
    fold=_fold,
)
