"""`aurora replay`: ask what each way of delivering lessons would have covered."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

from akashic_aurora.harnesses import archive, git
from akashic_aurora.loop.projections import PROJECTIONS
from akashic_aurora.loop.replay import POLICIES, Replay, Trace
from akashic_aurora.memory.effect import holdout
from akashic_aurora.memory.effect.estimation import Rate
from akashic_aurora.memory.effect.replay_rewording import PERTURBATIONS
from akashic_aurora.store.events import Event
from akashic_aurora.store.project import Project
from akashic_aurora.store.store import Store
from akashic_aurora.util.text import count
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Context, Result

CAVEAT = (
    "Replay measures coverage, not cause: the recorded agents do the same whatever is injected."
    " `aurora effect` measures cause."
)


@dataclass
class Ratio:
    """`count` in `of`, with a 95% interval that takes sessions as the sample."""

    count: int
    of: int
    value: float | None
    low: float
    high: float

    @classmethod
    def over(cls, sessions: Iterable[tuple[int, int]], *, bounded: bool = True) -> Self:
        rate, total = Rate(), 0
        for hits, units in sessions:
            rate.add(hits, units)
            total += hits
        low, high = rate.interval(bounded=bounded)
        return cls(
            total, rate.units, rate.mean and round(rate.mean, 4), round(low, 4), round(high, 4)
        )

    def share(self) -> str:
        if self.value is None:
            return "-"
        return f"{self.count:,}/{self.of:,} {self.value:.0%} [{self.low:.0%}, {self.high:.0%}]"


@dataclass
class Policy:
    name: str
    covered: Ratio
    false_injections: Ratio
    characters: Ratio

    @classmethod
    def of(cls, name: str, traces: list[Trace]) -> Self:
        scores = [trace.scores[name] for trace in traces]
        covered = Ratio.over((each.covered, each.repeats) for each in scores)
        if not any(each.injections for each in scores):
            covered.high = 0  # a policy that says nothing covers nothing, whatever the sample
        return cls(
            name,
            covered,
            Ratio.over((each.injections - each.fitted, each.injections) for each in scores),
            Ratio.over(((each.characters, 1) for each in scores), bounded=False),
        )


@dataclass
class Replayed(Result):
    sessions: int
    failures: int
    repeats: int
    policies: list[Policy]
    stability: dict[str, Ratio]
    caveat: str = CAVEAT

    def text(self) -> str:
        if not self.sessions:
            return (
                "Found no calls to replay. It reads the ledger, --transcripts, or those you name."
            )
        row = "{:<25}{:<26}{:<30}{}".format
        lines = [
            f"{count(self.sessions, 'session')} with {count(self.failures, 'failure')}, of which"
            f" {self.repeats:,} repeated an earlier session's. Intervals are 95%.",
            "",
            row("policy", "repeats covered", "false injections", "characters a session"),
        ]
        for policy in self.policies:
            cost = policy.characters
            characters = f"{cost.value:,.0f} [{cost.low:,.0f}, {cost.high:,.0f}]"
            shares = policy.covered.share(), policy.false_injections.share()
            lines.append(row(policy.name, *shares, characters))
        lines += ["", "Failures that keep their lesson when these are changed:"]
        lines += [f"  {name:<9}{ratio.share()}" for name, ratio in self.stability.items()]
        return "\n".join([*lines, "", self.caveat])


def replay(
    context: Context,
    paths: Annotated[
        list[Path] | None, "Transcripts or folders of them. Default: the ledger."
    ] = None,
    *,
    transcripts: Annotated[bool, "Replay this project's own transcripts."] = False,
    last: Annotated[int, "Score this many of the latest sessions. Earlier ones only teach."] = 500,
) -> Replayed:
    """Play history again, and compare four ways of delivering lessons.

    They are off, at session start only, at the action, and at the action with counter-lessons.
    Lessons are learnt only from the past, and the store is not changed. A false injection is a
    lesson that fitted no failure which the agent went on to meet. It measures coverage, not cause.
    """
    last = arguments.limit(last, "--last")
    events: Iterable[Event]
    if paths or transcripts:
        files = archive.named(paths, context.warn) if paths else archive.of_project(context.project)
        events = archive.timeline(files, git.worktrees(context.project))
        sessions = [*dict.fromkeys(event.data["session"] for event in events)]
    else:
        events = context.store.events()
        sessions = holdout.sessions(context.store.index)
    scored = set(sessions[-last:])
    with _scratch() as scratch, context.progress("Replaying", len(scored)) as advance:
        run = Replay(scratch, context.settings, scored)
        for event in events:
            begun = len(run.traces)
            with suppress(LookupError, TypeError):  # a mangled event, which the index skips too
                run.play(event)
            if len(run.traces) > begun:
                advance(1)
    traces = [*run.traces.values()]
    policies = [Policy.of(name, traces) for name in POLICIES]
    stability = {
        name: Ratio.over((trace.unmoved[name], trace.perturbed[name]) for trace in traces)
        for name in PERTURBATIONS
    }
    failures = sum(trace.failures for trace in traces)
    return Replayed(len(traces), failures, policies[0].covered.of, policies, stability)


@contextmanager
def _scratch() -> Iterator[Store]:
    with (
        tempfile.TemporaryDirectory(prefix="aurora-replay-") as folder,
        closing(Store(Project(folder, store=folder), PROJECTIONS)) as store,
    ):
        store.create()
        store.index.path = None  # in memory, which is several times faster
        store.index.catch_up()
        yield store
