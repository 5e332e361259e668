"""The process keeper: it runs one command, and kills all that the command started.

A keeper is a process of its own, whose standard input is a pipe that only its caller holds. So it
learns of the caller's death, even by SIGKILL. That, SIGTERM or the command's own exit makes it kill
the command's process group and, on Linux, every other descendant.

`kept` runs this file as a program, without site-packages: it imports only the standard library.
"""

from __future__ import annotations

import ctypes
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

CANNOT_RUN = 126
POLL_SECONDS = 0.02
_PR_SET_CHILD_SUBREAPER = 36


@contextmanager
def kept(command: list[str], stdin: str = "", **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """A keeper that runs the command and exits as it does. Leaving the block ends both.

    `options` are Popen's, and the command inherits their effect.
    """
    # In its own session, Ctrl-C does not cut its clearing up short.
    program = [sys.executable, "-I", "-S", __file__]
    keeper = subprocess.Popen(program, stdin=subprocess.PIPE, start_new_session=True, **options)
    assert keeper.stdin
    try:
        with keeper.stdin:
            keeper.stdin.write(f"{json.dumps([command, stdin])}\n".encode())
            keeper.stdin.flush()
            yield keeper
    finally:
        keeper.wait()


class Keeper:
    """Makes this process the keeper of a command. Raises OSError if that cannot start.

    With `shares_group` the command stays in this process's group, which the caller can then kill
    should the keeper itself be killed. `options` are Popen's.
    """

    def __init__(self, command: list[str], *, shares_group: bool = False, **options: Any) -> None:
        self._shares_group = shares_group
        self._is_asked_to_stop = False
        # A service manager signals every process of its unit, this one included.
        signal.signal(signal.SIGTERM, self._ask_to_stop)
        if sys.platform == "linux":  # a descendant whose parent dies becomes our own child
            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        self.child = subprocess.Popen(command, start_new_session=not shares_group, **options)
        threading.Thread(target=self._watch_caller, daemon=True).start()

    def goes_on(self) -> bool:
        """Whether the command is running, and is still wanted."""
        return self._is_running() and not self._is_asked_to_stop

    def wait(self) -> int:
        """Let the command run for as long as it goes on, and then end all. Returns its status."""
        while self.goes_on():
            time.sleep(POLL_SECONDS)
        return self.end_all()

    def end_all(self, grace_seconds: float = 0) -> int:
        """With `grace_seconds`, SIGTERM comes that long before SIGKILL. Returns the status."""
        if sys.platform == "win32":
            tree = ["taskkill", "/F", "/T", "/PID", str(self.child.pid)]
            subprocess.run(tree, capture_output=True)
            return self.child.wait()
        if grace_seconds:
            with suppress(OSError):
                os.killpg(os.getpid() if self._shares_group else self.child.pid, signal.SIGTERM)
            deadline = time.monotonic() + grace_seconds
            while self._is_running() and time.monotonic() < deadline:
                time.sleep(POLL_SECONDS)
        if not self._shares_group:
            with suppress(OSError):
                os.killpg(self.child.pid, signal.SIGKILL)
        self.child.kill()
        status = self.child.wait()
        # The children of each are adopted in their turn. What `sudo` started is beyond us.
        while sum(map(_kill, _children())):
            pass
        return status

    def _ask_to_stop(self, *_: object) -> None:
        self._is_asked_to_stop = True

    def _watch_caller(self) -> None:
        os.read(0, 1)
        self._ask_to_stop()

    def _is_running(self) -> bool:
        """It also collects the orphans that were adopted and have ended."""
        if sys.platform == "linux":
            with suppress(ChildProcessError):
                while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                    if ended[0] == self.child.pid:
                        self.child.returncode = os.waitstatus_to_exitcode(ended[1])
        return self.child.poll() is None


def _kill(pid: int) -> bool:
    with suppress(OSError):
        os.kill(pid, signal.SIGKILL)
        return bool(os.waitpid(pid, 0))
    return False


def _children() -> list[int]:
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):
            if int((folder / "stat").read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(folder.name))
    return found


def _main() -> int:
    command, text = json.loads(sys.stdin.readline())
    with tempfile.TemporaryFile() as stdin:
        stdin.write(text.encode())
        stdin.seek(0)
        try:
            keeper = Keeper(command, stdin=stdin if text else subprocess.DEVNULL)
        except OSError as error:
            print(error, file=sys.stderr)
            return CANNOT_RUN
    status = keeper.wait()
    if status < 0 and sys.platform != "win32":  # die of the same signal, with no core dump
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    return status


if __name__ == "__main__":
    sys.exit(_main())
