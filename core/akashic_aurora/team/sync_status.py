"""A store's sync status with its team, for `status`."""

from __future__ import annotations

from dataclasses import dataclass

from akashic_aurora.team import syncer_start
from akashic_aurora.team.link import Link
from akashic_aurora.team.progress import Healing, Progress
from akashic_aurora.util import clock
from akashic_aurora.util.text import count


@dataclass
class Standing:
    """`lag` is the seconds since the store was last level with the server."""

    server: str
    project: str
    backend: str
    members: int
    syncer: bool
    lag: float | None
    unsent: int
    error: str | None
    healed: Healing | None

    @classmethod
    def of(cls, link: Link) -> Standing:
        joined, now = link.membership, Progress.of(link.store)
        return cls(
            server=joined.server,
            project=joined.project,
            backend=joined.backend,
            members=len(now.members),
            syncer=syncer_start.is_running(link.store),
            lag=round((clock.now() - now.synced) / clock.SECOND, 2) if now.synced else None,
            unsent=link.unsent(),
            error=now.error or None,
            healed=now.healed,
        )

    def rows(self) -> dict[str, str]:
        lag = "never synced" if self.lag is None else f"lag {self.lag:,.1f} s"
        syncer = "the syncer is running" if self.syncer else "the syncer starts on demand"
        stores = count(self.members, "store")
        rows = {
            "team": f"{self.project} on {self.server} ({self.backend}, {stores})",
            "sync": f"{lag}, {count(self.unsent, 'event')} unsent; {self.error or syncer}",
        }
        if self.healed:
            rows["healed"] = f"{self.healed.time}, as {self.healed.describe()}"
        return rows
