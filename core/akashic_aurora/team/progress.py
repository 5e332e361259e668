"""A store's sync cursors on its team's server. If they are lost, the two are compared anew."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from akashic_aurora.store.store import Store
from akashic_aurora.team.stream import Cursor
from akashic_aurora.util import clock, files

FILE = "replica.json"
FIRST_PAUSE = clock.SECOND // 4
LONGEST_PAUSE = 15 * clock.SECOND
# An exchange that is older than this is not relied on.
FRESH = 2 * clock.SECOND


@dataclass
class Healing:
    """What each side supplied that the other lacked, by kind of event."""

    reason: str
    time: str
    from_store: dict[str, int] = field(default_factory=dict)
    from_server: dict[str, int] = field(default_factory=dict)

    def describe(self) -> str:
        here, there = (
            ", ".join(f"{number:,} {kind}" for kind, number in sorted(side.items())) or "nothing"
            for side in (self.from_store, self.from_server)
        )
        return f"{self.reason}: this store supplied {here}; the server supplied {there}"


@dataclass
class Progress:
    # The origin and the policy under which the positions were reached, or "" to compare anew.
    origin: str = ""
    policy: str = ""
    pushed: str = ""
    pulled: Cursor = field(default_factory=Cursor)
    roster: int = 0
    members: dict[str, str] = field(default_factory=dict)
    # Agents who were active while their leases ran down, and wait for them to be renewed.
    active: list[str] = field(default_factory=list)
    # The server lost data, and the grants have yet to be checked for clashes.
    unchecked: bool = False
    synced: int = 0
    failures: int = 0
    error: str = ""
    # When the server last failed to answer, if that is the error.
    timed_out: int = 0
    retry_at: int = 0
    healed: Healing | None = None

    @classmethod
    def of(cls, store: Store) -> Progress:
        with suppress(OSError, ValueError, TypeError, LookupError):
            saved = json.loads(Path(store.file(FILE)).read_bytes())
            healed = saved["healed"] and Healing(**saved["healed"])
            return cls(**saved | {"pulled": Cursor(*saved["pulled"]), "healed": healed})
        return cls()

    def save(self, store: Store) -> None:
        files.replace(store.file(FILE), json.dumps(asdict(self)).encode(), sync=False)

    def is_fresh(self) -> bool:
        return not self.error and 0 <= clock.now() - self.synced < FRESH

    def succeed(self, *, is_level: bool) -> None:
        self.synced, self.error = clock.now() if is_level else self.synced, ""
        self.failures = self.timed_out = self.retry_at = 0

    def fail(self, error: str, timed_out: bool) -> None:
        pause = min(FIRST_PAUSE << min(self.failures, 10), LONGEST_PAUSE)
        self.failures, self.retry_at = self.failures + 1, clock.now() + pause
        self.error, self.timed_out = error, clock.now() if timed_out else 0
