"""The same random operations on each backend, which must answer and end up alike.

A team has two stores, and each operation goes to either. The file backend has one, and so says
what the team should have come to.
"""

from __future__ import annotations

import json
import random
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from akashic_aurora.coordination import snapshots as coordination_rows
from akashic_aurora.drills.client import Client
from akashic_aurora.drills.stage import FILE, HYBRID, REDIS, Clone, Stage, require
from akashic_aurora.drills.workload import NAMES
from akashic_aurora.memory.lessons import snapshots as lesson_rows
from akashic_aurora.util.text import gist

OPERATIONS = 150
PATHS = ("a.py", "b/**", "b/one.py", "**/*.md", "c/read.md")
TOOLS = ("make", "cargo", "npm", "gradle")
MOVES = ("claim", "claim", "done", "submit", "release", "unblock", "drop", "reopen")
_ID = re.compile(r"\b(t|msg)-[0-9a-z]{8}\b")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:]+Z|another \d+[smh]")
# Stands for a failure, the lessons that it draws, and its retry.
SHELL = "shell"

Operation = tuple[str, dict[str, Any]]


def differential(stage: Stage) -> str:
    seed, casts = stage.random.random(), {FILE: stage.clones(FILE, project=FILE)}
    casts |= {each: stage.clones(each, each, project=each) for each in (REDIS, HYBRID)}
    with ThreadPoolExecutor() as pool:
        runs = [*pool.map(lambda clones: _Run(clones, seed), casts.values())]
    expected = runs[0]
    for backend, run in zip(casts, runs, strict=True):
        for number, (said, wanted) in enumerate(zip(run.said, expected.said, strict=True), 1):
            require(said == wanted, f"{backend} differs at {number}: {_contrast(said, wanted)}")
        for store in run.stores:
            for name, rows in expected.stores[0].items():
                difference = _contrast(store[name], rows)
                require(store[name] == rows, f"{backend} differs in {name}: {difference}")
    return (
        f"{len(expected.said)} operations ({expected.refusals} refused) had the same answers"
        f" and left the same {len(expected.stores[0])} tables in 5 stores"
    )


class _Run:
    """Ids are random, so each is recorded as its number in order of appearance."""

    def __init__(self, clones: list[Clone], seed: float) -> None:
        self.said: list[str] = []
        self.refusals = 0
        self._ids: dict[str, list[str]] = {"t": [], "msg": []}
        self._random = random.Random(seed)
        self._clients = [Client(clone.root) for clone in clones]
        self._last = self._clients[0]
        for number in range(OPERATIONS):
            verb, arguments = self._random.choice([*self._choices(f"Number {number}")])
            place = self._random.choice((self._clients[0], self._clients[-1]))
            if verb == SHELL:  # guards go by a store's own commands, so all are run in one
                self._shell(self._at(self._clients[0]), f"session-{number}", **arguments)
            else:
                self._call(self._at(place), verb, arguments | {"agent": self._random.choice(NAMES)})
        for client in self._clients[0], self._clients[-1]:  # the second must find it all read
            for name in NAMES:
                self._call(self._at(client), "bus inbox", {"agent": name})
        self._at(self._clients[0])
        self.stores = [*map(self._projections, clones)]

    def _choices(self, text: str) -> Iterator[Operation]:
        pick = self._random.choice
        tool, path = pick(TOOLS), pick(PATHS)
        task, message = (pick(self._ids[kind][-4:] or ["none"]) for kind in ("t", "msg"))
        yield SHELL, {"tool": tool}
        yield "learn", {"experiment": tool, "recommend": text} | _failure(tool)
        yield "note", {"text": text, "title": path}
        yield "recall-feedback", {"id": tool, pick(("useful", "noise")): True}
        yield "retire", {"id": pick((tool, path))}
        yield "task add", {"title": text, "priority": pick(range(5)), "review": pick((True, False))}
        yield "task add", {"title": text} | pick(({"parent": task}, {"needs": [task]}))
        yield "task next", {}
        yield from ((f"task {pick(MOVES)}", {"id": task}) for _ in range(3))
        yield "task block", {"id": task, "reason": text}
        yield "task review", {"id": task, "note": text, pick(("approve", "reject")): True}
        yield "handoff", {"text": text, "task": pick((task, "")), "to": pick((*NAMES, ""))}
        yield from [("lock", {"path": path, "reason": text}), ("unlock", {"path": path})] * 2
        yield "bus send", {"text": text, "to": pick((*NAMES, "all")), "deadline": pick(("", "1h"))}
        yield "bus send", {"text": text, "reply_to": message}
        yield "bus inbox", {"limit": pick((1, 5))}
        yield "bus ack", {"ids": [message]}

    def _at(self, client: Client) -> Client:
        """An operation in another store than the last comes after both have synced."""
        if client is not self._last:
            self._last.must("sync")
            client.must("sync")
        self._last = client
        return client

    def _call(self, client: Client, verb: str, arguments: dict[str, Any]) -> None:
        answer = client.call(verb, **arguments)
        self.refusals += not answer.ok
        self.said.append(self._plain([verb, answer.data or answer.text]))

    def _shell(self, client: Client, session: str, tool: str) -> None:
        command, error = _failure(tool).values()
        shown = client.shell(session, command, error)
        client.shell(session, command)
        self.said.append(self._plain([SHELL, re.findall(r"\(source: (\S+)\)", shown)]))

    def _projections(self, clone: Clone) -> dict[str, str]:
        with clone.opened() as store:
            tables = lesson_rows.timeless(store.index) | coordination_rows.timeless(store.index)
        return {name: self._plain(rows) for name, rows in tables.items()}

    def _plain(self, value: object) -> str:
        def numbered(found: re.Match[str]) -> str:
            if found[0] not in (known := self._ids[found[1]]):
                known.append(found[0])
            return f"{found[1]}-{known.index(found[0])}"

        return _ID.sub(numbered, _TIME.sub("TIME", json.dumps(value)))


def _failure(tool: str) -> dict[str, str]:
    return {"tried": f"{tool} test", "result": f"error: {tool} cannot find its {tool}file lock"}


def _contrast(found: str, wanted: str) -> str:
    """From a little before the first letter that differs."""
    at = max(next((n for n, each in enumerate(found) if each != wanted[n : n + 1]), 0) - 60, 0)
    return f"{gist(found[at:], 150)}, where file has {gist(wanted[at:], 150)}"
