"""`aurora events`: list the raw events that pass every filter, the latest first."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Annotated

from akashic_aurora.memory.lessons import catalog
from akashic_aurora.store.events import Event
from akashic_aurora.store.scan import FOREVER
from akashic_aurora.util import days
from akashic_aurora.util.errors import UsageError
from akashic_aurora.util.text import clean, table
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.verbs.base.event_views import EventView
from akashic_aurora.verbs.base.readers import fitting, is_person
from akashic_aurora.why.filters import (
    Query,
    of_agent,
    of_kind,
    of_lesson,
    of_path,
    of_session,
    of_task,
    with_text,
)
from akashic_aurora.why.reader import Place, Record


@dataclass
class Events(Result):
    """`more` says that others match. `cursor`, given as `after`, gets what is stored next."""

    events: list[EventView]
    more: bool
    cursor: str

    def text(self) -> str:
        rows = table([each.row() for each in self.events]) or "No event matches."
        return rows + (
            "\nThere are more: raise --limit, or page with --before or --after."
            if self.more
            else ""
        )


def events(
    context: Context,
    *,
    kind: Annotated[list[str] | None, "Such as outcome, impression, verdict or denial."] = None,
    session: Annotated[str, "Of this session. The start of its id will do."] = "",
    agent: Annotated[str, "By this agent or its sessions, or sent to it."] = "",
    since: Annotated[str, "From then: 2h, today, yesterday or 2027-03-01T14:30."] = "",
    until: Annotated[str, "Up to a moment, or the end of a day."] = "",
    lesson: Annotated[str, "About this lesson, by id or name."] = "",
    task: Annotated[str, "About this task."] = "",
    path: Annotated[str, "About this file or folder."] = "",
    text: Annotated[str, "Holding this text, in any case."] = "",
    after: Annotated[str, "The next ones that were stored after this event."] = "",
    before: Annotated[str, "Those that were stored before this event."] = "",
    limit: Annotated[int, "The most events to list."] = 20,
) -> Events:
    """List the raw events that pass every filter, the latest first."""
    if after and before:
        raise UsageError("give --after or --before, not both")
    limit, index = arguments.limit(limit), context.store.index
    start = days.bounds(since, "--since")[0] if since.strip() else 0
    end = days.bounds(until, "--until")[1] if until.strip() else FOREVER
    entry = catalog.named(index, clean(lesson)) if lesson else None
    path = path and context.project.relative(path, os.getcwd() if context.for_person else None)
    filters = [
        with_text(text) if text else None,
        of_lesson(entry.lesson.id if entry else lesson) if lesson else None,
        of_task(index, clean(task)) if task else None,
        of_path(path) if path not in ("", context.project.root) else None,
        of_session(index, session) if session else None,
        of_agent(index, agent) if agent else None,
        of_kind(*kind) if kind else None,
    ]
    query = Query([*filter(None, filters)], start, end)
    record = Record(context.store, for_person=is_person(context))
    if after:
        places = record.following(query, record.require(after))
    else:
        places = record.latest(query, record.require(before) if before else None)
    found = [*islice(_distinct(places), limit + 1)]
    shown = fitting(context, (EventView.of(context, record.visible(e)) for e in found[:limit]))
    more = len(found) > len(shown)
    shown = shown[::-1] if after else shown
    newest = shown[0].id if shown else after
    return Events(shown, more, newest if more else record.reached or newest)


def _distinct(places: Iterator[Place]) -> Iterator[Event]:
    seen = set()
    for place in places:
        if place.event.id not in seen:
            seen.add(place.event.id)
            yield place.event
