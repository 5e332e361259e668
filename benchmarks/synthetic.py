"""Seeded synthetic lessons, events, tasks, locks and mail, for the store in the working folder.

python benchmarks/synthetic.py lessons COUNT FILE
python benchmarks/synthetic.py events COUNT LESSONS
"""

from __future__ import annotations

import itertools
import json
import random
import sys
from collections.abc import Iterator
from typing import Any

from akashic_aurora.coordination.bus import letter
from akashic_aurora.coordination.identity import Caller
from akashic_aurora.coordination.transitions import entry
from akashic_aurora.memory.effect.holdout import SHOWN, Assignment, draw
from akashic_aurora.store.events import Event
from akashic_aurora.store.project import locate
from akashic_aurora.store.store import Store
from akashic_aurora.util import clock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import payloads

Fact = tuple[str, dict[str, Any]]

VOCABULARY = 50_000
# The words that most real lessons share, with the share of lessons that hold each.
COMMON = {"git": 0.82, "python": 0.70, "test": 0.49}
PROGRAMS = ("git", "git", "git", "python", "npm", "make", "go", "cargo", "docker", "pytest")

_random = random.Random(1)
_words = ["".join(_random.choices("abcdefghijklmnopqrstuvwxyz", k=7)) for _ in range(VOCABULARY)]
_zipf = list(itertools.accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))


def phrase(length: int) -> str:
    return " ".join(_random.choices(_words, cum_weights=_zipf, k=length))


def command() -> str:
    return f"{_random.choice(PROGRAMS)} {phrase(2)} --{phrase(1)}"


def lesson(number: int) -> dict[str, Any]:
    common = " ".join(word for word, share in COMMON.items() if _random.random() < share)
    return {
        "id": f"l{number}",
        "trigger": f"When {common} {phrase(8)}",
        "fix": f"Run `{command()}` because {phrase(8)}",
        "command": command(),
        "error": f"error: cannot {phrase(7)}",
        "paths": [f"src/{phrase(1)}/{phrase(1)}.py"] if number % 5 == 0 else [],
    }


def exposure(
    session: str, assignment: Assignment, lesson: str, recovered: bool | None, ahead: bool = False
) -> Iterator[Fact]:
    """A lesson comes due, and then its episode ends. With `recovered` None, nothing failed."""
    episode, shown = f"{session} {lesson}", [lesson] if assignment.arm == SHOWN else []
    common = {"session": session, **vars(assignment), "eligible": [lesson], "lessons": shown}
    link = {
        "moment": "before" if ahead else "failure",
        "episodes": {} if ahead else {episode: [lesson]},
    }
    yield "impression", common | link | {"call": episode, "chars": 330 * len(shown)}
    if recovered is not None:
        credited = {
            "helped": shown if recovered else [],
            "followed": shown if recovered else [],
            "refuted": [],
        }
        trial: dict[str, Any] = {
            "episode": episode,
            "first_due": "earlier" if ahead else "failure",
            "repeats": [],
        }
        result = {
            "recovered": recovered,
            "missed": [] if recovered else shown,
            "calls": 1,
            "failures": 1,
        }
        yield "verdict", common | credited | trial | result


def history(lessons: int) -> Iterator[Fact]:
    """Sessions of 100 calls, of which one in ten fails, draws a lesson and is retried.

    Half of those draws go to 50 lessons, which so come to have a measured effect.
    """
    for number in itertools.count():
        who = {"session": f"session-{number}"}
        for step in range(100):
            lesson = f"l{lessons - 1 - _random.randrange(_random.choice((50, lessons)))}"
            call = f"{who['session']} {lesson}" if step % 10 == 0 else f"toolu_{number}_{step}"
            action = who | {"call": call, "tool": "shell", "command": command()}
            if step % 10 == 0:
                due, verdict = exposure(who["session"], draw(who["session"], 0.1), lesson, True)
                yield "outcome", action | {"status": "failed", "error": f"error: {phrase(7)}"}
                yield due
                yield "outcome", action | {"call": f"{call}_retry", "status": "ok"}
                yield verdict
            else:
                yield "outcome", action | {"status": "ok"}
            yield "batch", who | {"calls": [call]}
        yield "end", who


def event(store: Store, kind: Any, data: Any, id: str = "") -> Event:
    """An event whose kind is only known at run time."""
    return store.event(kind, data, id=id)


def fill_coordination(store: Store) -> None:
    """10,000 tasks in epics of 50, 1,000 locks of 50 agents, and 100,000 unread messages."""
    events: list[Event] = []
    for number in range(10_000):
        epic = number - number % 50
        fields: dict[str, Any] = {
            "title": phrase(6),
            "status": "done" if number % 3 == 1 else "open",
            "priority": _random.randrange(5),
            "parent": f"t{epic}" if number > epic else "",
            "needs": [f"t{_random.randrange(epic + 1, number)}"] if number % 50 > 25 else [],
        }
        events.append(entry(store, Caller("planner"), f"t{number}", "add", **fields))
    for number in range(1_000):
        scope = ("src/part{}/**", "src/**/module{}.py", "docs/page{}.md")[number % 3].format(number)
        grant: payloads.Lock = {
            "agent": f"agent-{number % 50}",
            "subagent": "",
            "session": "",
            "reason": phrase(4),
            "token": number + 1,
            "path": scope,
            "scope": scope,
            "ttl": clock.DAY,
        }
        events.append(store.event("lock", grant))
    events += [letter(store, "planner", f"agent-{n % 50}", phrase(20)) for n in range(100_000)]
    store.commit(*events)


def main(what: str, count: str, argument: str) -> None:
    if what == "lessons":
        with open(argument, "w") as file:
            file.writelines(f"{json.dumps(lesson(number))}\n" for number in range(int(count)))
        return
    store = Store(locate("."), ())
    fill_coordination(store)
    facts = itertools.islice(history(int(argument)), int(count))
    while batch := list(itertools.islice(facts, 1000)):
        ids = (data["call"] if kind == "outcome" else "" for kind, data in batch)
        store.observe(*(event(store, *fact, id=id) for fact, id in zip(batch, ids, strict=True)))


if __name__ == "__main__":
    main(*sys.argv[1:])
