"""Checking after a drill that the stores hold every write that agents were told had succeeded."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from akashic_aurora.coordination import snapshots as coordination_rows
from akashic_aurora.drills.stage import require
from akashic_aurora.drills.workload import WRITES, Call, Crew
from akashic_aurora.memory.lessons import snapshots as lesson_rows
from akashic_aurora.store import faults
from akashic_aurora.store.store import Store
from akashic_aurora.util.text import count

# For each verb, the argument that names a write, and that name for each time that one applied.
_EFFECTS = {
    "note": ("text", lesson_rows.fixes),
    "recall-feedback": ("id", lesson_rows.useful_votes),
    "bus send": ("text", coordination_rows.delivered_texts),
    "task add": ("title", coordination_rows.task_titles),
    "task done": ("id", coordination_rows.completions),
}
# How `faults.describe` words an exception that nobody foresaw.
_CRASH = re.compile(r"\w+ at \w+\.py:\d+")


class _Hold(NamedTuple):
    """From the answer to `lock` until the next `unlock` was asked for."""

    start: float
    end: float
    agent: str
    path: str
    token: int


def audit(crew: Crew) -> str:
    """Stop the crew, and raise at the first promise that was broken. Returns what was checked."""
    crew.stop()
    calls, views = crew.calls, []
    holds = sorted(hold for worker in crew.workers for hold in _holds(worker.calls))
    _check_locks(holds)
    clients = {worker.client.root: worker.client for worker in crew.workers}
    if any(clone.syncer for clone in crew.clones):
        for client in [*clients.values()] * 2:
            client.must("sync")
    for clone in crew.clones:
        with clone.opened() as store:
            _check_writes(store, calls)
            _check_grants(store, calls)
            views.append(_shared(store))
            for line in [*faults.read(store.path), *(call.answer.text for call in calls)]:
                require(not _CRASH.search(line), f"something crashed: {line}")
        clients[clone.root].must("verify")
    for name in views[0]:
        require(all(view[name] == views[0][name] for view in views), f"stores differ in {name}")
    written = sum(call.answer.ok and call.verb in WRITES for call in calls)
    return f"{count(written, 'write')} kept once, {count(len(holds), 'lock')} held alone"


def _shared(store: Store) -> dict[str, object]:
    """What every store of a team must hold alike."""
    effects = {verb: query(store.index) for verb, (_, query) in _EFFECTS.items()}
    return coordination_rows.replicated(store.index) | lesson_rows.replicated(store.index) | effects


def _check_writes(store: Store, calls: Sequence[Call]) -> None:
    """One that was not acknowledged may have applied, but not twice."""
    for verb, (argument, query) in _EFFECTS.items():
        applied = Counter(query(store.index))
        for call in (each for each in calls if each.verb == verb):
            name = call.arguments[argument]
            require(applied[name] or not call.answer.ok, f"an acknowledged `{verb}` was lost")
            require(applied[name] <= 1, f"a `{verb}` was applied {applied[name]} times")


def _check_grants(store: Store, calls: Sequence[Call]) -> None:
    claimers: dict[str, list[str]] = defaultdict(list)
    for task, agent in coordination_rows.claims(store.index):
        claimers[task].append(agent)
    grants = coordination_rows.lock_grants(store.index)
    for call in (each for each in calls if each.answer.ok):
        given = call.answer.data
        if call.verb == "task next":
            require(call.agent in claimers[given["id"]], "an acknowledged claim was lost")
            require(len(claimers[given["id"]]) == 1, "a task was claimed twice")
        elif call.verb == "lock":
            require((given["token"], call.agent) in grants, "an acknowledged lock was lost")


def _holds(calls: Sequence[Call]) -> Iterator[_Hold]:
    end = math.inf
    for call in reversed(calls):
        if call.verb == "unlock":
            end = call.began
        elif call.verb == "lock" and call.answer.ok:
            token = call.answer.data["token"]
            yield _Hold(call.ended, end, call.agent, call.arguments["path"], token)


def _check_locks(holds: Sequence[_Hold]) -> None:
    """The holds are in order of their start."""
    latest: dict[str, _Hold] = {}
    owners: dict[int, str] = {}
    for hold in holds:
        before = latest.get(hold.path[0], hold)
        require(
            before.agent == hold.agent or before.end <= hold.start,
            f"{before.agent} and {hold.agent} both held a lock on {hold.path}",
        )
        require(owners.setdefault(hold.token, hold.agent) == hold.agent, "two had one lock token")
        latest[hold.path[0]] = hold
