"""`aurora autopilot`: run the autopilot, and say what it supervises."""

from __future__ import annotations

import os
import re
import shutil
import sys
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from akashic_aurora.coordination import callers, schedule
from akashic_aurora.fleet.autopilot import (
    budget,
    children,
    control,
    env_files,
    pilot,
    services,
    units,
)
from akashic_aurora.fleet.autopilot.budget import Budget
from akashic_aurora.fleet.autopilot.scheduler import Run
from akashic_aurora.fleet.autopilot.services import Service
from akashic_aurora.loop.projections import PROJECTIONS
from akashic_aurora.store.store import Store
from akashic_aurora.util import clock
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.util.text import count, gist, table
from akashic_aurora.verbs.base import arguments, command_lines
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.verbs.schedule.jobs import JobView, warn_unless_running

Cycles = Annotated[int, "The most jobs and wakes in a rolling hour. 0 is no limit."]
Tokens = Annotated[int, "The most tokens in a rolling hour. 0 is no limit."]
EnvFile = Annotated[str, "A file of NAME=value lines, such as API keys, for all that it runs."]
Name = Annotated[str, "The service's name, which is also its agent's."]


@dataclass
class Flown(Result):
    once: bool
    runs: list[Run]
    waiting: dict[str, str]
    failing: dict[str, str]

    def text(self) -> str:
        if not self.once:
            return "The autopilot has stopped."
        lines = [f"Ran {count(len(self.runs), 'job')}." if self.runs else "No job ran."]
        return "\n".join(lines + [f"{job} waits: {why}." for job, why in self.waiting.items()])

    def failure(self) -> str:
        failed = [*(run.job for run in self.runs if run.error), *self.failing] if self.once else []
        return f"{', '.join(failed)} failed: see `aurora autopilot status`" if failed else ""


def start(
    context: Context,
    *,
    once: Annotated[bool, "Run the jobs and wakes that are due, and end."] = False,
    cycles: Cycles = Budget.cycles,
    tokens: Tokens = Budget.tokens,
    env_file: EnvFile = "",
) -> Flown:
    """Supervise runners and listeners and run scheduled jobs, in the foreground.

    A store has one at most, and only a person may start it. All that it starts ends with it.
    """
    context.require_person("start the autopilot")
    if sys.platform == "win32":
        raise AuroraError("the autopilot needs Linux or macOS: on Windows, run it in WSL")
    allowed = _budget(cycles, tokens)
    if env_file:
        os.environ.update(env_files.read(env_file))
    if once:  # in a team, opening the store fetches the mail that is waiting
        context.store.index.catch_up()
    with (
        closing(Store(context.project, PROJECTIONS)) as store,
        control.noting_signals() as is_stopping,
        pilot.engaged(store, allowed, lambda line: print(line, file=sys.stderr)) as autopilot,
    ):
        autopilot.run(is_stopping, once=once)
    failing = {name: ward.detail for name, ward in autopilot.wards.items() if ward.is_failing}
    return Flown(once, [*autopilot.runs], autopilot.scheduler.waiting, failing)


@dataclass
class Stopped(Result):
    was_running: bool

    def text(self) -> str:
        return "The autopilot has stopped." if self.was_running else "No autopilot was running."


def stop(context: Context) -> Stopped:
    """Stop the autopilot and all that it started, and wait until they have ended."""
    context.require_person("stop the autopilot")
    return Stopped(control.stop(context.store))


@dataclass
class ServiceView(Result):
    name: str
    kind: str
    agent: str
    command: str
    state: str
    detail: str
    log: str

    def row(self) -> list[str]:
        return [self.name, self.kind, self.state, self.detail or gist(self.command, 80)]

    def text(self) -> str:
        return table([self.row()])


@dataclass
class Status(Result):
    running: bool
    pid: int | None
    budget: Budget | None
    cycles: int
    tokens: int
    services: list[ServiceView]
    jobs: list[JobView]
    waiting: dict[str, str]
    logs: str

    def text(self) -> str:
        spent = f"This hour: {count(self.cycles, 'cycle')} and {count(self.tokens, 'token')}"
        if self.budget:
            most = (f"{each:,}" if each else "any" for each in vars(self.budget).values())
            spent += f", of {' and '.join(most)}"
        lines = [
            f"The autopilot is running, as process {self.pid}."
            if self.running
            else "No autopilot is running: `aurora autopilot start` starts one.",
            f"{spent}.",
            table([each.row() for each in self.services]),
            table([each.row() for each in self.jobs]),
            *(f"{job} waits: {why}." for job, why in self.waiting.items()),
            f"Logs are in {self.logs}." if os.path.isdir(self.logs) else "",
        ]
        return "\n".join(filter(None, lines))


def status(context: Context) -> Status:
    """Show what the autopilot supervises, what is due within a day, and this hour's spending."""
    store, now = context.store, clock.now()
    report = control.report(store)
    jobs = schedule.due_or_failed_within_a_day(store.index, now, limit=20)
    return Status(
        report is not None,
        report.pid if report else None,
        report.budget if report else None,
        *budget.spent(store.index, now),
        [_view(store, name, each, report) for name, each in services.load(store).items()],
        [*map(JobView.of, jobs)],
        report.waiting if report else {},
        children.folder(store, "logs"),
    )


def add(
    context: Context,
    name: Name,
    command: Annotated[
        list[str] | None, "`runner ...` or `research shift ...`, after `--`."
    ] = None,
    *,
    wake: Annotated[bool, "The command is any program, to run when mail comes for NAME."] = False,
    timeout: Annotated[str, "With --wake, fail a run that takes longer. Default: 10m."] = "",
    reset: Annotated[bool, "Close its circuit breaker, and start it afresh."] = False,
) -> ServiceView:
    """Have the autopilot keep a runner or a shift going, or listen for an agent's mail.

    Only a person may. A service of the same name is replaced, and a running autopilot follows.
    """
    context.require_person("change what the autopilot runs")
    if bool(command) == reset or (reset and wake) or (timeout and not wake):
        raise UsageError("give a command after `--`, or only --reset; --timeout needs --wake")
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}", name) or name == control.OWN_LOG:
        raise UsageError("the name must be of letters, digits, `.`, `_` and `-`, and not autopilot")
    new = None
    if command:
        new = _listener(context, name, command, timeout) if wake else _worker(name, command)
        new.agent = new.agent and callers.resolve(context.store.index, new.agent).agent
    with services.editing(context.store) as stored:
        service = new or replace(_find(stored, name), tripped="", revision=services.new_revision())
        others = {each.agent: other for other, each in stored.items() if other != name}
        if service.agent and service.agent in others:
            raise AuroraError(
                f"{others[service.agent]} is {service.agent} already: remove it first"
            )
        if name in stored:
            service.heard = stored[name].heard
        stored[name] = service
    warn_unless_running(context)
    return replace(_view(context.store, name, service), state="reset" if reset else "added")


def remove(context: Context, name: Name) -> ServiceView:
    """Stop supervising a service, and end it if it is running. Only a person may."""
    context.require_person("change what the autopilot runs")
    service = _find(services.load(context.store), name)
    with services.editing(context.store) as stored:
        stored.pop(name, None)
    return replace(_view(context.store, name, service), state="removed", detail="")


@dataclass
class Unit(Result):
    path: str
    enable: str
    content: str

    def text(self) -> str:
        return self.content


def unit(
    context: Context,
    *,
    for_: Annotated[Literal["systemd", "launchd"] | None, "Default: this system's."] = None,
    cycles: Cycles = Budget.cycles,
    tokens: Tokens = Budget.tokens,
    env_file: EnvFile = "",
) -> Unit:
    """Print a systemd unit or a launchd agent that runs this project's autopilot.

    It installs nothing. Of the environment it holds only PATH and AURORA_HOME.
    """
    _budget(cycles, tokens)
    command = [*children.AURORA, "autopilot", "start", f"--cycles={cycles}", f"--tokens={tokens}"]
    if env_file:
        env_files.read(env_file)
        command += ["--env-file", os.path.abspath(env_file)]
    environment = {"PATH": os.environ.get("PATH", os.defpath)}
    if os.environ.get("AURORA_HOME"):
        environment["AURORA_HOME"] = context.project.store
    launch = units.Launch(context.project, command, environment)
    if for_ == "launchd" or (not for_ and sys.platform == "darwin"):
        path = f"~/Library/LaunchAgents/{launch.name}.plist"
        made = Unit(path, f"launchctl bootstrap gui/$(id -u) {path}", units.launchd(launch))
    else:
        path = f"~/.config/systemd/user/{launch.name}.service"
        made = Unit(path, f"systemctl --user enable --now {launch.name}", units.systemd(launch))
    if not context.as_json:
        print(f"Save this as {made.path}, then run: {made.enable}", file=sys.stderr)
    return made


def _budget(cycles: int, tokens: int) -> Budget:
    if min(cycles, tokens) < 0:
        raise UsageError("--cycles and --tokens must be 0 or more")
    return Budget(cycles, tokens)


def _listener(context: Context, name: str, command: list[str], timeout: str) -> Service:
    line, program = command_lines.stored(command), command[0]
    if not shutil.which(os.path.join(context.project.root, program) if "/" in program else program):
        raise UsageError(f"{program!r} is not a program on PATH, or from the project's root")
    return Service(
        "listener", line, name, arguments.duration(timeout, "--timeout") if timeout else 0
    )


def _worker(name: str, command: list[str]) -> Service:
    line = command_lines.VerbLine(command)
    if line.verb.name == children.SHIFT:
        return Service("shift", command_lines.stored(line.words), "")
    if line.verb.name != "runner":
        raise UsageError("only a runner or a shift is supervised: see --wake and `aurora schedule`")
    agent = line.given.get("agent")
    words = line.words if agent else [*line.words, "--agent", name]
    return Service("runner", command_lines.stored(words), agent or name)


def _find(stored: dict[str, Service], name: str) -> Service:
    if name not in stored:
        raise AuroraError(f"there is no service {name!r}: `aurora autopilot status` lists them")
    return stored[name]


def _view(
    store: Store, name: str, service: Service, report: control.Report | None = None
) -> ServiceView:
    state = ("tripped", service.tripped) if service.tripped else ("off", "")
    if report:
        state = report.services.get(name, state)
    log = children.log_of(store, name)
    return ServiceView(name, service.kind, service.agent, service.command, *state, log)
