"""Coordination's tables as plain rows, by which `verify` and the drills compare two indexes."""

from akashic_aurora.store.index import Index

_EXACT = {
    "tasks": """SELECT id, title, body, status, priority, parent, owner, ttl, reviewer FROM tasks
                ORDER BY id""",
    "locks": "SELECT token, path, scope, agent, subagent, session, ttl FROM locks ORDER BY token",
    "seats": "SELECT agent, session, generation, read, told FROM seats ORDER BY agent",
}
_TIMELESS = {
    "tasks": """SELECT id, title, status, priority, parent, owner, reason FROM tasks
                ORDER BY created""",
    "needs": "SELECT task, needed FROM needs JOIN tasks ON id = task ORDER BY created",
    "history": "SELECT task, agent, action, text FROM history ORDER BY time",
    "locks": "SELECT token, path, agent, reason FROM locks ORDER BY token",
    "messages": """SELECT id, thread, kind, sender, recipient, task, text, attempts, state
                   FROM messages ORDER BY time""",
    "acks": "SELECT message, agent FROM acks JOIN messages ON id = message ORDER BY time, agent",
}
_REPLICATED = {
    "tasks": "SELECT * FROM tasks ORDER BY id",
    "locks": "SELECT token, path, agent FROM locks ORDER BY token",
}


def exact(index: Index) -> dict[str, object]:
    """What folding the same ledger again must give."""
    return {name: index.rows(query) for name, query in _EXACT.items()}


def timeless(index: Index) -> dict[str, object]:
    """What the same operations give on any backend."""
    return {name: index.rows(query) for name, query in _TIMELESS.items()}


def replicated(index: Index) -> dict[str, object]:
    """What a team's stores agree on once they have synced."""
    return {name: index.rows(query) for name, query in _REPLICATED.items()}


def delivered_texts(index: Index) -> list[str]:
    """A message's text for each time that it was delivered."""
    query = "SELECT text FROM deliveries JOIN messages ON messages.id = message ORDER BY 1"
    return [text for (text,) in index.rows(query)]


def task_titles(index: Index) -> list[str]:
    return [title for (title,) in index.rows("SELECT title FROM tasks ORDER BY 1")]


def completions(index: Index) -> list[str]:
    """A task's id for each time that it was done."""
    query = "SELECT task FROM history WHERE action = 'done' ORDER BY 1"
    return [task for (task,) in index.rows(query)]


def claims(index: Index) -> list[tuple[str, str]]:
    """Every claim that was granted, as (task id, agent)."""
    return index.rows("SELECT task, agent FROM history WHERE action = 'claim'")


def lock_grants(index: Index) -> set[tuple[int, str]]:
    """Every lock that was granted, as (token, agent)."""
    query = """SELECT json_extract(data, '$.token'), json_extract(data, '$.agent') FROM rulings
               WHERE kind = 'lock'"""
    return set(index.rows(query))
