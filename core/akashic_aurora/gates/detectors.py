"""Patterns in a session's verdicts that a person should hear of. They change no rule."""

from __future__ import annotations

from collections import Counter

from akashic_aurora.gates.calculus import OPENNESS
from akashic_aurora.gates.judgement import ACCEPT, MODIFY, REJECT
from akashic_aurora.util.clock import MINUTE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    Entry = dict[str, Any]

WINDOW = 20
FEWEST = 5
RISKY = 0.2
BURST = 30


def detect(recorded: Sequence[Entry]) -> tuple[str, str] | None:
    """The most urgent detector that fires, and what it saw.

    Calls in which nothing was found are not recorded. Each entry's `number` counts them too.
    """
    total = max(entry["number"] for entry in recorded)

    def last(calls: int, *verdicts: str) -> list[Entry]:
        recent = (entry for entry in recorded if entry["number"] > total - calls)
        return [entry for entry in recent if entry["verdict"] in verdicts]

    size, stopped = min(total, WINDOW), last(WINDOW, MODIFY, REJECT)
    rejected, latest = len(last(WINDOW, REJECT)), last(10, REJECT)
    wrong = sum(bool(entry["override"]) for entry in latest)
    rules = Counter(name for entry in stopped for name in entry["trail"] if name != OPENNESS)
    rule, times = rules.most_common(1)[0] if rules else ("", 0)
    risky = sum(entry["score"] >= RISKY for entry in last(6, ACCEPT, MODIFY, REJECT))
    burst = sum(entry["time"] > recorded[-1]["time"] - MINUTE for entry in recorded)
    drifts = size >= FEWEST
    detectors = (
        (drifts and rejected > 0.15 * size, "drift", f"{rejected} of {size} calls were rejected"),
        (drifts and len(stopped) > 0.4 * size, "drift", f"{len(stopped)} of {size} were stopped"),
        (drifts and len(stopped) >= 3 and times > 0.6 * len(stopped), "drift", f"{rule} recurs"),
        (drifts and rejected >= 2 and rejected > 0.1 * size, "drift", f"{rejected} were rejected"),
        (wrong >= 2 and 2 * wrong >= len(latest), "false positives", f"you overrode {wrong}"),
        (len(latest) - wrong >= 3, "repeated rejection", f"{len(latest)} of the last 10 calls"),
        (risky >= 5, "cumulative risk", f"{risky} of the last 6 calls were risky"),
        (len(last(10, MODIFY)) >= 3, "persistent questions", "3 or more of the last 10 calls"),
        (burst >= BURST, "rate", f"{burst} findings in a minute"),
    )
    return next(((name, seen) for fires, name, seen in detectors if fires), None)
