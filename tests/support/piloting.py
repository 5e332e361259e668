"""An autopilot in this process whose time a test moves, and one in a process of its own."""

import contextlib
import json
import os
import subprocess
from pathlib import Path

from akashic_aurora.fleet.autopilot import pilot
from akashic_aurora.fleet.autopilot.budget import Budget
from akashic_aurora.loop.projections import PROJECTIONS
from akashic_aurora.store.project import locate
from akashic_aurora.store.store import Store
from akashic_aurora.util import clock
from support.repo import AURORA
from support.waiting import eventually


class Flight:
    def __init__(self, autopilot, store):
        self.autopilot = autopilot
        self.store = store
        self.now = clock.now()

    def tick(self, minutes=0):
        self.now += int(minutes * clock.MINUTE)
        self.autopilot.tick(self.now)

    def settle(self):
        eventually(lambda: self.autopilot.tick(self.now, starts=False) or self.is_idle)

    def run(self, minutes=0):
        """Move on, start what is due, and let it end. Gives how many children that was."""
        self.tick(minutes)
        started = len(self.autopilot.children())
        self.settle()
        return started

    @property
    def is_idle(self):
        return not self.autopilot.children()


@contextlib.contextmanager
def flying(repo, **budget):
    with (
        contextlib.closing(Store(locate(str(repo.root)), PROJECTIONS)) as store,
        pilot.engaged(store, Budget(**budget), lambda _: None) as autopilot,
    ):
        yield Flight(autopilot, store)


@contextlib.contextmanager
def autopilot_process(repo, *options):
    command = [*AURORA, "autopilot", "start", *options]
    with subprocess.Popen(command, cwd=repo.root, stdout=subprocess.DEVNULL) as process:
        try:
            eventually(lambda: repo.ok("autopilot", "status")["pid"] == process.pid)
            yield process
        finally:
            process.terminate()


def added(repo, *words):
    """Runs a verb whose last words are a command, which `--json` must not follow."""
    at = words.index("--") if "--" in words else len(words)
    run = repo.run(*words[:at], "--json", *words[at:])
    assert run.status == 0, run.err
    return json.loads(run.out)


def pages(repo):
    return [event["data"]["text"] for event in repo.events("page") if "text" in event["data"]]


def is_alive(pid):
    """One that has ended but was not collected does not count."""
    with contextlib.suppress(OSError):
        os.kill(pid, 0)
        stat = Path(f"/proc/{pid}/stat")
        return not os.path.isdir("/proc") or ") Z " not in stat.read_text()
    return False


def listen(repo, *command, name="scribe", options=()):
    return added(repo, "autopilot", "add", name, "--wake", *options, "--", *command)


def write_to(repo, to="scribe"):
    repo.ok("bus", "send", "Hello", "--to", to, "--agent", "lead")


def present(repo):
    return {each["name"] for each in repo.ok("who")["agents"]}


def add(repo, *words):
    return added(repo, "schedule", "add", *words)["id"]
