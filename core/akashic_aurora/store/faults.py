"""The log of faults that hooks swallow. It is apart from the ledger, which may be what failed."""

from __future__ import annotations

import os
from contextlib import suppress

from akashic_aurora.store.masking import mask
from akashic_aurora.util import clock, files
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.text import gist

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store.events import Event

LOG = "faults.log"
DROPPED = "was left out of the index"
MAX_BYTES = 256 << 10


def describe(error: BaseException) -> str:
    """One line about a fault. An unforeseen one is only located: its message could quote input."""
    if isinstance(error, AuroraError | OSError) or type(error).__module__ == "sqlite3":
        return gist(mask(str(error)), 400)
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    if not trace:
        return type(error).__name__
    file = os.path.basename(trace.tb_frame.f_code.co_filename)
    return f"{type(error).__name__} at {file}:{trace.tb_lineno}"


def record(store: str, description: str) -> None:
    path = os.path.join(store, LOG)
    line = f"{clock.iso(clock.now())} {description}\n"
    with suppress(OSError):
        if files.append(path, line.encode(errors="replace")) > MAX_BYTES:
            os.replace(path, f"{path}.1")


def record_dropped(store: str, projection: str, dropped: list[tuple[Event, Exception]]) -> None:
    """A fault for each event that a fold raised on, unless an earlier fold has logged it."""
    known = {fault.partition(" ")[2].partition(DROPPED)[0] for fault in dropped_events(store)}
    for event, error in dropped:
        if (name := f"the {event.kind} event {gist(mask(event.id), 80)} ") not in known:
            known.add(name)
            record(store, f"{name}{DROPPED} ({projection}: {describe(error)})")


def dropped_events(store: str) -> list[str]:
    return [fault for fault in read(store) if DROPPED in fault]


def read(store: str) -> list[str]:
    """The faults still in the log, oldest first."""
    faults = []
    for name in (f"{LOG}.1", LOG):
        path = os.path.join(store, name)
        with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
            for line in file:
                if line.startswith("Timeout"):  # the first line of the watchdog's stack dump
                    faults.append(f"a hook overran its deadline (its stack is in {path})")
                elif line[:4].isdigit():
                    faults.append(line.strip())
    return faults
