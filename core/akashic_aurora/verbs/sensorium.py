"""`aurora sensorium`: an agent asks how it stands."""

from __future__ import annotations

from dataclasses import dataclass

from akashic_aurora.coordination import presence, schedule
from akashic_aurora.coordination.identity import UNSURE, Caller
from akashic_aurora.loop.sensorium import block
from akashic_aurora.sensorium.block import Sensorium
from akashic_aurora.util import clock
from akashic_aurora.verbs.base.context import Agent, Context, Result


@dataclass
class Failure:
    tool: str
    target: str
    times: int


@dataclass
class Sensed(Result):
    """`spent` is what all unattended work has used in the last hour."""

    agent: str
    time: str
    thread: str
    tasks: list[str]
    locks: list[str]
    unread: int
    jobs: list[str]
    subagents: list[str]
    failures: list[Failure]
    success_rate: float | None
    affect: dict[str, float]
    trend: str
    spent: dict[str, int]
    others: list[str]
    block: str

    def text(self) -> str:
        return self.block


def sensorium(context: Context, *, agent: Agent = "") -> Sensed:
    """See how you stand: the time, your work, locks, mail, jobs, subagents and failures.

    It is the block that a session starts with, in under 600 characters. --json leaves nothing out.
    """
    index = context.store.index
    seen = Sensorium(index, _actor(context, agent))
    results, affect = seen.actor.results, seen.affect
    cycles, tokens = schedule.spent(index, seen.now - clock.HOUR)
    spent = [f"Unattended work has used {tokens:,} tokens in the last hour"] if tokens else []
    return Sensed(
        agent=seen.agent,
        time=clock.iso(seen.now),
        thread=seen.thread,
        tasks=[id for id, *_ in seen.tasks],
        locks=seen.locks,
        unread=seen.unread,
        jobs=[job.id for job in seen.jobs],
        subagents=[each.subagent for each in seen.subagents],
        failures=[Failure(*each.latest.target, each.streak) for each in seen.failures],
        success_rate=round(results.count("+") / len(results), 2) if results else None,
        affect=affect.readings,
        trend=affect.trend,
        spent={"cycles": cycles, "tokens": tokens},
        others=seen.others,
        block=block(seen, last=spent),
    )


def _actor(context: Context, agent: str) -> Caller:
    """The caller, or for a name that is not its session's, the session that is live under it."""
    caller = context.caller(agent)
    live = [each for each in presence.named(context.store.index, caller.agent) if each.is_session]
    if live and not caller.state:
        return Caller(caller.agent, max(live, key=lambda each: each.seen).session)
    return Caller(caller.agent, caller.session) if caller.subagent == UNSURE else caller
