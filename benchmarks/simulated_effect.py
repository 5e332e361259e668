"""SIMULATED: does `effect` tell the truth about agents whose recovery rates are known?

    python benchmarks/simulated_effect.py [--trials 1000]

Sessions are assigned by the real hash and judged by the real estimator, with a look after every
day. Sessions differ in size and in ability, so that their episodes are correlated.
"""

from __future__ import annotations

import argparse
import random
import statistics
from collections.abc import Iterator
from dataclasses import dataclass

from akashic_aurora.memory.effect.estimation import Contrast
from akashic_aurora.memory.effect.holdout import WITHHELD, draw
from akashic_aurora.memory.effect.report import verdict

SESSIONS_A_DAY = 10


@dataclass
class World:
    """Recovery rates with and without the lesson. A session's own are up to `spread` off them."""

    unaided: float
    aided: float
    holdout: float = 0.1
    spread: float = 0.2
    episodes: float = 2.5
    # On this day the holdout goes to 50%, and every agent becomes 20 points better.
    upheaval: int | None = None


def looks(world: World, trial: int, days: int) -> Iterator[Contrast]:
    chance, contrast = random.Random(f"{world} {trial}"), Contrast()
    for day in range(days):
        changed = world.upheaval is not None and day >= world.upheaval
        holdout = 0.5 if changed else world.holdout
        for _ in range(SESSIONS_A_DAY):
            withheld = draw(f"{chance.getrandbits(128):x}", holdout).arm == WITHHELD
            rate = (world.unaided if withheld else world.aided) + (0.2 if changed else 0)
            spread = min(world.spread, rate, 1 - rate)
            rate += chance.choice((-spread, spread))
            episodes = 1 + round(chance.expovariate(1) * (world.episodes - 1))
            recovered = sum(chance.random() < rate for _ in range(episodes))
            contrast.add(withheld, holdout, recovered, episodes)
        yield contrast


def errors(world: World, trials: int, days: int = 180) -> str:
    """How often any look called an effect, and how often every look covered the truth."""
    called = covered = 0
    for trial in range(trials):
        intervals = [contrast.interval() for contrast in looks(world, trial, days)]
        called += any(verdict(*each) in ("helps", "hurts") for each in intervals)
        covered += all(low <= world.aided - world.unaided <= high for low, high in intervals)
    return f"ever called an effect {called / trials:6.1%}, always covered {covered / trials:6.1%}"


def episodes_until_found(world: World, trials: int) -> list[int]:
    def until_found(trial: int) -> int:
        for contrast in looks(world, trial, days=5_000):
            if verdict(*contrast.interval()) == "helps":
                break
        return contrast.shown.units + contrast.withheld.units

    return sorted(map(until_found, range(trials)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    trials = parser.parse_args().trials
    print(f"SIMULATED, {trials:,} trials of 180 daily looks")
    for label, world in {
        "placebo, 10% holdout": World(0.6, 0.6),
        "placebo, 50% holdout": World(0.6, 0.6, holdout=0.5),
        "placebo, one episode a session": World(0.6, 0.6, episodes=1),
        "placebo, agents at 95%": World(0.95, 0.95),
        "placebo, long all-or-nothing sessions": World(0.5, 0.5, spread=0.45, episodes=12),
        "placebo, holdout and agents change": World(0.4, 0.4, upheaval=60),
        "40% to 60%": World(0.4, 0.6),
        "30% to 90%": World(0.3, 0.9),
        "70% to 40%": World(0.7, 0.4),
    }.items():
        print(f"  {label:<40}{errors(world, trials)}")
    needed = episodes_until_found(World(0.3, 0.9, holdout=0.5), trials)
    within = sum(episodes <= 300 for episodes in needed) / trials
    print(f"30% to 90% at a 50% holdout: found within 300 episodes in {within:.1%}", end="")
    print(f" (median {statistics.median(needed):.0f})")
    print("Episodes until found at the 10% holdout, from 45% unaided: half of trials, 80%, 95%")
    for points in (10, 20, 40):
        needed = episodes_until_found(World(0.45, 0.45 + points / 100), trials)
        quantiles = (needed[int(trials * share) - 1] for share in (0.5, 0.8, 0.95))
        print(f"  {points} points: " + ", ".join(f"{each:,}" for each in quantiles))


if __name__ == "__main__":
    main()
