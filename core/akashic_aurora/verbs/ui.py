"""Verbs by which the person watches the agents: in a browser, in a report, or in a terminal."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any

from akashic_aurora.gates.screening import screen_lessons
from akashic_aurora.memory.lessons import catalog
from akashic_aurora.memory.recall.matches import Match
from akashic_aurora.store.masking import mask_fields
from akashic_aurora.util import clock, files
from akashic_aurora.util.errors import AuroraError, BusyError, UsageError
from akashic_aurora.util.text import clean, count
from akashic_aurora.verbs import curate, effect, panels, status
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.verbs.base.readers import is_person
from akashic_aurora.verbs.base.views import LessonView
from akashic_aurora.why import feed

POLL_SECONDS = 0.3
# The most that `watch` prints of one burst, such as a sync.
BURST = 1_000
# Lessons in one query of an export. Hooks can commit between two.
BATCH = 1_000


@dataclass
class Exported(Result):
    file: str
    lessons: int

    def text(self) -> str:
        return f"Wrote {self.file}, with {count(self.lessons, 'lesson')}. Any browser opens it."


def ui(
    context: Context,
    *,
    port: Annotated[int, "The port, on 127.0.0.1. Default: any free one."] = 0,
    no_browser: Annotated[bool, "Only print the link."] = False,
    export: Annotated[Path | None, "Write one self-contained report, and serve nothing."] = None,
) -> Exported | Result:
    """Open mission control: lessons, their effect, and the agents at work, in a local web page.

    It runs until Ctrl-C. Whoever has its link acts as you, so only a person may start it.
    """
    if export:
        if port:
            raise UsageError("--export serves nothing: leave --port out")
        return _export(context, export)
    if not 0 <= port < 1 << 16:
        raise UsageError("--port must be from 1 to 65535")
    _require_terminal(context, "open the page")
    context.web().serve(context.project, port, browse=not no_browser, as_json=context.as_json)
    return Result()


def _require_terminal(context: Context, act: str) -> None:
    """Stricter than `require_person`: one approved call would here be a standing permission."""
    if not is_person(context):
        raise AuroraError(f"only a person may {act}, from a terminal: ask with `aurora page`")


def _export(context: Context, file: Path) -> Exported:
    if file.is_dir() or not file.parent.is_dir():
        raise AuroraError(f"cannot write {file}: name a file in a folder that exists")
    if _would_destroy(file):
        raise AuroraError(f"{file} is there, and is no report: choose another name")
    lessons = [*_every_lesson(context)]
    report = {
        "project": panels.pulse(context).project,
        "time": clock.iso(clock.now()),
        "stats": asdict(status.stats(context)),
        "effect": asdict(effect.effect(context)),
        "repeats": asdict(panels.repeated(context)),
        "triage": asdict(curate.triage(context)),
        "lessons": lessons[::-1],
    }
    page = context.web().report(mask_fields(report)).encode(errors="replace")
    if file.exists() and not file.is_file():  # a pipe or a device must not be renamed over
        file.write_bytes(page)
    else:
        files.replace(str(file.resolve()), page)
    return Exported(str(file), len(lessons))


def _would_destroy(file: Path) -> bool:
    """Whether writing there would replace anything but an earlier report."""
    if not file.is_file():
        return file.is_block_device()
    with file.open("rb") as stream:
        head = stream.read(1000)
    is_report = head.startswith(b"<!doctype html>") and b"<title>Aurora report: " in head
    return bool(head) and not is_report


def _every_lesson(context: Context) -> Iterator[dict[str, Any]]:
    """The active ones, oldest first, without their empty fields."""
    store, screened = context.store, not is_person(context)
    [(last,)] = store.index.rows("SELECT coalesce(max(number), 0) FROM lessons")
    batch = "WHERE number > ? AND number <= ? AND active ORDER BY number"
    for start in range(0, last, BATCH):
        matches = [
            Match(e.lesson) for e in catalog.select(store.index, batch, start, start + BATCH)
        ]
        for match in screen_lessons(store, matches) if screened else matches:
            fields = vars(LessonView.of(match))
            yield {name: value for name, value in fields.items() if value or name == "effect"}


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
    _require_terminal(context, "watch other agents")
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
        if (mark := panels.pulse(context).mark) != seen:
            with suppress(BusyError):
                with closing(Context(context.project, context.warn)) as look:
                    news = feed.latest(look.store, limit, known)
                known, seen, limit = {each.id for each in news} or known, mark, BURST
                yield from reversed(news)
        time.sleep(POLL_SECONDS)


def _lines(each: feed.Happening) -> str:
    moment = datetime.fromisoformat(each.time).astimezone()
    below = [each.detail] * bool(each.detail)
    below += [f"{cited.id}: {cited.fix or cited.trigger}" for cited in each.lessons]
    when = moment.strftime("%H:%M:%S" if moment.date() == date.today() else "%b %d")
    head = f"{when:<8}  {each.agent:<15}  {each.label:<9}  "
    return f"\n{' ' * len(head)}".join([head + each.text, *below])
