"""Verbs that set jobs and reminders for later. The autopilot is what runs them."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, fields
from typing import Annotated, Any, Self

from akashic_aurora.coordination import callers, identity, schedule
from akashic_aurora.coordination.schedule import RECURRING, TODO, Job
from akashic_aurora.fleet.autopilot import control, delivery
from akashic_aurora.fleet.urls import is_web_address
from akashic_aurora.store.masking import mask
from akashic_aurora.util import clock
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.util.text import gist, table
from akashic_aurora.verbs import job_commands, job_times
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Agent, Context, Result

In = Annotated[str, "After this long, e.g. 20m or 3d."]
At = Annotated[str, "At this local time: 14:30, or 2027-03-01T14:30."]

# The most that may be open: for one agent, and for all, as an agent can change its name.
MAX_EACH, MAX_IN_ALL = 20, 200


@dataclass
class JobView(Result):
    """`to` is "" for the person. `failed` and `result` are of the last run."""

    id: str
    kind: str
    status: str
    title: str
    command: str
    to: str
    author: str
    due: str | None
    repeats: str
    runs: int
    ran: str | None
    failed: bool
    result: str

    @classmethod
    def of(cls, job: Job) -> Self:
        repeats = [f"daily at {job.daily}"] * bool(job.daily)
        repeats += [f"every {_exactly(job.every)}"] * bool(job.every)
        repeats += [f"{job.count:,} in all"] * bool(job.count)
        repeats += [f"until {clock.iso(job.until)}"] * bool(job.until)
        shown: dict[str, Any] = {e.name: getattr(job, e.name, None) for e in fields(cls)}
        shown |= {name: clock.iso(at) if (at := shown[name]) else None for name in ("due", "ran")}
        shown.update(title=job.text, repeats=", ".join(repeats))
        return cls(**shown)

    def row(self) -> list[str]:
        notes = [f"`{gist(self.command, 60)}`"] * bool(self.command) + [self.repeats]
        notes += [f"for {self.to}"] * bool(self.to) + [f"failed: {self.result}"] * self.failed
        said = "; ".join(filter(None, (gist(self.title, 80), *notes)))
        return [self.id, self.kind, self.status, self.due or "", said]

    def text(self) -> str:
        return table([self.row()])


def add(
    context: Context,
    text: Annotated[str, "What to say, or a name for the job."],
    command: Annotated[list[str] | None, "A verb to run, with its arguments, after `--`."] = None,
    *,
    in_: In = "",
    at: At = "",
    every: Annotated[str, "Repeat at this interval. --in or --at sets the first run."] = "",
    daily: Annotated[str, "Repeat at this local time of day, e.g. 02:30."] = "",
    count: Annotated[int, "Stop after this many runs."] = 0,
    until: Annotated[str, "Stop at this local time, or after this date."] = "",
    to: Annotated[str, "Mail the text or result to this agent. Default: it is for you."] = "",
    page: Annotated[bool, "Page you with each result, and not only with a failure."] = False,
    file: Annotated[str, "Append each result to this file, as a line of JSON."] = "",
    webhook: Annotated[str, "POST each result to this URL, or to the one in env:NAME."] = "",
    on_change: Annotated[bool, "Deliver a result only if it differs from the last."] = False,
    requires: Annotated[list[str] | None, "Fail unless this field of the result is set."] = None,
    timeout: Annotated[str, "Fail a longer run. Default: 10m, or that past a shift's --time."] = "",
) -> JobView:
    """Set a reminder, an appointment, a todo or a recurring job. Only a person may.

    With a command it runs that verb in the project's root. With no time it is a todo.
    """
    context.require_person("schedule a job")
    job = job_times.timed(text, callers.person(), in_, at)
    job_times.repeat(job, every, daily, count, until)
    job.to, job.page, job.on_change = _recipient(to), page, on_change
    if command:
        job.limit = arguments.duration(timeout, "--timeout") if timeout else 0
        job_commands.attach(context, job, command, requires or [])
    elif on_change or requires or timeout:
        raise UsageError("--on-change, --requires and --timeout need a command, after `--`")
    if job.kind == TODO and (command or file or webhook or page):
        raise UsageError("say when: give --in, --at, --every or --daily")
    job.file, job.webhook = file and _file(file), webhook and _webhook(webhook)
    context.store.commit(*schedule.creation(context.store, job), whole=True)
    return _set(context, job)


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
        return _close(context, job.id, schedule.COMPLETED)
    job = job_times.timed(text, caller.agent, in_, at)
    is_for_person = page or (not to and caller.agent == callers.person())
    job.to, job.by_agent = "" if is_for_person else _recipient(to) or caller.agent, True
    with store.deciding():
        set_by = [
            e.author for e in schedule.select(store.index, f"WHERE {schedule.OPEN}") if e.by_agent
        ]
        if set_by.count(caller.agent) >= MAX_EACH or len(set_by) >= MAX_IN_ALL:
            raise AuroraError(
                f"too many reminders are open ({MAX_EACH} for each agent, {MAX_IN_ALL} in all):"
                " close one with `aurora remind --done ID`"
            )
        store.commit(*schedule.creation(store, job), whole=True)
    return _set(context, job)


@dataclass
class Jobs(Result):
    jobs: list[JobView]

    def text(self) -> str:
        return table([job.row() for job in self.jobs]) or "Nothing is scheduled."


def list_jobs(
    context: Context,
    *,
    all: Annotated[bool, "List those that are over too."] = False,
    limit: Annotated[int, "The most jobs to list."] = 50,
) -> Jobs:
    """List the open jobs, reminders and todos, the soonest first."""
    order = f"ORDER BY NOT {schedule.OPEN}, due IS NULL, due, time DESC LIMIT ?"
    clause = f"WHERE {schedule.OPEN} OR ? {order}"
    found = schedule.select(context.store.index, clause, all, arguments.limit(limit))
    return Jobs([*map(JobView.of, found)])


def cancel(
    context: Context,
    id: Annotated[str, "The job."],
    *,
    done: Annotated[bool, "Record it as completed, as for a todo."] = False,
) -> JobView:
    """Cancel a job, and stop it if it is running. Only a person may."""
    context.require_person("cancel a job")
    job = schedule.find(context.store.index, id)
    return _close(context, job.id, schedule.COMPLETED if done else schedule.CANCELLED)


def warn_unless_running(context: Context) -> None:
    if not control.is_running(context.store):
        context.warn("no autopilot is running, and this waits for `aurora autopilot start`")


def _close(context: Context, job_id: str, status: str) -> JobView:
    store = context.store
    with store.deciding():
        if not (job := schedule.find(store.index, job_id)).is_open:
            raise AuroraError(f"{job.id} is {job.status} already: see `aurora schedule list --all`")
        job.status, job.due = status, None
        store.commit(schedule.change(store, job))
    return JobView.of(job)


def _set(context: Context, job: Job) -> JobView:
    if job.due:
        warn_unless_running(context)
    return JobView.of(job)


def _exactly(length: int) -> str:
    units = {"d": clock.DAY, "h": clock.HOUR, "m": clock.MINUTE}
    whole = (f"{length // unit}{letter}" for letter, unit in units.items() if not length % unit)
    return next(whole, f"{length // clock.SECOND}s")


def _recipient(given: str) -> str:
    if (to := identity.tidy(given)) == identity.BIFROST:
        raise UsageError("nobody would read that: name an agent with --to")
    return identity.EVERYONE if to == "*" else to


def _file(given: str) -> str:
    path = os.path.abspath(os.path.expanduser(given))
    if os.path.isdir(path) or not os.path.isdir(os.path.dirname(path)) or mask(path) != path:
        raise UsageError("--file must name a file in a folder that exists, and hold no secret")
    return path


def _webhook(given: str) -> str:
    if re.fullmatch(rf"{delivery.FROM_ENVIRONMENT}[A-Za-z_]\w*", given):
        return given
    if not is_web_address(given):
        raise UsageError("--webhook must be an http or https URL, or env:NAME")
    if mask(given) != given or "@" in given or "?" in given:
        raise UsageError(
            "that URL may hold a secret, and none is stored:"
            " put it in the autopilot's environment, and give --webhook env:NAME"
        )
    return given
