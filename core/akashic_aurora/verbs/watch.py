"""`aurora watch`: follow the agents' actions, what was injected and why, and their teamwork."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from datetime import date, datetime
from typing import Annotated

from akashic_aurora.store.store import Store
from akashic_aurora.util.errors import BusyError
from akashic_aurora.util.text import clean
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.verbs.base.terminal import require_terminal
from akashic_aurora.why import feed

POLL_SECONDS = 0.3
# The most that `watch` prints of one burst, such as a sync.
BURST = 1_000


@dataclass
class Watched(Result):
    happenings: list[feed.Happening]

    def text(self) -> str:
        return "\n".join(map(_lines, self.happenings)) or "Nothing has happened yet."


def watch(
    context: Context,
    *,
    once: Annotated[bool, "Print the latest, and end."] = False,
    limit: Annotated[int, "How many past entries to start with."] = 20,
) -> Watched | Result:
    """Follow the agents' actions, what was injected and why, and their teamwork.

    It runs until Ctrl-C, and with --json prints one object a line. Only a person may watch.
    """
    require_terminal(context, "watch other agents")
    limit = arguments.limit(limit)
    if once:
        return Watched(feed.latest(context.store, limit)[::-1])
    if not context.as_json:
        print("Watching. Ctrl-C ends it.", flush=True)
    with suppress(KeyboardInterrupt):
        for each in _follow(context, limit):
            print(json.dumps(asdict(each)) if context.as_json else clean(_lines(each)), flush=True)
    return Result()


def _follow(context: Context, limit: int) -> Iterator[feed.Happening]:
    """The store is opened anew for each look, since it may have been created or restored."""
    known, seen = set[str](), None
    while True:
        if (mark := feed.mark(Store(context.project, ()))) != seen:
            with suppress(BusyError):
                with closing(Context(context.project, context.warn)) as look:
                    news = feed.latest(look.store, limit, known)
                known, seen, limit = {each.id for each in news} or known, mark, BURST
                yield from reversed(news)
        time.sleep(POLL_SECONDS)


def _lines(each: feed.Happening) -> str:
    moment = datetime.fromisoformat(each.time).astimezone()
    below = [each.detail] if each.detail else []
    below += [f"{cited.id}: {cited.fix or cited.trigger}" for cited in each.lessons]
    when = moment.strftime("%H:%M:%S" if moment.date() == date.today() else "%b %d")
    head = f"{when:<8}  {each.agent:<15}  {each.label:<9}  "
    return f"\n{' ' * len(head)}".join([head + each.text, *below])
