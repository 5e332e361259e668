"""The watchdog process for the MCP server's heartbeat, since a frozen server cannot report itself.

It stays in the server's process group, and counts missed beats instead of time. So it sees nothing
wrong when the client is suspended, or the machine sleeps.
"""

from __future__ import annotations

import os
import select
import signal
import subprocess
import sys
from contextlib import suppress

from akashic_aurora.harnesses.claude_code import resident_hooks

BEAT_SECONDS = 0.5
MISSED_TO_RESUME = 6
# Loading a large library can hold the interpreter for many seconds, and is no reason to end it.
MISSED_TO_KILL = 60


class Sentry:
    """The server's end. The process ends when its pipe closes, however the server ended."""

    def __init__(self, store: str) -> None:
        command = [sys.executable, "-P", "-m", __name__, store, str(os.getpid())]
        reading, self._pulse = os.pipe()
        os.set_blocking(self._pulse, False)
        quiet = subprocess.DEVNULL
        self._process = subprocess.Popen(command, stdin=reading, stdout=quiet, stderr=quiet)
        os.close(reading)

    def beat(self) -> None:
        with suppress(OSError):
            os.write(self._pulse, b".")

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        os.close(self._pulse)


def watch(store: str, server: int) -> None:
    missed = 0
    while os.getppid() == server:
        if select.select([0], [], [], BEAT_SECONDS)[0]:
            if not os.read(0, 4096):
                return
            missed = 0
            continue
        missed += 1
        if missed == MISSED_TO_RESUME:
            resident_hooks.record_freeze(store)
        if missed >= MISSED_TO_RESUME:
            os.kill(server, signal.SIGKILL if missed >= MISSED_TO_KILL else signal.SIGCONT)


if __name__ == "__main__":
    watch(sys.argv[1], int(sys.argv[2]))
