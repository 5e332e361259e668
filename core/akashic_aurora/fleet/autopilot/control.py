"""The autopilot's status, and stopping it: by a signal, or by files, as a pid can be stale."""

from __future__ import annotations

import math
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter

from akashic_aurora.fleet.autopilot.budget import Budget
from akashic_aurora.store.store import Store
from akashic_aurora.util import files
from akashic_aurora.util.errors import AuroraError, BusyError
from akashic_aurora.util.file_locks import NO_WAIT, Patience, locked
from akashic_aurora.util.process import signals

OWN_LOG = "autopilot"
# Long enough to outlast another process's glance at the lock.
CANDIDACY = Patience(math.inf, 0.5)
STOPPING = Patience(math.inf, 60)
_LOCK, _REPORT, _STOP = "autopilot.lock", "autopilot.json", "autopilot.stop"


@dataclass
class Report:
    """Each service's state with its reason, and why each job that is due has not started."""

    pid: int = 0
    budget: Budget = field(default_factory=Budget)
    services: dict[str, tuple[str, str]] = field(default_factory=dict)
    waiting: dict[str, str] = field(default_factory=dict)


_REPORTS = TypeAdapter(Report)


@contextmanager
def elected(store: Store) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(store.file(_LOCK), CANDIDACY))
        except BusyError:
            raise AuroraError(
                "this store has an autopilot already: see `aurora autopilot status`"
            ) from None
        for stale in (_REPORT, _STOP):
            files.remove(store.file(stale))
        yield


def is_running(store: Store, patience: Patience = NO_WAIT) -> bool:
    """With `patience`, whether it still is after waiting for it to end."""
    if not os.path.exists(store.file(_LOCK)):
        return False
    with suppress(BusyError), locked(store.file(_LOCK), patience, shared=True):
        return False
    return True


def publish(store: Store, report: Report) -> None:
    files.replace(store.file(_REPORT), _REPORTS.dump_json(report), sync=False)


def report(store: Store) -> Report | None:
    """None if no autopilot is running."""
    if not is_running(store):
        return None
    with suppress(OSError, ValueError):
        return _REPORTS.validate_json(Path(store.file(_REPORT)).read_bytes())
    return Report()


def stop(store: Store) -> bool:
    """Returns once it has ended, and says whether there was one."""
    if not is_running(store):
        return False
    files.replace(store.file(_STOP), b"", sync=False)
    if is_running(store, STOPPING):
        raise AuroraError("the autopilot has not ended: `aurora autopilot status` has its process")
    return True


@contextmanager
def noting_signals() -> Iterator[Callable[[], bool]]:
    """Gives a function that says whether a request to end has come. `nohup` is respected."""
    received: list[bool] = []
    numbers = (*signals.ENDINGS, signal.SIGHUP)
    heeded = [each for each in numbers if signal.getsignal(each) != signal.SIG_IGN]
    with signals.handling(lambda: received.append(True), heeded):
        yield lambda: bool(received)


def is_stop_requested(store: Store) -> bool:
    return os.path.exists(store.file(_STOP))
