"""Agents that write without pause, and keep their own account of what they were told."""

from __future__ import annotations

import random
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from akashic_aurora.drills.client import Answer, Client
from akashic_aurora.drills.stage import Clone, Stage, wait_until

NAMES = ("ann", "bob", "cy")
# Any two of these that could cover one file share their first letter.
CONTESTED = ("a.py", "b/**", "b/one.py")
DECISIONS = ("lock", "task add", "task next", "task done")
WRITES = (*DECISIONS, "note", "recall-feedback", "bus send", "unlock")


class Call(NamedTuple):
    agent: str
    verb: str
    arguments: dict[str, Any]
    began: float
    ended: float
    answer: Answer


class Worker:
    """Each text that it writes is unique, so that a write can be counted afterwards."""

    def __init__(self, name: str, clone: Clone, seed: float) -> None:
        self.name = name
        self.client = Client(clone.root)
        self.calls: list[Call] = []
        self._random = random.Random(seed)
        self._held = ""

    def step(self) -> None:
        text = f"{self.name} {self._random.getrandbits(64):x}"
        acts = (self._note, self._mail, self._task, self._shell, self._lock, self._lock)
        self._random.choice(acts)(text)

    def _note(self, text: str) -> None:
        if (noted := self._call("note", text=text)).ok:
            self._call("recall-feedback", id=noted.data["id"], useful=True)

    def _mail(self, text: str) -> None:
        letter = {"text": text, "to": self._random.choice(NAMES), "key": text}
        if not self._call("bus send", **letter).ok:
            self._call("bus send", **letter)  # as its key makes it safe to
        self._call("bus inbox")

    def _task(self, text: str) -> None:
        if self._random.random() < 0.5:
            self._call("task add", title=text)
        elif (claimed := self._call("task next")).ok:
            self._call("task done", id=claimed.data["id"])

    def _lock(self, _: str) -> None:
        """A lock is held through the steps that follow, and so through whatever goes wrong."""
        if self._held:
            self._call("unlock", path=self._held)
            self._held = ""
        elif self._call("lock", path=(path := self._random.choice(CONTESTED))).ok:
            self._held = path

    def _shell(self, _: str) -> None:
        error = "OperationalError: no such table: users" if self._random.random() < 0.3 else ""
        self.client.shell(self.name, "make test", error)

    def _call(self, verb: str, **arguments: Any) -> Answer:
        began = time.monotonic()
        answer = self.client.call(verb, **arguments, agent=self.name)
        self.calls.append(Call(self.name, verb, arguments, began, time.monotonic(), answer))
        return answer


class Crew:
    """Three workers, spread over the clones, who are at work from now until `stop`."""

    def __init__(self, stage: Stage, clones: Sequence[Clone]) -> None:
        self.clones = clones
        self.workers = [
            Worker(name, clones[number % len(clones)], stage.random.random())
            for number, name in enumerate(NAMES)
        ]
        # Seconds between a worker's steps.
        self.pause = 0.0
        self._stopping = threading.Event()
        pool = ThreadPoolExecutor(len(NAMES))
        self._shifts = [pool.submit(self._shift, worker) for worker in self.workers]

    @property
    def calls(self) -> list[Call]:
        return [call for worker in self.workers for call in worker.calls]

    def decide(self, decisions: int = 5) -> None:
        """Wait until each has got this many more decisions through."""
        self.each(lambda call: call.answer.ok and call.verb in DECISIONS, decisions, "go on")

    def each(self, counts: Callable[[Call], bool], times: int, aim: str) -> None:
        """Wait until each has made this many more calls that count."""
        starts = {worker: len(worker.calls) for worker in self.workers}

        def behind() -> list[Worker]:
            for shift in self._shifts:
                if shift.done():
                    shift.result()
            return [w for w, start in starts.items() if sum(map(counts, w.calls[start:])) < times]

        def complaint() -> str:
            refusals = (c.answer.text for w in behind() for c in w.calls[::-1] if not c.answer.ok)
            return f"an agent did not {aim}, and was last told: {next(refusals, 'nothing')}"

        wait_until(lambda: not behind(), complaint)

    def stop(self) -> None:
        self._stopping.set()
        for shift in self._shifts:
            shift.result()

    def _shift(self, worker: Worker) -> None:
        while not self._stopping.wait(self.pause):
            worker.step()
