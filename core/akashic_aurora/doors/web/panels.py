"""Views for the web page that no command gives. Each is made as a verb is, and changes nothing.

A reader of the index keeps hooks from committing to it, so the queries here are short ones.
"""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Annotated, Literal, get_args

from akashic_aurora.coordination import bus, messages, pages, tasks
from akashic_aurora.fleet.research import articles
from akashic_aurora.fleet.research.desk import Desk
from akashic_aurora.memory.lessons import listings
from akashic_aurora.memory.recall.matches import Match, dated
from akashic_aurora.memory.recall.search import search
from akashic_aurora.store.masking import mask
from akashic_aurora.store.store import Store
from akashic_aurora.util import clock
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.verbs.base.lesson_lists import MAX_LIMIT
from akashic_aurora.verbs.base.views import LessonView
from akashic_aurora.verbs.bus.views import MessageView
from akashic_aurora.verbs.task.views import TaskView
from akashic_aurora.why import feed, repeats, source_episode

PAGE = 25
CARDS = 6
HAPPENINGS = 60
THREADS, RECENT_MESSAGES = 8, 200


@dataclass
class Pulse(Result):
    project: str
    mark: str


def pulse(context: Context) -> Pulse:
    """Tell whether anything has happened, without opening the index."""
    return Pulse(os.path.basename(context.project.root), feed.mark(Store(context.project, ())))


@dataclass
class Repeats(Result):
    days: int
    periods: list[repeats.Period]


def repeated(context: Context) -> Repeats:
    """Count failures over time, and those among them that an earlier session had met."""
    return Repeats(*repeats.over_time(context.store.index))


@dataclass
class Shelf(Result):
    lessons: list[LessonView]
    more: bool


def shelf(
    context: Context,
    *,
    query: Annotated[str, "Words to look for, in place of an order."] = "",
    order: Annotated[Literal["newest", "helped", "surfaced", "retired"], "Which."] = "newest",
    page: Annotated[int, "How many pages to pass over."] = 0,
) -> Shelf:
    """List a page of lessons and notes."""
    store, start = context.store, max(page, 0) * PAGE
    if query.strip():
        matches = search(store, query[:1000], MAX_LIMIT)[:MAX_LIMIT][start : start + PAGE + 1]
    else:
        matches = [Match(e.lesson) for e in listings.page(store.index, order, start, PAGE + 1)]
    shown = dated(store, matches[:PAGE])
    return Shelf([*map(LessonView.of, shown)], len(matches) > PAGE)


@dataclass
class Episode(Result):
    seen: str | None
    calls: list[feed.Happening]


def episode(context: Context, id: Annotated[str, "The lesson."]) -> Episode:
    """Give the calls from which a lesson was last learnt."""
    seen, outcomes = source_episode.episode(context.store, id)
    return Episode(clock.iso(seen) if seen else None, [*feed.tell(context.store.index, outcomes)])


@dataclass
class Feed(Result):
    happenings: list[feed.Happening]
    pages: list[str]


def happenings(context: Context) -> Feed:
    """List what has just happened, the newest first, and the pages that await the person."""
    store = context.store
    return Feed(feed.latest(store, HAPPENINGS), [*pages.waiting(store.index).values()])


@dataclass
class Column:
    status: str
    total: int
    tasks: list[TaskView]


@dataclass
class Board(Result):
    columns: list[Column]


def board(context: Context) -> Board:
    """Give the most urgent tasks in each state, and the latest that were done."""
    index, columns = context.store.index, []
    totals = tasks.totals(index)
    for status in (each for each in get_args(tasks.Status) if each != "dropped"):
        found = tasks.first_in(index, status, CARDS)
        views = [TaskView.of(index, task) for task in found]
        columns.append(Column(status, totals.get(status, 0), views))
    return Board(columns)


@dataclass
class Threads(Result):
    latest: list[MessageView]


def threads(context: Context) -> Threads:
    """Give the last message of each recent conversation."""
    index, last = context.store.index, dict[str, bus.Message]()
    for message in messages.latest(index, RECENT_MESSAGES):
        last.setdefault(message.thread, message)
    return Threads([MessageView.of(index, each) for each in [*last.values()][:THREADS]])


@dataclass
class Draft(Result):
    question: str
    status: str
    file: str
    article: str
    faults: list[str]


def draft(context: Context, id: Annotated[str, "The research task."]) -> Draft:
    """Give a research draft to read, with what is wrong with its citations now."""
    desk = Desk(context.project)
    task = desk.find(id)
    faults = articles.audit(task.article, desk.library).faults
    return Draft(task.question, task.status, desk.name(task.path), mask(task.article), faults)
