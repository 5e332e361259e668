"""Running drills, a few at a time, each under its keeper and all within one deadline."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Literal

from akashic_aurora.drills.table import Drill
from akashic_aurora.util.text import gist

# Much of a drill is waiting, so there are more of them than cores.
LANES = min((os.cpu_count() or 1) + 1, 6)
OUT_OF_TIME = "ran out of time: on a slow or busy machine, raise --timeout"


@dataclass
class Row:
    name: str
    result: Literal["pass", "fail", "skip"]
    seconds: float
    detail: str


def run(
    drills: Sequence[Drill], seed: int, soak_seconds: float, seconds: float
) -> Generator[Row, None, None]:
    """A row for each, as it ends."""
    deadline, waiting, playing = time.monotonic() + seconds, [*drills], list[_Play]()
    with ExitStack() as stack:
        while waiting or playing:
            is_late = time.monotonic() > deadline
            while waiting and len(playing) < LANES:
                if obstacle := (drill := waiting.pop(0)).obstacle():
                    yield Row(drill.name, "skip", 0, obstacle)
                elif is_late:
                    yield Row(drill.name, "fail", 0, OUT_OF_TIME)
                else:
                    playing.append(stack.enter_context(closing(_Play(drill, seed, soak_seconds))))
            for play in [each for each in playing if is_late or each.has_ended()]:
                playing.remove(play)
                yield play.row()
            time.sleep(0.02)


class _Play:
    def __init__(self, drill: Drill, seed: int, soak_seconds: float) -> None:
        self._name, self._began = drill.name, time.monotonic()
        self._said, self._errors = (tempfile.TemporaryFile() for _ in range(2))  # noqa: SIM115
        keeper = [sys.executable, "-P", "-m", f"{__package__}.scratch"]
        self._keeper = subprocess.Popen(
            [*keeper, drill.name, str(seed), str(soak_seconds)],
            stdin=subprocess.PIPE,
            stdout=self._said,
            stderr=self._errors,
            env=_environment(),
            start_new_session=True,  # so that Ctrl-C does not cut its clearing up short
        )

    def has_ended(self) -> bool:
        return self._keeper.poll() is not None

    def row(self) -> Row:
        """It ends the drill, if that is still going."""
        was_cut = not self.has_ended()
        self._keeper.communicate()
        for file in (self._said, self._errors):
            file.seek(0)
        said, errors = (file.read().decode(errors="replace") for file in (self._said, self._errors))
        detail = said or (OUT_OF_TIME if was_cut else f"it did not finish: {errors[-300:]}")
        seconds = round(time.monotonic() - self._began, 1)
        result: Literal["pass", "fail"] = "fail" if self._keeper.returncode else "pass"
        return Row(self._name, result, seconds, gist(detail, 500))

    def close(self) -> None:
        with self._keeper, self._said, self._errors:
            pass  # leaving closes its standard input, and waits


def _environment() -> dict[str, str]:
    """This very Aurora and its libraries, and none of the user's settings or sessions."""
    return {
        "PATH": os.pathsep.join([os.environ.get("PATH", ""), os.defpath]),
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        "TMPDIR": tempfile.gettempdir(),
        "USER": "person",
        "LC_ALL": "C",
        "GIT_CONFIG_NOSYSTEM": "1",
        "AURORA_HOLDOUT": "0",
        "AURORA_SEMANTIC": "0",
    }
