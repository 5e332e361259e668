"""When a recurring job is next due."""

from __future__ import annotations

from datetime import datetime, time, timedelta

from akashic_aurora.coordination.schedule import RECURRING, Job
from akashic_aurora.util import clock


def next_time_of_day(hour_and_minute: str, after: int) -> int:
    """By the local clock, so a nightly job keeps its hour when summer time starts or ends."""
    today = datetime.fromtimestamp(after // clock.SECOND).date()
    wanted = time.fromisoformat(hour_and_minute)
    moments = (datetime.combine(today + timedelta(days), wanted) for days in range(3))
    return next(due for each in moments if (due := int(each.timestamp()) * clock.SECOND) > after)


def next_due(job: Job, now: int) -> int | None:
    """After the run that ends now, or None if that was its last. Missed times are not made up."""
    if job.kind != RECURRING or job.due is None or 0 < job.count <= job.runs + 1:
        return None
    now = max(now, job.due)  # the clock may have been set back during the run
    if job.daily:
        due = next_time_of_day(job.daily, now)
    else:
        due = now + job.every - (now - job.due) % job.every
    return None if 0 < job.until < due else due
