"""`aurora stats`: show the funnel: lessons, surfaced, followed, helped, votes and cost."""

from __future__ import annotations

from dataclasses import dataclass

from akashic_aurora.memory.lessons import catalog, counters
from akashic_aurora.memory.rules import tables
from akashic_aurora.memory.rules.authoring import rules
from akashic_aurora.util.text import count
from akashic_aurora.verbs.base.context import Context, Result


@dataclass
class Funnel(Result):
    lessons: int
    notes: int
    surfaced: int
    followed: int
    helped: int
    missed: int
    votes: int
    useful: int
    noise: int
    characters: int
    episodes: int
    recovered: int
    rules: int
    stopped: int
    restated: int

    def text(self) -> str:
        rows = (
            ("lessons", self.lessons, f"active, and {count(self.notes, 'note')}"),
            ("surfaced", self.surfaced, "times a hook put one before an agent"),
            ("followed", self.followed, "times the agent then did what it said"),
            ("helped", self.helped, "times its error then went away (a correlation, not a cause)"),
            ("votes", self.votes, f"{self.useful:,} useful, {self.noise:,} noise"),
            ("characters", self.characters, "injected in all"),
            (
                "episodes",
                self.episodes,
                f"failures that have ended, {self.recovered:,} of them fixed",
            ),
            ("rules", self.rules, "in force, confirmed or proposed"),
            ("stopped", self.stopped, "calls that would have broken one"),
            ("restated", self.restated, "times the person had to say one again"),
        )
        return "\n".join(f"{name:<10} {value:>9,}  {meaning}" for name, value, meaning in rows)


def stats(context: Context) -> Funnel:
    """Show the funnel: lessons, surfaced, followed, helped, votes and cost."""
    store = context.settled_store()
    index = store.index
    marks = tables.counts(index)
    totals = counters.totals(index) | {
        "rules": len(rules(store)),
        "stopped": marks[tables.STOPPED],
        "restated": marks[tables.RESTATED],
    }
    return Funnel(*catalog.sizes(index), votes=totals["useful"] + totals["noise"], **totals)
