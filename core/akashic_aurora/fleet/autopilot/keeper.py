"""The process between the autopilot and each child, which sees that nothing outlives them.

`python -m ...keeper LOG COMMAND...` leads a process group of its own. Its standard input is a pipe
that only the autopilot holds, so it closes however the autopilot ends. That, SIGTERM or the
command's own end makes it end all that the command started. It then prints a report, as JSON.
"""

from __future__ import annotations

import json
import os
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress

from akashic_aurora.fleet.autopilot import logs
from akashic_aurora.store.masking import mask_fields
from akashic_aurora.util.process import descendants
from akashic_aurora.util.text import gist

GRACE_SECONDS = 10
POLL_SECONDS = 0.1
MAX_RESULT = 4 << 20
CANNOT_START = 127


class Keeper:
    def __init__(self, log: str) -> None:
        self._log = log
        self._is_asked_to_stop = False
        self._complaint = ""

    def run(self, command: list[str]) -> dict[str, object]:
        signal.signal(signal.SIGTERM, self._ask_to_stop)
        descendants.adopt_orphans()
        pipe = subprocess.PIPE
        try:
            child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe)
        except OSError as error:
            complaint = logs.write(self._log, f"cannot run {command[0]}: {error.strerror}\n")
            return {"status": CANNOT_START, "complaint": complaint.strip()}
        assert child.stdout and child.stderr
        out, err = logs.Drain(child.stdout.fileno(), MAX_RESULT), logs.Drain(child.stderr.fileno())
        while _is_running(child) and not (self._is_asked_to_stop or is_abandoned(POLL_SECONDS)):
            self._write(out.take(), err.take())
        _end_all(child)
        for drain in (out, err):
            drain.join(1)
        self._write(out.take(rest=True), err.take(rest=True))
        return {"status": child.wait(), "complaint": self._complaint, "result": _result(out.head)}

    def _ask_to_stop(self, *_: object) -> None:
        self._is_asked_to_stop = True

    def _write(self, output: str, errors: str) -> None:
        logs.write(self._log, output)
        if errors := logs.write(self._log, errors).strip():
            self._complaint = gist(errors.rpartition("\n")[2].removeprefix("aurora: "), 300)


def is_abandoned(seconds: float = 0) -> bool:
    return bool(select.select([sys.stdin], [], [], seconds)[0])


def _is_running(child: subprocess.Popen[bytes]) -> bool:
    """It also collects the orphans that were adopted and have ended."""
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == child.pid:
                child.returncode = os.waitstatus_to_exitcode(ended[1])
    return child.returncode is None


def _end_all(child: subprocess.Popen[bytes]) -> None:
    os.killpg(os.getpid(), signal.SIGTERM)
    deadline = time.monotonic() + GRACE_SECONDS
    while _is_running(child) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS / 5)
    child.kill()
    child.wait()
    descendants.end_children()


def _result(output: bytearray) -> dict[str, object]:
    """What a verb printed with --json."""
    with suppress(ValueError, RecursionError):
        if isinstance(result := json.loads(output), dict):
            return mask_fields(result)
    return {}


if __name__ == "__main__":
    try:
        print(json.dumps(Keeper(sys.argv[1]).run(sys.argv[2:])), flush=True)
    finally:
        if is_abandoned():  # or else the autopilot does this
            os.killpg(os.getpid(), signal.SIGKILL)
