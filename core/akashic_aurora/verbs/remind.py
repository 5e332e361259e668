"""`aurora remind`: set a reminder, which comes as mail, or with no time a todo."""

from __future__ import annotations

from typing import Annotated

from akashic_aurora.coordination import callers, schedule
from akashic_aurora.coordination.schedule import RECURRING
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.verbs.base.context import Agent, Context
from akashic_aurora.verbs.schedule import job_times
from akashic_aurora.verbs.schedule.jobs import At, In, JobView, close_job, recipient_of, set_job

# The most that may be open: for one agent, and for all, as an agent can change its name.
MAX_EACH, MAX_IN_ALL = 20, 200


def remind(
    context: Context,
    text: Annotated[str, "What to be reminded of."] = "",
    *,
    in_: In = "",
    at: At = "",
    to: Annotated[str, "Remind this agent. Default: yourself."] = "",
    page: Annotated[bool, "Remind the person instead."] = False,
    done: Annotated[str, "Close this reminder or todo, which is yours or for you."] = "",
    agent: Agent = "",
) -> JobView:
    """Set a reminder, which comes as mail, or with no time a todo.

    It comes only while the person runs the autopilot. An agent may have 20 open.
    """
    if (done and (text or in_ or at or to or page)) or (to and page):
        raise UsageError("give --done by itself" if done else "give --to or --page, not both")
    caller, store = context.acting(agent), context.store
    if done:
        job = schedule.find(store.index, done)
        if job.command or job.kind == RECURRING or caller.agent not in (job.author, job.to):
            raise AuroraError(f"{job.id} is not yours to close: ask with `aurora page`")
        return close_job(context, job.id, schedule.COMPLETED)
    job = job_times.timed(text, caller.agent, in_, at)
    is_for_person = page or (not to and caller.agent == callers.person())
    job.to, job.by_agent = "" if is_for_person else recipient_of(to) or caller.agent, True
    with store.deciding():
        set_by = [job.author for job in schedule.open_jobs(store.index) if job.by_agent]
        if set_by.count(caller.agent) >= MAX_EACH or len(set_by) >= MAX_IN_ALL:
            raise AuroraError(
                f"too many reminders are open ({MAX_EACH} for each agent, {MAX_IN_ALL} in all):"
                " close one with `aurora remind --done ID`"
            )
        store.commit(*schedule.creation(store, job), whole=True)
    return set_job(context, job)
