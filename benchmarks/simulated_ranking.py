"""SIMULATED: which lessons rise and sink once the holdout has measured them?

    python benchmarks/simulated_ranking.py [--trials 1000]

Four lessons of known effect come up in every session, at the default holdout. Their impressions
and verdicts go through the real ledger and projections, with a look after every day.
"""

from __future__ import annotations

import argparse
import random
import statistics
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

from corpus import scratch
from synthetic import event, exposure

from akashic_aurora.memory.effect.holdout import SHOWN, draw
from akashic_aurora.memory.effect.report import evidence, verdict
from akashic_aurora.memory.lessons import catalog
from akashic_aurora.memory.lessons.lesson import Record

DAYS, SESSIONS_A_DAY, HOLDOUT = 30, 20, 0.1
SUNK = 0.75
# Recovery without the lesson and with it.
AT_FAILURE = {"helpful": (0.4, 0.8), "placebo": (0.7, 0.7), "harmful": (0.7, 0.3)}
# The preventer comes ahead of an action that would fail. It forestalls the easy failures, from
# which agents always recover, and does nothing for the rest.
EASY_SHARE, HARD_RECOVERY = 0.6, 0.2
LESSONS = (*AT_FAILURE, "preventer")


class Standing(NamedTuple):
    by_effect: float
    by_credit: float
    ever_harmful: bool


def session(chance: random.Random) -> Iterator[tuple[str, dict[str, Any]]]:
    name = f"{chance.getrandbits(128):x}"
    assignment = draw(name, HOLDOUT)
    shown = assignment.arm == SHOWN
    for lesson, (unaided, aided) in AT_FAILURE.items():
        rate = aided if shown else unaided
        yield from exposure(name, assignment, lesson, chance.random() < rate)
    easy = chance.random() < EASY_SHARE
    recovered = None if easy and shown else easy or chance.random() < HARD_RECOVERY
    yield from exposure(name, assignment, "preventer", recovered, ahead=True)


def trial(seed: int) -> dict[str, Standing]:
    chance, condemned = random.Random(seed), set()
    with scratch([{"id": name, "trigger": name, "fix": name} for name in LESSONS]) as context:
        store = context.store
        for _ in range(DAYS):
            facts = (fact for _ in range(SESSIONS_A_DAY) for fact in session(chance))
            store.observe(*(event(store, kind, data) for kind, data in facts))
            store.index.catch_up()
            for name in LESSONS:
                interval = evidence(store.index, name).ended_well.interval()
                condemned |= {name} if verdict(*interval) == "hurts" else set()
        standings = {}
        for lesson in (entry.lesson for entry in catalog.select(store.index, "")):
            credit = Record()
            credit.inherit(lesson.record)
            multipliers = lesson.record.multiplier, credit.multiplier
            standings[lesson.id] = Standing(*multipliers, lesson.id in condemned)
        return standings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    with ProcessPoolExecutor() as pool:
        trials = [*pool.map(trial, range(parser.parse_args().trials), chunksize=10)]
    print(f"SIMULATED, {len(trials):,} trials of {DAYS * SESSIONS_A_DAY} sessions")
    print(
        f"{'':<11}{'rank by credit':>15}{'by effect':>11}{f'under {SUNK}':>12}{'ever harmful':>14}"
    )
    for name in LESSONS:
        by_effect, by_credit, condemned = zip(*(each[name] for each in trials), strict=True)
        sunk = statistics.mean(multiplier < SUNK for multiplier in by_effect)
        ranks = f"{statistics.median(by_credit):>15.2f}{statistics.median(by_effect):>11.2f}"
        print(f"{name:<11}{ranks}{sunk:>12.1%}{statistics.mean(condemned):>14.1%}")


if __name__ == "__main__":
    main()
