"""How fast the story is told at 1,000,000 events, and what it makes of the public runs.

python benchmarks/story_speed.py [--events COUNT] [--data FOLDER] [--keep FOLDER]
"""

from __future__ import annotations

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import closing
from datetime import datetime
from pathlib import Path
from unittest import mock

import synthetic
from replay import Run, repositories

from akashic_aurora.loop.engine import respond
from akashic_aurora.loop.signals import Signal
from akashic_aurora.memory.analysis.faithfulness import unsupported
from akashic_aurora.store import actions
from akashic_aurora.store.actions import Action, Outcome
from akashic_aurora.store.project import Project, locate
from akashic_aurora.store.store import Store
from akashic_aurora.story.recap import left_off
from akashic_aurora.util import clock
from akashic_aurora.verbs.base.context import Context
from akashic_aurora.verbs.story import story

BAR_SECONDS, RUNS = 1, 3


def seconds(*arguments: str) -> tuple[float, float]:
    """Of the processor, which a busy machine hardly changes, and of the clock."""
    start, used = time.perf_counter(), sum(os.times()[2:4])
    command = [sys.executable, "-m", "akashic_aurora", *arguments]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return sum(os.times()[2:4]) - used, time.perf_counter() - start


def report(label: str, *arguments: str, runs: int = RUNS) -> bool:
    samples = [seconds(*arguments) for _ in range(runs)]
    used, waited = map(statistics.median, zip(*samples, strict=True))
    print(f"{label:<36} {used:6.2f} s of CPU, {waited:6.2f} s in all", flush=True)
    return bool(used < BAR_SECONDS)


def report_recap() -> None:
    with closing(Context(locate("."), print)) as context:
        store, start = context.store, time.process_time()
        left_off(store, "reader", [], [], screened=True)
        print(f"{'  the recap alone':<36} {time.process_time() - start:6.2f} s of CPU")


def speed(events: int) -> bool:
    if not os.path.exists(".git"):
        subprocess.run(["git", "init", "-q"], check=True)
        synthetic.main("events", str(events), "10000")
    (index := Path(".git/aurora/story.sqlite")).unlink(missing_ok=True)
    seconds("stats")  # builds the hooks' index, which a store in use already has
    report("locks, for the cost of starting", "locks")
    report("boot, the first time", "boot", runs=1)
    passed = [report("boot, with the story never indexed", "boot")]
    report_recap()
    report("story, the first time", "story", runs=1)
    passed.append(report("boot", "boot"))
    report_recap()
    for words in ("", "today", "t4999", "docs/page998.md", "--atlas"):
        passed.append(report(f"story {words}", "story", *words.split()))
    print(f"its index takes {index.stat().st_size / 1e6:.0f} MB")
    return all(passed)


def play(store: Store, runs: list[Run]) -> None:
    """Through the loop, each call at its own time, or failing one, soon after the last."""
    moment = int(datetime(2026, 1, 1).timestamp()) * clock.SECOND
    with mock.patch.object(clock, "now", lambda: moment):
        for run in runs:
            for call in run:
                given = call.get("time") and datetime.fromisoformat(call["time"]).timestamp()
                moment = max(moment + clock.SECOND, int(given or 0) * clock.SECOND)
                tool = actions.SHELL if "command" in call else actions.EDIT
                what = {"command": call.get("command", ""), "path": call.get("path", "")}
                status = actions.OK if call["ok"] else actions.FAILED
                status = actions.CANCELLED if call.get("stopped") else status
                signal = Signal(call["run"])
                signal.action = Action(tool, call=f"{call['run']}-{call['step']}", **what)
                signal.outcome = Outcome(signal.action, status, call["output"])
                signal.at_rest = True
                respond(store, signal)
            signal = Signal(run[0]["run"])
            signal.moment = "end"
            signal.at_rest = True
            respond(store, signal)


def _text(data: Mapping[str, object]) -> str:
    return "\n".join(map(str, data.values())).replace("`", "'")


def retell(data: Path, home: Path) -> bool:
    totals: Counter[str] = Counter()
    for name, runs in repositories(data).items():
        (root := home / name).mkdir(parents=True, exist_ok=True)
        with closing(Context(Project(str(root)), print, for_person=True)) as context:
            if not context.store.exists():
                play(context.store, runs)
            told = story(context, limit=10**6)
            sources = {event.id: _text(event.data) for event in context.store.events()}
        beats = [beat for chapter in told.chapters for beat in chapter.beats]
        totals.update(runs=len(runs), calls=sum(map(len, runs)), chapters=len(told.chapters))
        totals.update(tracks=len(told.tracks), beats=len(beats), unfaithful=0)
        totals.update(f"  {beat.kind}" for beat in beats)
        for beat in beats:
            if claims := unsupported(beat.text, (sources[id] for id in beat.events)):
                totals["unfaithful"] += 1
                print(claims, beat.text)
    print("\n".join(f"{name:<12} {number:>7,}" for name, number in totals.items()))
    return not totals["unfaithful"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--data", type=Path, help="tell the runs in this folder, and time nothing")
    parser.add_argument("--keep", type=Path, help="keep the stores here, to read or use again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.clear()
        os.environ.update(HOME=scratch, PATH=os.defpath, AURORA_SEMANTIC="0")
        (home := options.keep or Path(scratch)).mkdir(parents=True, exist_ok=True)
        if options.data:
            return 0 if retell(options.data, home) else 1
        os.chdir(home)
        passed = speed(options.events)
    print("within the bar" if passed else "OVER THE BAR")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
