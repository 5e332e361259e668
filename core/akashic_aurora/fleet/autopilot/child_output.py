"""The program that keeps one child of the autopilot, logs its output and reports how it ended.

`python -m ...child_output LOG COMMAND...` leads a process group of its own, and prints JSON.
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
from akashic_aurora.util.process.keeper import Keeper
from akashic_aurora.util.text import gist

GRACE_SECONDS = 10
POLL_SECONDS = 0.1
MAX_RESULT = 4 << 20
CANNOT_START = 127


def run(log: str, command: list[str]) -> dict[str, object]:
    pipe = subprocess.PIPE
    try:
        keeper = Keeper(
            command, shares_group=True, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe
        )
    except OSError as error:
        complaint = logs.write(log, f"cannot run {command[0]}: {error.strerror}\n")
        return {"status": CANNOT_START, "complaint": complaint.strip()}
    child, complaint = keeper.child, ""
    assert child.stdout and child.stderr
    out, err = logs.Drain(child.stdout.fileno(), MAX_RESULT), logs.Drain(child.stderr.fileno())
    while keeper.goes_on():
        time.sleep(POLL_SECONDS)
        complaint = _write(log, out.take(), err.take()) or complaint
    status = keeper.end_all(GRACE_SECONDS)
    for drain in (out, err):
        drain.join(1)
    complaint = _write(log, out.take(rest=True), err.take(rest=True)) or complaint
    return {"status": status, "complaint": complaint, "result": _result(out.head)}


def _write(log: str, output: str, errors: str) -> str:
    """Returns the last line of `errors`, as it was logged."""
    logs.write(log, output)
    last = logs.write(log, errors).strip().rpartition("\n")[2]
    return gist(last.removeprefix("aurora: "), 300)


def _result(output: bytearray) -> dict[str, object]:
    """What a verb printed with --json."""
    with suppress(ValueError, RecursionError):
        if isinstance(result := json.loads(output), dict):
            return mask_fields(result)
    return {}


if __name__ == "__main__":
    try:
        print(json.dumps(run(sys.argv[1], sys.argv[2:])), flush=True)
    finally:
        if select.select([sys.stdin], [], [], 0)[0]:  # the autopilot, which does this, is gone
            os.killpg(os.getpid(), signal.SIGKILL)
