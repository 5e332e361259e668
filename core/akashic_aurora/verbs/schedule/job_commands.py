"""The verb that a job runs, checked for whether it can run unattended."""

from __future__ import annotations

import os
from dataclasses import fields, is_dataclass
from typing import get_args

from akashic_aurora.coordination.schedule import RECURRING, Job
from akashic_aurora.fleet.autopilot.children import RUN_LIMIT, SHIFT
from akashic_aurora.space.spaces import MAIN
from akashic_aurora.util import clock
from akashic_aurora.util.errors import UsageError
from akashic_aurora.verbs.base import arguments, command_lines
from akashic_aurora.verbs.base.context import Context
from akashic_aurora.verbs.space.requests import look, parsed, require_one_script

# These never end, or change what only a person should while watching.
UNSCHEDULABLE = (
    *("autopilot", "schedule add", "schedule cancel", "runner", "mcp", "run", "bus wait"),
    *("restore", "forget", "init", "uninstall", "team", "space restore", "space mount"),
    *("watch", "accept", "gate override", "workspace confirm"),
)


def attach(context: Context, job: Job, command: list[str], requires: list[str]) -> None:
    """The job's times, limit and `on_change` are set already."""
    line = command_lines.VerbLine(command)
    _check_schedulable(line, requires)
    if line.verb.name == SHIFT:
        _fit_shift(job, line)
    if line.verb.name == "space exec":
        _check_script(context, job, line)
    job.command, job.requires = command_lines.stored(line.words), " ".join(requires)


def _check_schedulable(line: command_lines.VerbLine, required: list[str]) -> None:
    verb = line.verb
    if verb.name == "ui" and "export" not in line.given:
        raise UsageError("`ui` would never end: give it --export")
    if verb.name in UNSCHEDULABLE or verb.name.split()[0] in UNSCHEDULABLE:
        other = "use `aurora autopilot add`" if verb.name == "runner" else "run it yourself"
        raise UsageError(f"`{verb.name}` cannot be scheduled: {other}")
    results = filter(is_dataclass, (verb.result, *get_args(verb.result)))
    known = [each.name for result in results for each in fields(result)]
    if unknown := [name for name in required if name not in known]:
        raise UsageError(f"`{verb.name}` gives no {unknown[0]!r}: choose from {', '.join(known)}")


def _fit_shift(job: Job, line: command_lines.VerbLine) -> None:
    """A shift ends well when its own time is up, so that should come before the run limit."""
    if job.limit and "time" not in line.given:
        line.words += ["--time", f"{max(job.limit * 9 // 10 // clock.SECOND, 1)}s"]
    elif not job.limit:
        default = next(each.default for each in line.verb.parameters if each.name == "time")
        job.limit = arguments.duration(line.given.get("time", default), "--time") + RUN_LIMIT


def _check_script(context: Context, job: Job, line: command_lines.VerbLine) -> None:
    name, file, source = (line.given.get(each, "") for each in ("name", "script", "source"))
    require_one_script(name, file, source)
    parsed(line.given.get("input", ""), "--input")
    if job.kind == RECURRING and line.given.keys() & {"expect", "request"}:
        raise UsageError("with --expect or --request only the first run would commit: leave it out")
    if job.on_change and "dry_run" not in line.given:
        raise UsageError("each commit is a change: give the script --dry-run, or have it send mail")
    if file and not os.path.isfile(os.path.join(context.project.root, file)):
        raise UsageError(f"there is no file {file}: give its path from the project's root")
    if name:
        look(context, line.given.get("space", MAIN), "", None).source(name)
