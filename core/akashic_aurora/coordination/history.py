"""What was done to tasks and locks, and by whom."""

from __future__ import annotations

import json
from typing import NamedTuple

from akashic_aurora.store.index import Index

# The action by which a task's text came from a shared file.
PICK_UP = "pick up"


class TaskStep(NamedTuple):
    event: str
    time: int
    agent: str
    action: str
    text: str


def task_steps(index: Index, task_id: str) -> list[TaskStep]:
    """Oldest first."""
    query = """SELECT event, time, agent, action, text FROM history
               WHERE task = ? ORDER BY time, event"""
    return [TaskStep(*row) for row in index.rows(query, task_id)]


def has_step(index: Index, event_id: str) -> bool:
    return bool(index.rows("SELECT 1 FROM history WHERE event = ?", event_id))


def last_worked(index: Index, task_id: str) -> int:
    """The time of a task's last step that was not picked up from a file, or 0."""
    query = "SELECT coalesce(max(time), 0) FROM history WHERE task = ? AND action != ?"
    return int(index.rows(query, task_id, PICK_UP)[0][0])


def last_released(index: Index, task_id: str, agent: str) -> int:
    """The wall time at which an agent last released a task, or 0."""
    query = """SELECT coalesce(max(wall), 0) FROM history
               WHERE task = ? AND agent = ? AND action = 'release'"""
    return int(index.rows(query, task_id, agent)[0][0])


def released_or_reviewed(index: Index, agent: str) -> set[str]:
    """The ids of the tasks that an agent has released, or is the reviewer of."""
    query = """SELECT task FROM history WHERE agent = ?1 AND action = 'release'
               UNION SELECT id FROM tasks WHERE reviewer = ?1"""
    return {task for (task,) in index.rows(query, agent)}


def displaced_claims(index: Index) -> list[tuple[str, str]]:
    """Claims that another's followed with no release or lapse between, as (agent, task id)."""
    return index.rows(
        """SELECT before, task FROM (
               SELECT *, lag(agent) OVER moves AS before, lag(action) OVER moves AS previous
               FROM history WHERE action NOT IN ('note', 'edit', 'offer')
                 AND task IN (SELECT id FROM tasks WHERE status = 'claimed')
               WINDOW moves AS (PARTITION BY task ORDER BY time))
           WHERE action = 'claim' AND previous = 'claim' AND text = '' AND before != agent"""
    )


def displaced_locks(index: Index, now: int) -> list[tuple[str, int, str]]:
    """Running grants whose token was given out a second time, as (agent, token, path)."""
    query = """SELECT data FROM rulings JOIN locks ON token = json_extract(data, '$.token')
               WHERE kind = 'lock' AND time + json_extract(data, '$.ttl') > ?
                 AND json_extract(data, '$.agent') != agent"""
    grants = (json.loads(data) for (data,) in index.rows(query, now))
    return [(grant["agent"], grant["token"], grant["path"]) for grant in grants]


def broken_locks(index: Index, since: int) -> list[tuple[int, str, str, str, str]]:
    """As (time, path, holder, who broke it, reason)."""
    return index.rows("SELECT * FROM breaks WHERE time > ?", since)
