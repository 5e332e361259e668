"""Getting the pages for one task."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field

from akashic_aurora.fleet.research.addresses import Reach
from akashic_aurora.fleet.research.failures import FetchError, PostponedError, TaskError
from akashic_aurora.fleet.research.searching import Searxng
from akashic_aurora.fleet.research.tasks import Task
from akashic_aurora.fleet.research.web_pages import Library, WebPage, masked
from akashic_aurora.fleet.screens import Screens
from akashic_aurora.gates.judgement import REJECT
from akashic_aurora.util.process.deadlines import Deadline
from akashic_aurora.util.text import gist

MAX_QUERIES = 3
TRIES_PER_PAGE = 3


@dataclass
class Gathered:
    """`missed` says what could not be had."""

    pages: list[WebPage] = field(default_factory=list)
    missed: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Gatherer:
    library: Library
    reach: Reach
    searxng: Searxng | None
    most: int
    screens: Screens

    def gather(self, task: Task, deadline: Deadline) -> Gathered:
        """Seeds first, and then search results, until there are enough."""
        if not (task.seeds or self.searxng):
            raise PostponedError("it has no seed: add one to its file, or pass --searxng")
        got, causes = Gathered(), []
        urls = self._candidates(task, deadline, got)
        for url in itertools.islice(urls, self.most * TRIES_PER_PAGE):
            try:
                page = self._admitted(self.library.fetch(url, self.reach, deadline), deadline)
                if not any(page.text == other.text for other in got.pages):
                    got.pages.append(page)
            except FetchError as error:
                deadline.check()
                got.missed.append(masked(f"{gist(masked(url), 150)}: {error}"))
                causes.append(error.cause)
            if len(got.pages) == self.most:
                break
        if not got.pages:
            cause = causes[0] if len(set(causes)) == 1 else "sources"
            raise TaskError(cause, *got.missed or ["the search found nothing"])
        return got

    def _admitted(self, page: WebPage, deadline: Deadline) -> WebPage:
        text, source = f"{page.title}\n{page.text}", f"page {page.url}"
        judged = self.screens.input(text, source, deadline.check())
        if judged.verdict == REJECT:
            raise FetchError(f"the gate withheld it as {judged.id}: {judged.reason}")
        return page

    def _candidates(self, task: Task, deadline: Deadline, got: Gathered) -> Iterator[str]:
        yield from task.seeds
        results = []
        for query in task.queries[:MAX_QUERIES]:
            try:
                results.append(self.searxng.search(masked(query), deadline) if self.searxng else [])
            except PostponedError as error:
                if not (got.pages or any(results)):
                    raise
                got.missed.append(str(error))
                break
        in_turn = dict.fromkeys(itertools.chain(*itertools.zip_longest(*results)))
        yield from (url for url in in_turn if url and url not in task.seeds)
