"""`aurora schedule cancel`: cancel a job, and stop it if it is running. Only a person may."""

from __future__ import annotations

from typing import Annotated

from akashic_aurora.coordination import schedule
from akashic_aurora.verbs.base.context import Context
from akashic_aurora.verbs.schedule.jobs import JobView, close_job


def cancel(
    context: Context,
    id: Annotated[str, "The job."],
    *,
    done: Annotated[bool, "Record it as completed, as for a todo."] = False,
) -> JobView:
    """Cancel a job, and stop it if it is running. Only a person may."""
    context.require_person("cancel a job")
    job = schedule.find(context.store.index, id)
    return close_job(context, job.id, schedule.COMPLETED if done else schedule.CANCELLED)
