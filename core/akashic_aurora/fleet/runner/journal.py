"""A runner's cycles and what they cost, kept in the ledger so that a restart resets no limit."""

from __future__ import annotations

import sqlite3
from typing import Literal

from akashic_aurora.coordination.bus import Message
from akashic_aurora.store.events import Event
from akashic_aurora.store.index import Projection
from akashic_aurora.store.store import Store
from akashic_aurora.util import clock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import kinds, payloads

SOURCE = "runner"
# A cycle that was `stopped` from outside, or `failed` at the model, is begun again later.
State = Literal["begun", "stopped", "failed", "ended"]


class Journal:
    """A `subject` is the id of a message or a task. Its current cycle is the one not ended."""

    def __init__(self, store: Store, agent: str) -> None:
        self._store = store
        self._agent = agent

    def mark(self, subject: str, state: State, hops: int = 0) -> Event:
        data: payloads.Cycle = {
            "agent": self._agent,
            "subject": subject,
            "state": state,
            "hops": hops,
        }
        return self._store.event("cycle", data)

    def spend(self, subject: str, model: str, tokens: int) -> None:
        """After each step, since a kill would lose a total that waited for the cycle's end."""
        usage: payloads.Usage = {
            "agent": self._agent,
            "source": SOURCE,
            "subject": subject,
            "model": model,
            "tokens": tokens,
        }
        self._store.commit(self._store.event("usage", usage))

    def spent(self, subject: str) -> tuple[int, int]:
        """The steps and tokens of the current cycle."""
        query = """SELECT count(*), coalesce(sum(tokens), 0) FROM runner_usage
                   WHERE agent = ? AND subject = ? AND time > ?"""
        [(steps, tokens)] = self._rows(query, subject, self._last_end(subject))
        return steps, tokens

    def spent_this_hour(self) -> int:
        query = "SELECT total(tokens) FROM runner_usage WHERE agent = ? AND time > ?"
        return int(self._rows(query, clock.now() - clock.HOUR)[0][0])

    def count(self, subject: str, state: State, since: int | None = None) -> int:
        """In the current cycle, or `since` a time."""
        query = """SELECT count(*) FROM runner_cycles
                   WHERE agent = ? AND subject = ? AND state = ? AND time > ?"""
        since = self._last_end(subject) if since is None else since
        return self._rows(query, subject, state, since)[0][0]

    def deaths(self, subject: str) -> int:
        """How often the process has died in the current cycle."""
        left = self.count(subject, "stopped") + self.count(subject, "failed")
        return self.count(subject, "begun") - left

    def hops(self, message: Message) -> int:
        """Through how many runners' cycles a message has come, each set off by the one before."""
        query = """SELECT iif(state = 'begun', hops + 1, 0) FROM runner_cycles
                   WHERE agent = ? AND time < ? ORDER BY time DESC LIMIT 1"""
        rows = self._store.index.rows(query, message.sender, message.time)
        return rows[0][0] if rows else 0

    def _last_end(self, subject: str) -> int:
        query = """SELECT max(time) FROM runner_cycles
                   WHERE agent = ? AND subject = ? AND state = 'ended'"""
        return self._rows(query, subject)[0][0] or 0

    def _rows(self, query: str, *arguments: object) -> list[tuple[int, ...]]:
        return self._store.index.rows(query, self._agent, *arguments)


def _fold(db: sqlite3.Connection, events: list[kinds.Cycle | kinds.Usage]) -> None:
    for event in events:
        fields = {**event.data, "id": event.id, "time": event.wall}
        if event.kind == "cycle":
            row = "runner_cycles VALUES (:id, :agent, :subject, :time, :state, :hops)"
            db.execute(f"INSERT OR IGNORE INTO {row}", fields)
        elif event.data.get("source") == SOURCE:
            row = "runner_usage VALUES (:id, :agent, :subject, :time, :tokens)"
            db.execute(f"INSERT OR IGNORE INTO {row}", {"subject": ""} | fields)


_ROW = "id TEXT PRIMARY KEY, agent TEXT, subject TEXT, time INT"
JOURNAL = Projection(
    "runner_journal",
    version=2,
    kinds=["cycle", "usage"],
    tables={
        "runner_cycles": f"({_ROW}, state TEXT, hops INT)",
        "runner_usage": f"({_ROW}, tokens INT)",
    },
    indexes=[
        f"{table}_by_{column} ON {table} (agent, {column})"
        for table in ("runner_cycles", "runner_usage")
        for column in ("subject", "time")
    ],
    fold=_fold,
    timed=[("runner_usage", "time", "0"), ("runner_cycles", "time", "0")],
)
