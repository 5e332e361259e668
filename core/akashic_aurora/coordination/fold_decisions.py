"""How decisions about locks and tasks change the tables.

Each depends on those before it. They come in order, but for a store that joins a team or heals.
Then all are replayed by time, which every copy of them agrees on.
"""

from __future__ import annotations

import json

from akashic_aurora.store.events import Event, compact_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection
    from typing import Any

    from akashic_aurora.store import kinds

# How many times a lock is followed from a session to the one that /clear made of it.
MAX_CLEARS = 100
_TASK_FIELDS = "title body status priority parent owner ttl expires review reviewer reason".split()
# A release needs no turn in a team, as it commutes with all but its own grant.
_OVERTAKEN = """SELECT 1 FROM rulings WHERE time >= :time AND origin != :origin AND iif(
                    'unlock' IN (kind, :kind), json_extract(data, '$.token') = :token, 1)"""


def fields_of(event: Event) -> dict[str, Any]:
    return {**event.data, "event": event.id, "time": event.time, "wall": event.wall}


class Rulings:
    def __init__(self, db: Connection) -> None:
        self._db = db
        self._are_disordered = False

    def add(self, event: kinds.Lock | kinds.Unlock | kinds.Renew | kinds.Task | kinds.Join) -> None:
        db, row = self._db, (event.id, event.kind, event.time, event.origin, event.wall)
        if event.kind == "join":  # the locks that a store had granted alone are void
            db.execute("DELETE FROM rulings WHERE kind != 'task'")
            self._are_disordered = True
        elif db.execute(
            "INSERT OR IGNORE INTO rulings VALUES (?, ?, ?, ?, ?, ?)",
            (*row, compact_json(event.data)),
        ).rowcount:
            _fold(db, event)
            about = {"time": event.time, "origin": event.origin, "kind": event.kind}
            self._are_disordered = self._are_disordered or bool(
                db.execute(_OVERTAKEN, about | {"token": event.data.get("token")}).fetchone()
            )

    def settle(self) -> None:
        db = self._db
        if not self._are_disordered:
            return
        for table in ("locks", "breaks", "tasks", "needs", "history"):
            db.execute(f"DELETE FROM {table}")
        in_order = db.execute("SELECT * FROM rulings ORDER BY time, id")
        for id, kind, time, origin, wall, data in in_order:
            _fold(db, Event(id, kind, time, origin, json.loads(data), wall=wall))
        heir = "(SELECT successor FROM presence WHERE session = locks.session)"
        for _ in range(MAX_CLEARS):
            if not db.execute(f"UPDATE locks SET session = {heir} WHERE {heir} != ''").rowcount:
                break


def _renew(db: Connection, event: kinds.Renew) -> None:
    live = "expires > :wall AND expires < :wall + ttl"
    for table, holder in (("locks", "agent"), ("tasks", "status = 'claimed' AND owner")):
        db.execute(
            f"UPDATE {table} SET expires = :wall + ttl WHERE {holder} = :agent AND {live}",
            fields_of(event),
        )


def _lock(db: Connection, event: kinds.Lock) -> None:
    # The sieve is the scope as an SQL pattern that lets through at least what the scope covers.
    sieve = event.data["scope"].replace("[", "[[]").replace("**/", "*").replace("/**", "*")
    db.execute("DELETE FROM locks WHERE expires <= ?", [event.wall])
    db.execute(
        """REPLACE INTO locks VALUES (:token, :path, :scope, :agent, :subagent, :session, :reason,
                                      :wall, :ttl, :wall + :ttl, :sieve)""",
        fields_of(event) | {"sieve": sieve},
    )


def _unlock(db: Connection, event: kinds.Unlock) -> None:
    fields = fields_of(event)
    db.execute("DELETE FROM locks WHERE token = :token AND agent = :holder", fields)
    if event.data["broken"]:
        db.execute("INSERT INTO breaks VALUES (:wall, :path, :holder, :agent, :reason)", fields)


def _task(db: Connection, event: kinds.Task) -> None:
    fields = fields_of(event)
    entry = "history VALUES (:event, :id, :time, :agent, :session, :action, :text, :wall)"
    if not db.execute(f"INSERT OR IGNORE INTO {entry}", fields).rowcount:
        return
    if event.data["action"] in ("add", "import"):
        db.execute(
            """INSERT OR IGNORE INTO tasks VALUES
               (:id, '', '', 'open', 2, '', '', 0, 0, 0, '', '', :agent, :created, :time)""",
            {"created": event.time} | fields,
        )
    changes = "".join(f", {name} = :{name}" for name in _TASK_FIELDS if name in fields)
    db.execute(f"UPDATE tasks SET updated = :time {changes} WHERE id = :id", fields)
    if "needs" in fields:
        db.execute("DELETE FROM needs WHERE task = :id", fields)
        rows = [(event.data["id"], needed) for needed in event.data["needs"]]
        db.executemany("INSERT OR IGNORE INTO needs VALUES (?, ?)", rows)


def _fold(db: Connection, event: kinds.Lock | kinds.Unlock | kinds.Renew | kinds.Task) -> None:
    match event.kind:
        case "lock":
            _lock(db, event)
        case "unlock":
            _unlock(db, event)
        case "renew":
            _renew(db, event)
        case "task":
            _task(db, event)
