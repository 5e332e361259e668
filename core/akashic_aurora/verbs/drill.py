"""`aurora drill`: stage failures on scratch stores."""

from __future__ import annotations

import random
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.drills import running
from akashic_aurora.drills.running import Row
from akashic_aurora.drills.table import DRILLS, SOAK
from akashic_aurora.util import clock
from akashic_aurora.util.errors import UsageError
from akashic_aurora.util.text import table
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Context, Result


@dataclass
class Drilled(Result):
    seed: int
    passed: int
    failed: int
    skipped: int
    drills: list[Row]

    def text(self) -> str:
        rows = [[r.name, r.result.upper(), f"{r.seconds:3.0f} s", r.detail] for r in self.drills]
        sums = f"{self.passed} passed, {self.failed} failed, {self.skipped} skipped"
        return f"{table(rows)}\n\n{sums}, with seed {self.seed}."

    def failure(self) -> str:
        if failed := [row.name for row in self.drills if row.result == "fail"]:
            again = f"aurora drill --only {','.join(failed)} --seed {self.seed}"
            return f"{self.failed} failed: repeat with `{again}`"
        return "" if self.passed else "no drill could run here: the table says what each needs"


def drill(
    context: Context,
    *,
    only: Annotated[list[str] | None, f"Run only these: {', '.join(DRILLS)}."] = None,
    soak: Annotated[str, "How long the soak lasts."] = "10s",
    seed: Annotated[int | None, "Repeat a run's random choices. Default: a new one."] = None,
    timeout: Annotated[str, "Fail what has not ended this long after the soak's length."] = "2m",
) -> Drilled:
    """Stage crashes, outages and races, and print what held.

    It uses scratch stores and a redis-server of its own, and never yours. It exits 1 if any drill
    fails. One that cannot run here is skipped, and does not count as a pass.
    """
    names = [name.strip() for each in only or DRILLS for name in each.split(",")]
    if unknown := [name for name in names if name not in DRILLS]:
        raise UsageError(f"there is no drill {unknown[0]!r}: choose from {', '.join(DRILLS)}")
    chosen = [each for each in DRILLS.values() if each.name in names]
    length = arguments.duration(soak, "--soak") / clock.SECOND if SOAK in names else 0
    bound = arguments.duration(timeout, "--timeout") / clock.SECOND + length
    seed, rows = random.randrange(10**6) if seed is None else seed, {}
    with (
        context.progress("Drilling", len(chosen)) as advance,
        closing(running.run(chosen, seed, length, bound)) as ending,
    ):
        for row in ending:
            rows[row.name] = row
            advance(1)
    sums = Counter(row.result for row in rows.values())
    return Drilled(seed, sums["pass"], sums["fail"], sums["skip"], [*map(rows.pop, sorted(rows))])
