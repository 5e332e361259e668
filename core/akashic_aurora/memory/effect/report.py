"""Reading the experiment: shown against withheld, by assignment."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from akashic_aurora.memory.effect.estimation import TYPICAL_EFFECT, Contrast
from akashic_aurora.memory.effect.trials_fold import NO_FAILURE, TALLIES, UNFIXED, Evidence
from akashic_aurora.memory.lessons import catalog
from akashic_aurora.memory.lessons.listings import TESTABLE
from akashic_aurora.store.index import Index

EffectVerdict = Literal["helps", "hurts", "no-effect", "too-little-data"]
# "No effect" is claimed only once any effect is known to be smaller than this.
NEGLIGIBLE = 0.1


@dataclass
class Findings:
    """The first three are over headline episodes, and the last two over exposures ahead of any."""

    recovered: Contrast = field(default_factory=Contrast)
    repeated: Contrast = field(default_factory=Contrast)
    calls: Contrast = field(default_factory=Contrast)
    failed: Contrast = field(default_factory=Contrast)
    unfixed: Contrast = field(default_factory=Contrast)


def findings(index: Index) -> Findings:
    found = Findings()
    # A lesson that came ahead to any actor of a session may have chosen which failures it has.
    for withheld, holdout, episodes, recovered, calls, repeated in index.rows(
        """SELECT withheld, holdout, count(*), sum(recovered), sum(calls * recovered),
                  sum(failures > 1 OR episode IN repeated)
           FROM headline WHERE NOT EXISTS (
               SELECT 1 FROM json_each(lessons) CROSS JOIN exposures
               WHERE exposures.session = headline.session AND lesson = value AND ahead)
           GROUP BY session"""
    ):
        found.recovered.add(withheld, holdout, recovered, episodes)
        found.repeated.add(withheld, holdout, repeated, episodes)
        found.calls.add(withheld, holdout, calls, recovered)
    for withheld, holdout, exposures, failed, unfixed in index.rows(
        """SELECT withheld, holdout, count(*), sum(fate != ?), sum(fate = ?)
           FROM exposures WHERE ahead GROUP BY session""",
        NO_FAILURE,
        UNFIXED,
    ):
        found.failed.add(withheld, holdout, failed, exposures)
        found.unfixed.add(withheld, holdout, unfixed, exposures)
    return found


def cost(index: Index) -> tuple[int, int]:
    """The characters injected where a control would have had none, and in how many sessions."""
    [(characters, sessions)] = index.rows("SELECT sum(chars), count(DISTINCT session) FROM costs")
    return characters or 0, sessions


def evidence(index: Index, lesson_id: str) -> Evidence:
    return Evidence(index.rows(TALLIES, lesson_id))


def verdict(low: float, high: float) -> EffectVerdict:
    """What an interval says of a difference in which more is better."""
    if low > 0:
        return "helps"
    if high < 0:
        return "hurts"
    return "no-effect" if max(-low, high) < NEGLIGIBLE else "too-little-data"


def sought(contrast: Contrast) -> float:
    """The size of effect to plan for: the one seen so far, or a typical one until there is one."""
    if not contrast.has_interval:
        return TYPICAL_EFFECT
    return max(abs(contrast.estimate or 0), NEGLIGIBLE)


def strongest(index: Index, limit: int) -> list[catalog.CatalogEntry]:
    """The active lessons that were measured, the greatest effect first, whether good or bad."""
    clause = "WHERE active AND id IN (SELECT id FROM effects) ORDER BY abs(effect) DESC LIMIT ?"
    return catalog.select(index, clause, limit)


def suspects(index: Index) -> list[catalog.CatalogEntry]:
    """The testable lessons whose own estimate is of harm, the worst first."""
    clause = f"WHERE {TESTABLE} AND id IN (SELECT id FROM effects WHERE own < 0) ORDER BY effect"
    return catalog.select(index, clause)


def all_tallies(index: Index) -> list[tuple[str, int, float, int, int]]:
    """What folding the same ledger again must give."""
    return index.rows("SELECT * FROM tallies WHERE sessions ORDER BY 1, 2, 3, 4")
