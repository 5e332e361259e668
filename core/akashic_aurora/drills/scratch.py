"""The program that keeps one drill in a scratch folder, and leaves neither behind."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from akashic_aurora.drills import disk
from akashic_aurora.drills.table import DRILLS
from akashic_aurora.util.process.keeper import Keeper


def main(name: str, *arguments: str) -> int:
    """Where orphans cannot be adopted, a syncer ends by itself once its store has gone."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # until the keeper takes it over
    with tempfile.TemporaryDirectory(prefix="aurora-drill-") as folder:
        scratch = Path(folder).resolve()
        os.environ.update(HOME=str(scratch), TMPDIR=str(scratch))
        wrapper = disk.wrapper(scratch) if DRILLS[name].needs_disk else []
        command = [*wrapper, sys.executable, "-P", "-m", __package__, name, *arguments]
        status = Keeper(command, cwd=scratch, stdin=subprocess.DEVNULL).wait()
    return int(status != 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
