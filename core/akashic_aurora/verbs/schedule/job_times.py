"""When a job is due, from the flags that say so."""

from __future__ import annotations

import re
from datetime import datetime

from akashic_aurora.coordination import pages
from akashic_aurora.coordination.schedule import APPOINTMENT, RECURRING, REMINDER, TODO, Job
from akashic_aurora.fleet.autopilot import recurrence
from akashic_aurora.util import clock
from akashic_aurora.util.errors import UsageError
from akashic_aurora.util.ids import short_id
from akashic_aurora.verbs.base import arguments

_TIME_OF_DAY = re.compile(r"([01]?[0-9]|2[0-3]):[0-5][0-9]")


def timed(text: str, author: str, after: str, at: str) -> Job:
    text = arguments.text(text, "the text", pages.MAX_TEXT, required=True)
    job = Job(id=short_id("j"), kind=TODO, text=text, author=author)
    if after and at:
        raise UsageError("give --in or --at, not both")
    if after:
        job.kind, job.due = REMINDER, clock.now() + arguments.duration(after, "--in")
    if at:
        job.kind, job.due = APPOINTMENT, _moment(at, "--at")
    return job


def repeat(job: Job, every: str, daily: str, count: int, until: str) -> None:
    if daily and (every or job.due):
        raise UsageError("--daily says when by itself: leave out --every, --in and --at")
    if daily:
        if not _TIME_OF_DAY.fullmatch(daily):
            raise UsageError("--daily must be a time of day, such as 02:30")
        job.daily = daily.zfill(5)
        job.due = recurrence.next_time_of_day(job.daily, clock.now())
    elif every:
        job.every = arguments.duration(every, "--every")
        if job.every < clock.MINUTE:
            raise UsageError("--every must be a minute or more, such as 15m")
        job.due = job.due or clock.now() + job.every
    else:
        if count or until:
            raise UsageError("--count and --until are for a job with --every or --daily")
        return
    job.kind, job.count = RECURRING, count and arguments.limit(count, "--count")
    if until:
        is_date = re.fullmatch(r"\d{4}-\d\d-\d\d", until)
        job.until = _moment(f"{until}T23:59:59" if is_date else until, "--until")
        if job.until < job.due:
            raise UsageError(f"--until comes before the first run, at {clock.iso(job.due)}")


def _moment(given: str, name: str) -> int:
    if _TIME_OF_DAY.fullmatch(given):
        return recurrence.next_time_of_day(given.zfill(5), clock.now())
    try:
        moment = int(datetime.fromisoformat(given).timestamp()) * clock.SECOND
    except (ValueError, OverflowError):
        raise UsageError(f"{name} must be a time, such as 14:30 or 2027-03-01T14:30") from None
    if moment <= clock.now():
        raise UsageError(f"{name} is in the past: give a later time")
    return moment
