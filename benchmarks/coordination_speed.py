"""How fast `task ready` answers at 10,000 tasks, and how soon a waiting agent wakes.

python benchmarks/coordination_speed.py
"""

from __future__ import annotations

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from contextlib import closing

from synthetic import fill_coordination

from akashic_aurora.harnesses import launching
from akashic_aurora.store.project import locate
from akashic_aurora.verbs.base.context import Context
from akashic_aurora.verbs.bus.send import send
from akashic_aurora.verbs.task import ready

READY_BAR_MS, WAKE_BAR_MS, RUNS = 50, 250, 21


def opened() -> closing[Context]:
    return closing(Context(locate("."), lambda _: None))


def count_ready() -> int:
    with opened() as context:
        return ready.ready(context).total


def wake_ms(command: list[str], agent: str, stdin: bytes = b"") -> float:
    """From the start of `bus send` to the first line that the waiting process writes."""
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT) as waiter:
        assert waiter.stdin and waiter.stdout
        waiter.stdin.write(stdin)
        waiter.stdin.close()
        time.sleep(1.5 + random.random() / 10)
        start = time.perf_counter()
        with opened() as context:
            send(context, "Wake up", to=agent, agent="sender")
        line = waiter.stdout.readline()
        elapsed = time.perf_counter() - start
        if b"mail" not in line:
            sys.exit(f"the waiter said {line!r}")
    return elapsed * 1000


def by_wait(run: int) -> float:
    agent = f"waiter-{run}"
    return wake_ms([sys.executable, "-m", "akashic_aurora", "bus", "wait", "--agent", agent], agent)


def by_seat(run: int) -> float:
    name = f"sleeper-{run}"
    payload = json.dumps({"session_id": name, "hook_event_name": "Stop", "prompt_id": "p"}).encode()
    hook, seat = (
        f"AURORA_AGENT={name} AURORA_WAKE=1 {launching.command(c)}" for c in ("claude-code", "wake")
    )
    subprocess.run(["sh", "-c", hook], input=payload, check=True)
    return wake_ms(["sh", "-c", seat], name, payload)


def report(label: str, samples: list[float], bar: float) -> bool:
    print(
        f"{label:<28} median {statistics.median(samples):6.1f} ms, slowest {max(samples):6.1f} ms"
    )
    return statistics.median(samples) < bar


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ.clear()
        os.environ.update(HOME=scratch, PATH=os.defpath)
        subprocess.run(["git", "init", "-q"], check=True)
        with opened() as context:
            fill_coordination(context.store)
        print(f"10,000 tasks, of which {count_ready():,} are ready; 1,000 locks; 100,000 messages")
        readings = [seconds * 1000 for seconds in timeit.repeat(count_ready, number=1, repeat=RUNS)]
        passed = [
            report("task ready, in process", readings, READY_BAR_MS),
            report("bus wait wakes", [*map(by_wait, range(RUNS))], WAKE_BAR_MS),
            report("the wake seat fires", [*map(by_seat, range(RUNS))], WAKE_BAR_MS),
        ]
    print("within the bars" if all(passed) else "OVER A BAR")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
