"""The git guard: whether a commit would take in files that another agent has locked."""

from __future__ import annotations

import os

from akashic_aurora.coordination import locks
from akashic_aurora.coordination.identity import Caller
from akashic_aurora.loop.locks import record
from akashic_aurora.store.settings import Settings
from akashic_aurora.store.store import Store
from akashic_aurora.util.git import run_git

LISTED = 5


def objections(store: Store, caller: Caller) -> list[str]:
    """A line for each lock that the staged changes run into, which is also put on record."""
    elsewhere = locks.held_elsewhere(store)
    if not (elsewhere or locks.running(store.index)):
        return []
    staged = _staged("HEAD")
    # A merge brings in others' finished work, so only what differs from both sides is new.
    if (merged := _staged("MERGE_HEAD")) is not None and staged is not None:
        staged &= merged
    met, stopped = {}, Settings(store, personal=True).enforce_locks
    for path in sorted(_staged() or () if staged is None else staged):
        for lock in locks.in_the_way(store, caller, path, elsewhere):
            met[lock.home, lock.token] = path, lock
    return [
        f"{path}: {lock.describe()}; {locks.how_to_ask(lock, caller)}"
        + record(store, caller, lock, path, None, stopped=stopped)
        for path, lock in [*met.values()][:LISTED]
    ]


def _staged(*against: str) -> set[str] | None:
    """None if there is no such commit."""
    options = ["--cached", "--name-only", "--no-renames", "--no-relative", "-z"]
    names = run_git(os.curdir, "diff", *options, *against, "--")
    return None if names is None else {os.fsdecode(name) for name in names.split(b"\0") if name}
