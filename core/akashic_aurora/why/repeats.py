"""How often a command fails in a way that an earlier session had already met."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, timedelta

from akashic_aurora.memory.episodes.command_history import failures_by_period
from akashic_aurora.store.index import Index

WEEK = 7
MOST_PERIODS = 52
_QUARTER_HOUR = 900


@dataclass
class Period:
    """Each way of failing counts once in a session. `start` is a local date."""

    start: str
    failures: int = 0
    repeats: int = 0


def over_time(index: Index) -> tuple[int, list[Period]]:
    """The days in a period, which is a week once days would be too many, and the latest periods."""
    # Every time zone's midnight falls between two quarters of an hour.
    quarters = failures_by_period(index, _QUARTER_HOUR)
    dated = [(date.fromtimestamp(at * _QUARTER_HOUR), met, again) for at, met, again in quarters]
    if not dated:
        return 1, []
    last = dated[-1][0]
    span = (last - dated[0][0]).days
    days = 1 if span < MOST_PERIODS else WEEK
    number = min(span // days + 1, MOST_PERIODS)
    first = last - timedelta(number * days - 1)
    periods = [Period(str(first + timedelta(n * days))) for n in range(number)]
    for day, failures, repeats in dated:
        if day >= first:
            period = periods[(day - first).days // days]
            period.failures += failures
            period.repeats += repeats
    return days, periods
