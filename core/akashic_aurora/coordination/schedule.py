"""Scheduled jobs, and what unattended work has spent. No team is sent either."""

from __future__ import annotations

import json

from akashic_aurora.coordination.identity import EVERYONE
from akashic_aurora.store.index import Projection
from akashic_aurora.util import clock
from akashic_aurora.util.errors import AuroraError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from typing import Any

    from akashic_aurora.store import kinds, payloads
    from akashic_aurora.store.events import Event
    from akashic_aurora.store.index import Index
    from akashic_aurora.store.store import Store

RECURRING, REMINDER, APPOINTMENT, TODO = "recurring", "reminder", "appointment", "todo"
PENDING, RUNNING = "pending", "running"
COMPLETED, CANCELLED, FAILED = "completed", "cancelled", "failed"
_OPEN = f"status IN ('{PENDING}', '{RUNNING}')"
_STATE = "status due runs ran failed kills result digest".split()


class Job:
    """Its terms never change. `to` is an agent, or "" for the person. `command` is a verb's
    command line, and a job without one only says its text."""

    id = kind = text = author = to = command = daily = file = webhook = requires = ""
    every = count = until = limit = 0
    by_agent = page = on_change = False

    # Its state. `failed` is of the last run, `kills` counts the runs in a row that an autopilot
    # died in, and `digest` stands for the last result that was delivered.
    status = PENDING
    due: int | None = None
    runs = ran = kills = 0
    failed = False
    result = digest = ""

    def __init__(self, **fields: Any) -> None:
        vars(self).update(fields)

    @property
    def is_open(self) -> bool:
        return self.status in (PENDING, RUNNING)


def _select(index: Index, clause: str = "", *arguments: object) -> list[Job]:
    query = f"SELECT id, terms, state, due FROM jobs JOIN job_states USING (id) {clause}"
    rows = index.rows(query, *arguments)
    return [
        Job(**json.loads(terms) | json.loads(state) | {"id": id, "due": due})
        for id, terms, state, due in rows
    ]


def find(index: Index, job_id: str) -> Job:
    if not (found := _select(index, "WHERE id = ?", job_id.strip())):
        raise AuroraError(f"there is no job {job_id!r}: `aurora schedule list` lists them")
    return found[0]


def due(index: Index, now: int) -> list[Job]:
    return _select(index, "WHERE status = ? AND due <= ? ORDER BY due, id", PENDING, now)


def running(index: Index) -> list[Job]:
    return _select(index, "WHERE status = ?", RUNNING)


def open_jobs(index: Index) -> list[Job]:
    return _select(index, f"WHERE {_OPEN}")


def is_open(index: Index, job_id: str) -> bool:
    return bool(_select(index, f"WHERE id = ? AND {_OPEN}", job_id))


def pending_for(index: Index, agent: str) -> list[Job]:
    """Those for an agent or for everyone, the soonest first."""
    clause = "WHERE status = ? AND json_extract(terms, '$.to') IN (?, ?) ORDER BY due IS NULL, due"
    return _select(index, clause, PENDING, agent, EVERYONE)


def listed(index: Index, limit: int, *, closed: bool) -> list[Job]:
    """The open ones, the soonest first, and with `closed` the rest after them."""
    order = f"ORDER BY NOT {_OPEN}, due IS NULL, due, time DESC"
    return _select(index, f"WHERE {_OPEN} OR ? {order} LIMIT ?", closed, limit)


def due_or_failed_within_a_day(index: Index, now: int, limit: int) -> list[Job]:
    clause = f"WHERE {_OPEN} AND due < ? OR status = ? AND time > ? ORDER BY due LIMIT ?"
    return _select(index, clause, now + clock.DAY, FAILED, now - clock.DAY, limit)


def creation(store: Store, job: Job) -> list[Event]:
    # The attributes of a `Job`, less its state, are the fields of `payloads.Job`.
    terms: Any = {name: value for name, value in vars(job).items() if value and name not in _STATE}
    return [store.event("job", terms, id=job.id), change(store, job)]


def change(store: Store, job: Job, **changes: object) -> Event:
    """The event that states all of a job's state anew. It needs the decision lock."""
    after = Job(**vars(job) | changes)
    state: payloads.JobState = {
        "job": job.id,
        "status": after.status,
        "due": after.due,
        "runs": after.runs,
        "ran": after.ran,
        "failed": after.failed,
        "kills": after.kills,
        "result": after.result,
        "digest": after.digest,
    }
    # How long it is to wait, which still holds if the clock turns out to be ahead.
    if state["due"] and (job.every or job.kind == REMINDER):
        state["wait"] = max(state["due"] - clock.now(), 0)
    elif job.daily:
        state["wait"] = clock.DAY + clock.HOUR
    return store.event("job_state", state)


def spending(store: Store, source: str, now: int, *, cycles: int = 0, tokens: int = 0) -> Event:
    return store.event("spending", {"for": source, "at": now, "cycles": cycles, "tokens": tokens})


def spent(index: Index, since: int) -> tuple[int, int]:
    """Cycles and tokens."""
    query = "SELECT total(cycles), total(tokens) FROM spending WHERE time > ?"
    [(cycles, tokens)] = index.rows(query, since)
    return int(cycles), int(tokens)


def _fold(
    db: sqlite3.Connection, events: list[kinds.Job | kinds.JobState | kinds.Spending | kinds.Usage]
) -> None:
    for event in events:
        if event.kind == "job":
            db.execute(
                "INSERT OR IGNORE INTO jobs VALUES (?, ?)", (event.id, json.dumps(event.data))
            )
        elif event.kind == "job_state":
            data, fields = event.data, dict(event.data)
            state = json.dumps({name: fields[name] for name in _STATE})
            # The latest statement holds, but nothing outlasts a cancellation.
            db.execute(
                f"""INSERT INTO job_states VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
                    ON CONFLICT DO UPDATE
                    SET status = ?2, due = ?3, state = ?4, time = ?5, event = ?6, wait = ?7
                    WHERE (?2 = '{CANCELLED}', ?5, ?6) > (status = '{CANCELLED}', time, event)""",
                (
                    data["job"],
                    data["status"],
                    data["due"],
                    state,
                    event.time,
                    event.id,
                    data.get("wait"),
                ),
            )
        else:
            spent = event.data
            row = event.id, spent.get("at", event.wall), spent.get("cycles", 0), spent["tokens"]
            db.execute("INSERT OR IGNORE INTO spending VALUES (?, ?, ?, ?)", row)
    db.execute(
        "DELETE FROM spending WHERE time < min((SELECT max(time) FROM spending), ?) - ?",
        (clock.now(), clock.DAY),
    )


SCHEDULE = Projection(
    "schedule",
    version=2,
    kinds=["job", "job_state", "spending", "usage"],
    tables={
        "jobs": "(id TEXT PRIMARY KEY, terms TEXT)",
        "job_states": """(id TEXT PRIMARY KEY, status TEXT, due INT, state TEXT, time INT,
                          event TEXT, wait INT)""",
        "spending": "(event TEXT PRIMARY KEY, time INT, cycles INT, tokens INT)",
    },
    indexes=["jobs_due ON job_states (status, due)", "spending_by_time ON spending (time)"],
    fold=_fold,
    timed=[("job_states", "due", "wait"), ("spending", "time", "0")],
)
