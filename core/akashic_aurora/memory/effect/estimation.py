"""Statistics: rates, their differences and confidence intervals, by session, for daily looks.

The interval is a normal-mixture confidence sequence (Robbins, 1970) on a cluster-robust variance.
An ordinary 95% interval that is checked every day will sooner or later exclude the truth; this one
is about 1.6 times as wide, and holds at all looks together.
"""

from __future__ import annotations

from math import ceil, log, sqrt

ALPHA = 0.05
ONE_LOOK_Z = 1.96
# The size of effect that the sequence is quickest to find, and the spread expected among lessons.
TYPICAL_EFFECT = 0.2
# A variance from fewer sessions than this is too unsure to build an interval on.
MIN_SESSIONS = 8
MOST_NEEDED = 10**9


class Rate:
    """A ratio of sums over sessions. What happens within one session may be correlated."""

    def __init__(self) -> None:
        self.sessions = 0
        self.units = 0
        # Weighted sums over sessions of their units (n) and hits (y), and of the products.
        self._n = self._y = self._nn = self._ny = self._yy = 0.0

    def add(self, hits: float, units: int = 1, weight: float = 1, sessions: int = 1) -> None:
        """Add sessions that each had `hits` in `units`."""
        if not units:
            return
        self.sessions += sessions
        self.units += sessions * units
        n, y = weight * units, weight * hits
        self._n += sessions * n
        self._y += sessions * y
        self._nn += sessions * n * n
        self._ny += sessions * n * y
        self._yy += sessions * y * y

    @property
    def mean(self) -> float | None:
        return self._y / self._n if self._n else None

    @property
    def effective_sessions(self) -> float:
        """How many sessions of equal size these are worth. One huge session makes it near 1."""
        return round(self._n**2 / self._nn, 6) if self._nn else 0

    def steadied(self) -> tuple[float, float]:
        """The mean and variance of a rate from 0 to 1, with one all-hit and one all-miss session.

        Those two (Agresti and Caffo, 2000) stop a run of equal results from looking certain.
        """
        size = self._nn / self._n
        n = self._n + 2 * size
        mean = (self._y + size) / n
        spread = self._residuals(mean) + size**2 * (mean**2 + (1 - mean) ** 2)
        return mean, spread / n**2 * (1 + 2 / self.effective_sessions)

    def interval(self, *, bounded: bool = True) -> tuple[float, float]:
        """A 95% interval for a single look: of a rate, or if not `bounded`, of a mean."""
        if bounded:
            mean, variance = self.steadied() if self._n else (0.5, 1.0)
        else:
            mean, spare = self.mean or 0, max(self.effective_sessions - 1, 1)
            variance = self._residuals(mean) / (self._n or 1) ** 2 * (1 + 1 / spare)
        radius = ONE_LOOK_Z * sqrt(variance)
        low, high = min(mean - radius, self.mean or 0), max(mean + radius, self.mean or 0)
        return max(low, 0), min(high, 1) if bounded else high

    def _residuals(self, mean: float) -> float:
        return max(self._yy - 2 * mean * self._ny + mean**2 * self._nn, 0)


class Contrast:
    """One rate in both arms of the holdout."""

    def __init__(self) -> None:
        self.shown = Rate()
        self.withheld = Rate()

    def add(
        self, withheld: bool, holdout: float, hits: float, units: int = 1, sessions: int = 1
    ) -> None:
        """Each session is weighted by its chance of the other arm.

        That keeps the arms drawn from the same periods when the holdout setting changes.
        """
        arm, weight = (self.withheld, 1 - holdout) if withheld else (self.shown, holdout)
        arm.add(hits, units, weight, sessions)

    @property
    def estimate(self) -> float | None:
        """Shown less withheld."""
        shown, withheld = self.shown.mean, self.withheld.mean
        return None if shown is None or withheld is None else shown - withheld

    @property
    def has_interval(self) -> bool:
        return min(self.shown.effective_sessions, self.withheld.effective_sessions) >= MIN_SESSIONS

    @property
    def variance(self) -> float:
        return self.shown.steadied()[1] + self.withheld.steadied()[1]

    def interval(self) -> tuple[float, float]:
        """Where the difference lies, however often this is asked."""
        if not self.has_interval:
            return -1, 1
        centre, reach = (
            self.shown.steadied()[0] - self.withheld.steadied()[0],
            radius(self.variance),
        )
        return max(centre - reach, -1), min(centre + reach, 1)

    def units_needed(self, effect: float, holdout: float) -> int:
        """About how many more units it takes, at this holdout, to tell `effect` from nothing."""
        arms = ((self.shown, 1 - holdout), (self.withheld, holdout))
        more = 10
        while more < MOST_NEEDED and (
            any(arm.effective_sessions + more * share < MIN_SESSIONS for arm, share in arms)
            or effect < radius(sum(_variance_after(arm, more * share) for arm, share in arms))
        ):
            more = ceil(more * 1.1)
        return round(more, 2 - len(str(more)))


def radius(variance: float) -> float:
    """Half the width of the confidence sequence, for an estimate of this variance."""
    information = TYPICAL_EFFECT**2 / variance
    return sqrt(variance * (1 + 1 / information) * log((1 + information) / ALPHA**2))


def trust(variance: float) -> float:
    """The share of an estimate that is kept when it is shrunk toward the pool."""
    return TYPICAL_EFFECT**2 / (TYPICAL_EFFECT**2 + variance)


def _variance_after(arm: Rate, more: float) -> float:
    """An arm's variance once it has more units like those so far, or like coin tosses."""
    if arm.effective_sessions < MIN_SESSIONS:
        return 0.25 / (arm.effective_sessions + more)
    return arm.steadied()[1] * arm.units / (arm.units + more)
