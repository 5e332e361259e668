"""The `aurora schedule add` verb."""

from __future__ import annotations

import os
import re
from typing import Annotated

from akashic_aurora.coordination import callers, schedule
from akashic_aurora.coordination.schedule import TODO
from akashic_aurora.fleet.autopilot import delivery
from akashic_aurora.fleet.urls import is_web_address
from akashic_aurora.store.masking import mask
from akashic_aurora.util.errors import UsageError
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Context
from akashic_aurora.verbs.schedule import job_commands, job_times
from akashic_aurora.verbs.schedule.jobs import At, In, JobView, recipient_of, set_job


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
    job.to, job.page, job.on_change = recipient_of(to), page, on_change
    if command:
        job.limit = arguments.duration(timeout, "--timeout") if timeout else 0
        job_commands.attach(context, job, command, requires or [])
    elif on_change or requires or timeout:
        raise UsageError("--on-change, --requires and --timeout need a command, after `--`")
    if job.kind == TODO and (command or file or webhook or page):
        raise UsageError("say when: give --in, --at, --every or --daily")
    job.file, job.webhook = file and _file(file), webhook and _webhook(webhook)
    context.store.commit(*schedule.creation(context.store, job), whole=True)
    return set_job(context, job)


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
