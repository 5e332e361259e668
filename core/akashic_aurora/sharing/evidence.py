"""Evidence as shared files. Each `share` adds one and edits none, so they never conflict."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, cast

from akashic_aurora.memory.lessons import catalog
from akashic_aurora.memory.lessons.counters import MARKED
from akashic_aurora.memory.lessons.history import still_forgotten
from akashic_aurora.memory.lessons.lesson import digest
from akashic_aurora.sharing.documents import Document
from akashic_aurora.sharing.shelves import EVIDENCE, USER_WIDE, Shelf
from akashic_aurora.store.events import Event
from akashic_aurora.store.store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import payloads

MARKS_PER_FILE = 2_000
HEADING = "# Each word stands for one event, which counts once however many files name it.\n"
_MARK = re.compile(r"[\w.:-]{1,80}")

# A lesson's id, what is counted, and the mark of one event.
Mark = tuple[str, str, str]


def parse(fields: dict[str, Any]) -> set[Mark]:
    """Raises ValueError for a faulty file."""
    lessons = fields.get("evidence")
    if not (isinstance(lessons, dict) and all(isinstance(e, dict) for e in lessons.values())):
        raise ValueError("expected `evidence`, with the counts of each lesson under it")
    marks: set[Mark] = set()
    for lesson, counts in lessons.items():
        if not lesson.isprintable():
            raise ValueError(f"{lesson!a} is not a lesson's id")
        for what in filter(counts.get, MARKED):
            words = counts[what].split() if isinstance(counts[what], str) else [""]
            if not all(map(_MARK.fullmatch, words)):
                raise ValueError(f"`{what}` of {lesson} must be ids, with spaces between")
            marks.update((lesson, what, word) for word in words)
    return marks


def held(store: Store, lesson_ids: Iterable[str]) -> set[Mark]:
    return {
        (lesson, what, mark)
        for lesson in lesson_ids
        for what, mark in catalog.marks(store.index, lesson)
        if _MARK.fullmatch(mark)
    }


def pooled(shelf: Shelf, marks: set[Mark]) -> list[Event]:
    """The events for those marks that the store lacks."""
    store, about = shelf.store, {"other_project": shelf.origin == USER_WIDE}
    lessons = {lesson for lesson, _, _ in marks} - still_forgotten(store.index)
    new = sorted(mark for mark in marks - held(store, lessons) if mark[0] in lessons)
    found = ({"lesson": lesson, **about, **counts} for lesson, counts in _grouped(new).items())
    return [store.event("evidence", cast("payloads.Evidence", each)) for each in found]


def documents(marks: set[Mark]) -> Iterator[tuple[str, Document]]:
    """Files that are named for their content, so that two clones never differ over a name."""
    remaining = iter(sorted(marks))
    while batch := [*itertools.islice(remaining, MARKS_PER_FILE)]:
        lessons = {
            lesson: {what: " ".join(words) for what, words in counts.items()}
            for lesson, counts in _grouped(batch).items()
        }
        body = Document().edited({"evidence": lessons}, {})
        yield f"{EVIDENCE}/{digest(batch)[:12]}.yaml", Document(HEADING.encode() + body.data)


def _grouped(marks: Iterable[Mark]) -> dict[str, dict[str, list[str]]]:
    grouped: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for lesson, what, mark in marks:
        grouped[lesson][what].append(mark)
    return grouped
