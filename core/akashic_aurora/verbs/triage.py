"""The `aurora triage` verb."""

from __future__ import annotations

import sys
from collections import Counter
from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.memory.curation.triage import EXAMINED, Item, items, waiting
from akashic_aurora.memory.lessons import catalog
from akashic_aurora.util.text import clean, gist
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.verbs.base.readers import is_person

LISTED = 20


@dataclass
class Triage(Result):
    items: list[Item]
    counts: dict[str, int]
    examined: int
    lessons: int

    def text(self) -> str:
        lines = []
        for item in self.items:
            lines += [
                f"{item.problem}: {item.id}  {gist(item.trigger, 100)}",
                *(f"    | {line}" for line in clean(item.fix).splitlines()),
                f"    {item.reason}",
                f"    $ {item.command}",
            ]
            if item.problem in ("proposed", "held"):
                lines[-1] += f"    # or: aurora retire {item.id}"
        if rest := sum(self.counts.values()) - len(self.items):
            lines.append(f"{rest:,} more: raise --limit to see them.")
        lines = lines or ["No lesson needs attention."]
        if self.examined < self.lessons:
            lines.append(
                f"Only the {self.examined:,} most shown and newest were compared, and checked"
                " against their files. `aurora curate` compares them all."
            )
        return "\n".join(lines)


def _is_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))


def triage(
    context: Context,
    *,
    limit: Annotated[
        int | None, f"Only list, and at most this many of each problem. Default: {LISTED}."
    ] = None,
) -> Triage:
    """List the lessons that need attention, each with the command that resolves it.

    They are proposed rules, and lessons that are held as risky, that the holdout found harmful,
    that contradict another, are stale or duplicated, or were shown five times with no return.
    At a terminal, one key first keeps, edits or drops each proposed rule and held lesson.
    """
    is_bare = limit is None and not context.as_json
    limit = arguments.limit(LISTED if limit is None else limit)
    store, listed, counts = context.settled_store(), [], Counter[str]()
    if is_bare and is_person(context) and _is_terminal():
        from akashic_aurora.verbs.triage_walk import walk

        walk(context, waiting(store))
    for item in items(store, for_person=is_person(context)):
        counts[item.problem] += 1
        if counts[item.problem] <= limit:
            listed.append(item)
    lessons = catalog.sizes(store.index)[0]
    return Triage(listed, dict(counts), min(lessons, EXAMINED), lessons)
