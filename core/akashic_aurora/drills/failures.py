"""Drills in which something fails under a crew that is at work."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from functools import partial

from akashic_aurora.drills import disk
from akashic_aurora.drills.audit import audit
from akashic_aurora.drills.client import KILLED
from akashic_aurora.drills.stage import FILE, HYBRID, REDIS, Clone, Stage, require
from akashic_aurora.drills.workload import DECISIONS, Call, Crew
from akashic_aurora.util.text import count

TEAM = (HYBRID, REDIS)


def contention(stage: Stage) -> str:
    return _contend(stage, stage.clones(FILE))


def team_contention(stage: Stage) -> str:
    return _contend(stage, stage.clones(*TEAM))


def redis_killed(stage: Stage) -> str:
    return _interrupt(stage, stage.redis.kill, stage.redis.start, "kill", times=3)


def redis_frozen(stage: Stage) -> str:
    return _interrupt(stage, stage.redis.freeze, stage.redis.thaw, "freeze", times=1)


def redis_flushed(stage: Stage) -> str:
    crew = Crew(stage, stage.clones(*TEAM))
    for _ in range(flushes := 5):
        _at_random(stage, crew)
        stage.redis.command("FLUSHALL")
    crew.decide()
    return f"{flushes} flushes; {audit(crew)}"


def full_disk(stage: Stage) -> str:
    return _fill(stage, stage.clones(FILE, under=disk.FOLDER))


def team_full_disk(stage: Stage) -> str:
    return _fill(stage, stage.clones(*TEAM, under=disk.FOLDER))


def _contend(stage: Stage, clones: Sequence[Clone]) -> str:
    crew, syncers = Crew(stage, clones), [clone.syncer for clone in clones if clone.syncer]
    kills = [worker.client.kill for worker in stage.random.sample(crew.workers, 2)]
    kills += [syncer.kill for syncer in syncers]
    for kill in stage.random.sample(kills, len(kills)):
        _at_random(stage, crew)
        kill()
    crew.decide(10)
    checked, refused = audit(crew), [call.answer.text for call in crew.calls]
    require(any("is locked by" in text for text in refused), "no lock was ever contested")
    return f"{count(len(kills), 'kill')}, {refused.count(KILLED)} in a verb; {checked}"


def _interrupt(
    stage: Stage, stop: Callable[[], None], resume: Callable[[], None], act: str, times: int
) -> str:
    crew, outages = Crew(stage, stage.clones(*TEAM)), []
    for _ in range(times):
        _at_random(stage, crew)
        stop()
        start = time.monotonic()
        crew.each(partial(_decides_after, start), 1, "get an answer in the outage")
        outages.append((start, time.monotonic()))
        resume()
    crew.decide()
    for call in (each for each in crew.calls if each.verb in DECISIONS and each.answer.ok):
        alone = any(start < call.began and call.ended < end for start, end in outages)
        require(not alone, f"`{call.verb}` was granted without the server")
    return f"{count(times, act)}; {audit(crew)}"


def _decides_after(moment: float, call: Call) -> bool:
    return call.verb in DECISIONS and call.began > moment


def _fill(stage: Stage, clones: Sequence[Clone]) -> str:
    crew = Crew(stage, clones)
    _at_random(stage, crew)
    with disk.full(stage.folder, crew) as means:
        crew.each(lambda call: disk.is_complaint(call.answer.text), 5, "notice the full disk")
    crew.decide()
    return f"by {means}; {audit(crew)}"


def _at_random(stage: Stage, crew: Crew) -> None:
    """Wait for a moment at which all are at work, and none is at any particular step."""
    crew.decide(3)
    time.sleep(stage.random.uniform(0, 0.1))
