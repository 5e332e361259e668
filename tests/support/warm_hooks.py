"""Hook runs that are forked from a warm process, because starting Python is most of a hook's cost.

Each run is still a process of its own, with its own environment, folder and standard streams. The
warm process only imports: it never handles an event. `--all` starts every hook cold instead.
"""

import marshal
import os
import shlex
import subprocess
import sys
import threading
from pathlib import Path

from akashic_aurora.harnesses import launching

# What Python reads only as it starts.
AT_START = {"LANG": "C.UTF-8", "LC_ALL": None, "LC_CTYPE": None, "TZ": None}


class WarmHooks:
    def __init__(self):
        self.enabled = False
        self._busy = threading.Lock()
        self._process = None

    def run(self, command, data, cwd, environment):
        """Run an installed hook command. Hooks that overlap, as in a race, start cold."""
        arguments = shlex.split(command)[len(launching.words()) : -2]
        is_plain = command == f"{launching.command(*arguments)} || true"
        starts_alike = {name: environment.get(name) for name in AT_START} == AT_START
        if not (self.enabled and is_plain and starts_alike and self._busy.acquire(blocking=False)):
            return run_cold(command, data, cwd, environment)
        try:
            process = self._process = self._process or _start()
            marshal.dump((arguments, data, str(cwd), dict(environment)), process.stdin)
            process.stdin.flush()
            return subprocess.CompletedProcess(command, 0, *marshal.load(process.stdout))
        finally:
            self._busy.release()

    def close(self):
        if self._process:
            self._process.communicate()


def run_cold(command, data, cwd, environment, prefix=(), **options):
    words = [*prefix, "sh", "-c", command]
    return subprocess.run(
        words, input=data, capture_output=True, cwd=cwd, env=environment, timeout=60, **options
    )


def _start():
    script = Path(__file__).with_name("hook_forker.py")
    source = Path(launching.words()[-1]).parents[1]
    return subprocess.Popen(
        [sys.executable, "-I", "-S", script, source],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=os.sep,
        env={"LANG": AT_START["LANG"]},
    )


HOOKS = WarmHooks()
