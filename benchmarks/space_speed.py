"""How long a small activation and a fork take in a space of 100,000 nodes, in a warm process.

python benchmarks/space_speed.py
"""

from __future__ import annotations

import itertools
import json
import statistics
import sys
import tempfile
import timeit
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from akashic_aurora.store.project import Project
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.verbs.space.exec import exec_
from akashic_aurora.verbs.space.fork import fork
from akashic_aurora.verbs.space.read import read
from akashic_aurora.verbs.space.restore import restore
from akashic_aurora.verbs.space.snapshot import snapshot
from akashic_aurora.verbs.space.write import write

BAR_MS, RUNS = 50, 51
# Each record is a map and two entries. With /memory/count and the groups, that is 100,000 nodes.
GROUPS, RECORDS = 369, 90
COUNT = """def main(input):
    write("/memory/count", read("/memory/count") + read("/memory/g7/r7/size"))
"""


def call(project: Project, verb: Callable[..., Result], *given: Any, **options: Any) -> Any:
    """As the MCP server does it, which opens the store for each call."""
    with closing(Context(project, print, for_person=True)) as context:
        result = verb(context, *given, **options)
    assert not result.failure(), result.failure()
    return result


def fill(project: Project) -> None:
    group = json.dumps({f"r{n}": {"title": f"Record {n}", "size": n} for n in range(RECORDS)})
    for number in range(GROUPS):
        call(project, write, f"/memory/g{number}", group)
    call(project, write, "/memory/count", "0")


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        project, names = Project(folder, store=f"{folder}/store"), itertools.count()
        fill(project)
        print(f"{call(project, read, '/system/usage/nodes').value:,} nodes")
        call(project, fork, "trial")
        call(project, exec_, source=COUNT)
        small: dict[str, Callable[[], object]] = {
            "activation": lambda: call(project, exec_, source=COUNT),
            "activation in a fork": lambda: call(project, exec_, source=COUNT, space="trial"),
            "fork": lambda: call(project, fork, f"fork{next(names)}"),
            "read": lambda: call(project, read, "/memory/g7/r7"),
        }
        slowest = 0.0
        for name, work in small.items():
            times = sorted(1000 * each for each in timeit.repeat(work, number=1, repeat=RUNS))
            slowest = max(slowest, median := statistics.median(times))
            print(f"{name}: median {median:.1f} ms, p95 {times[RUNS * 95 // 100]:.1f} ms")
        file = Path(folder, "space.json")
        whole: dict[str, Callable[[], object]] = {
            "snapshot": lambda: call(project, snapshot, to=file),
            "restore": lambda: call(project, restore, file, space="copy"),
        }
        for name, work in whole.items():
            print(f"{name}: {timeit.timeit(work, number=1):.1f} s")
    return int(slowest >= BAR_MS)


if __name__ == "__main__":
    sys.exit(main())
