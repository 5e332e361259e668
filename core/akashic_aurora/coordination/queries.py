"""What hooks ask of coordination's tables. Plain values come back, so nothing more is loaded.

Queries that give a Task, Lock, Message or Job stand beside those classes.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store.index import Index

# Agent ?1's leases that are in their last tenth at time ?2.
_LAPSING_LOCKS = "locks WHERE agent = ?1 AND expires - ?2 BETWEEN 1 AND ttl / 10"
_ENDING_CLAIMS = "tasks WHERE status = 'claimed' AND owner = ?1 AND expires - ?2 <= ttl / 10"


def is_any_lock_running(index: Index, now: int) -> bool:
    return bool(index.rows("SELECT 1 FROM locks WHERE expires > ? LIMIT 1", now))


def has_locks(index: Index, agent: str) -> bool:
    """Running or lapsed."""
    return bool(index.rows("SELECT 1 FROM locks WHERE agent = ? LIMIT 1", agent))


def locked_paths(index: Index, agent: str, now: int) -> set[str]:
    query = "SELECT path FROM locks WHERE agent = ? AND expires > ?"
    return {path for (path,) in index.rows(query, agent, now)}


def own_locks(index: Index, agent: str, since: int) -> list[tuple[str, str, int, int]]:
    """Those that ran past `since`, less its subagents', as (token, path, taken, expires)."""
    query = """SELECT CAST(token AS TEXT), path, taken, expires FROM locks
               WHERE agent = ? AND subagent = '' AND expires > ?"""
    return index.rows(query, agent, since)


def was_broken_or_released(index: Index, token: int, since: int, by: str | None) -> bool:
    """Whether anyone has broken a lock, or the agent `by` has released it."""
    query = """SELECT 1 FROM rulings WHERE kind = 'unlock' AND time >= ?
               AND json_extract(data, '$.token') = ?
               AND (json_extract(data, '$.broken') OR json_extract(data, '$.agent') = ?)"""
    return bool(index.rows(query, since, token, by))


def has_task(index: Index, task_id: str) -> bool:
    return bool(index.rows("SELECT 1 FROM tasks WHERE id = ?", task_id))


def own_tasks(index: Index, agent: str, now: int = 0) -> list[tuple[str, str, str]]:
    """Those claimed or in review, the most urgent first, as (id, status, title).

    With a `now`, a claim that has ended by then is "lapsed".
    """
    query = """SELECT id, iif(?1 AND status = 'claimed' AND expires <= ?1, 'lapsed', status), title
               FROM tasks WHERE status IN ('claimed', 'in-review') AND owner = ?2
               ORDER BY priority, created"""
    return index.rows(query, now, agent)


def lapsed_claims(index: Index, agent: str, now: int) -> list[tuple[str, int, str]]:
    """As (task id, when it lapsed, title)."""
    query = """SELECT id, expires, title FROM tasks
               WHERE status = 'claimed' AND owner = ? AND expires <= ?"""
    return index.rows(query, agent, now)


def lapsing_leases(index: Index, agent: str, now: int) -> list[tuple[str, int]]:
    """Locks and claims in their last tenth, each in words and with its end."""
    query = f"""SELECT 'lock on ' || path, expires FROM {_LAPSING_LOCKS}
                UNION ALL SELECT 'claim on ' || id, expires FROM {_ENDING_CLAIMS}
                                                            AND expires > ?2"""
    return index.rows(query, agent, now)


def is_anything_due(index: Index, agent: str, now: int) -> bool:
    """Whether a lease of the agent's is at or near its end, or any job is due."""
    query = f"""SELECT 1 FROM {_LAPSING_LOCKS} UNION ALL SELECT 1 FROM {_ENDING_CLAIMS}
                UNION ALL SELECT 1 FROM job_states WHERE status = 'pending' AND due <= ?2 LIMIT 1"""
    return bool(index.rows(query, agent, now))


def has_any_mail(index: Index) -> bool:
    """Whether anything was ever delivered, to anyone."""
    return bool(index.rows("SELECT 1 FROM deliveries LIMIT 1"))


def has_open_handoff(index: Index) -> bool:
    """Whether one that was left for whoever starts next has not been taken."""
    query = """SELECT 1 FROM messages WHERE kind = 'handoff' AND recipient = ''
               AND NOT EXISTS (SELECT 1 FROM acks WHERE message = id) LIMIT 1"""
    return bool(index.rows(query))


def has_noted_calls(index: Index, subagent: str) -> bool:
    return bool(index.rows("SELECT 1 FROM calls WHERE subagent = ?", subagent))
