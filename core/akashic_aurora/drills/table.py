"""The drills, the slowest first, and what each needs of the machine."""

from __future__ import annotations

import os
import shutil
from dataclasses import dataclass
from importlib.util import find_spec

from akashic_aurora.util import extras


@dataclass(frozen=True)
class Drill:
    """`home` is a function of a Stage, which says what it saw or raises BrokenPromiseError."""

    name: str
    home: str
    needs_redis: bool = False
    needs_disk: bool = False
    needs_proc: bool = False

    def obstacle(self) -> str:
        """Why it cannot run here, or ""."""
        if os.name != "posix":
            return "needs POSIX signals: run it in WSL"
        if not shutil.which("git"):
            return "needs git on PATH"
        if self.needs_redis and not shutil.which("redis-server"):
            return "needs redis-server on PATH"
        if self.needs_redis and not find_spec("redis"):
            return extras.missing("redis")
        return "needs Linux's /proc" if self.needs_proc and not os.path.isdir("/proc/self") else ""


SOAK = "soak"
DRILLS = {
    drill.name: drill
    for drill in (
        Drill(SOAK, "soak:soak", needs_redis=True, needs_proc=True),
        Drill("redis-frozen", "failures:redis_frozen", needs_redis=True),
        Drill("redis-killed", "failures:redis_killed", needs_redis=True),
        Drill("redis-flushed", "failures:redis_flushed", needs_redis=True),
        Drill("team-contention", "failures:team_contention", needs_redis=True),
        Drill("team-full-disk", "failures:team_full_disk", needs_redis=True, needs_disk=True),
        Drill("differential", "differential:differential", needs_redis=True),
        Drill("newcomer", "newcomer:newcomer"),
        Drill("contention", "failures:contention"),
        Drill("killed-consumer", "consumer:killed_consumer"),
        Drill("full-disk", "failures:full_disk", needs_disk=True),
    )
}
