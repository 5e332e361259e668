"""The autopilot itself: one for each store, which looks at everything a few times a second."""

from __future__ import annotations

import math
import os
import sqlite3
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from akashic_aurora.fleet.autopilot import control, logs, services
from akashic_aurora.fleet.autopilot.budget import Budget
from akashic_aurora.fleet.autopilot.child_output import GRACE_SECONDS
from akashic_aurora.fleet.autopilot.children import Child, Nursery, folder, log_of
from akashic_aurora.fleet.autopilot.scheduler import Run, Scheduler
from akashic_aurora.fleet.autopilot.supervised import Listener, Ward, Worker
from akashic_aurora.store import faults
from akashic_aurora.store.store import Store
from akashic_aurora.team.syncer_start import keep_syncing
from akashic_aurora.util import clock, files
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.file_locks import Patience, locked

POLL_SECONDS = 0.25
# For the children of an autopilot that was killed, which are ending.
SUCCESSION = Patience(math.inf, 3 * GRACE_SECONDS)
RESPITE = 30 * clock.SECOND
RUNS_KEPT = 100


class Autopilot:
    """Its store must have no link to a team: it writes locally, and leaves Redis to the syncer."""

    def __init__(self, nursery: Nursery, tell: Callable[[str], None]) -> None:
        self.runs: deque[Run] = deque(maxlen=RUNS_KEPT)
        self.wards: dict[str, Ward] = {}
        self.scheduler = Scheduler(nursery, self._note_run)
        self._nursery = nursery
        self._store = nursery.store
        self._tell = tell
        self._report: control.Report | None = None
        self._trouble, self._retry_at = "", 0

    def run(self, is_stopping: Callable[[], bool], *, once: bool = False) -> None:
        """With `once`, only what is due at the start is run, and no runner."""
        self.tick(clock.now(), with_workers=not once)
        while not (is_stopping() or control.is_stop_requested(self._store)):
            if once and not self.children():
                return
            time.sleep(POLL_SECONDS)
            if not self._store.is_in_place():
                raise AuroraError("the store was removed or replaced: start the autopilot again")
            with self._carrying_on():
                self.tick(now := clock.now(), starts=not once and now >= self._retry_at)

    def tick(self, now: int, *, starts: bool = True, with_workers: bool = True) -> None:
        keep_syncing(self._store)
        self._collect(now)
        if starts:
            self._enrol(with_workers)
            # Jobs come first, so that busy agents cannot use up every hour's budget before them.
            self.scheduler.start_due(now, {ward.service.agent for ward in self.wards.values()})
            for ward in self.wards.values():
                ward.attend(now)
        self._publish()

    def children(self) -> list[Child]:
        wards = self.wards.values()
        return [*self.scheduler.children.values(), *(ward.child for ward in wards if ward.child)]

    def close(self) -> None:
        """End every child. A job that is cut short is run again at the next start."""
        for child in self.children():
            child.stop()
        while not all(child.ending(clock.now()) for child in self.children()):
            time.sleep(POLL_SECONDS / 5)
        if self._store.is_in_place():
            with self._carrying_on():
                self._collect(clock.now())
                for ward in self.wards.values():
                    ward.dismiss()

    def _collect(self, now: int) -> None:
        self._store.index.catch_up()
        self.scheduler.collect(now)
        for ward in self.wards.values():
            ward.collect(now)

    def _enrol(self, with_workers: bool) -> None:
        """Follow what the person has added, changed or removed."""
        wanted = services.load(self._store)
        for name, ward in [*self.wards.items()]:
            if name not in wanted or wanted[name].revision != ward.service.revision:
                ward.dismiss()
                if not ward.child:
                    del self.wards[name]
        for name, service in wanted.items():
            if name not in self.wards and (with_workers or service.kind == "listener"):
                kind = Listener if service.kind == "listener" else Worker
                self.wards[name] = kind(name, service, self._nursery, self._say)

    def _publish(self) -> None:
        states = {name: (ward.state, ward.detail) for name, ward in self.wards.items()}
        report = control.Report(os.getpid(), self._nursery.budget, states, self.scheduler.waiting)
        if report != self._report:
            control.publish(self._store, report)
            self._report = report

    @contextmanager
    def _carrying_on(self) -> Iterator[None]:
        """A busy index or a full disk is no reason to end every child."""
        try:
            yield
        except (AuroraError, OSError, sqlite3.Error) as error:
            if (trouble := faults.describe(error)) != self._trouble:
                self._say(f"it will try again: {trouble}")
            # What could not be recorded is still due, and would be delivered again at every tick.
            self._trouble, self._retry_at = trouble, clock.now() + RESPITE

    def _note_run(self, run: Run) -> None:
        self.runs.append(run)
        self._say(f"job {run.job} failed: {run.error}" if run.error else f"job {run.job} ran")

    def _say(self, news: str) -> None:
        line = logs.write(
            log_of(self._store, control.OWN_LOG), f"{clock.iso(clock.now())} {news}\n"
        )
        with suppress(OSError):  # the terminal may have gone
            self._tell(line.rstrip())


@contextmanager
def engaged(store: Store, budget: Budget, tell: Callable[[str], None]) -> Iterator[Autopilot]:
    """The store's one autopilot. No child is left when the block ends."""
    store.create()
    for each in (folder(store), folder(store, "logs")):
        os.makedirs(each, files.PRIVATE_FOLDER, exist_ok=True)
    with ExitStack() as stack:
        stack.enter_context(control.elected(store))
        lease = stack.enter_context(locked(folder(store, "children.lock"), SUCCESSION))
        pilot = Autopilot(Nursery(store, budget, lease), tell)
        stack.callback(pilot.close)
        yield pilot
