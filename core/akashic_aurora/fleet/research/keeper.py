"""A program that runs one command, and ends all that the command started.

It reads a line of JSON with the command and its input. When its own standard input then closes, the
shift has given up or has died, even by SIGKILL.
"""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress

from akashic_aurora.util.process import descendants

CANNOT_RUN = 126


def main() -> int:
    command, prompt = json.loads(sys.stdin.readline())
    descendants.adopt_orphans()
    over = threading.Event()
    # A service manager signals every process of its unit, this one included.
    signal.signal(signal.SIGTERM, lambda *_: over.set())
    with tempfile.TemporaryFile() as stdin:
        stdin.write(prompt.encode())
        stdin.seek(0)
        try:
            child = subprocess.Popen(command, stdin=stdin, start_new_session=True)
        except OSError as error:
            print(error, file=sys.stderr)
            return CANNOT_RUN

    def watch() -> None:
        os.read(0, 1)
        over.set()

    threading.Thread(target=watch, daemon=True).start()
    while child.poll() is None and not over.wait(0.05):
        pass
    _end_all(child)
    return child.returncode


def _end_all(child: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(child.pid)], capture_output=True)
        child.wait()
    else:
        with suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()
        descendants.end_children()


if __name__ == "__main__":
    sys.exit(main())
