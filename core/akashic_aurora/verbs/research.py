"""Verbs that queue research and work through it."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from typing import Annotated, Literal

from akashic_aurora.coordination import callers, tasks
from akashic_aurora.fleet.models import Budget, Model, Provider, usual_provider
from akashic_aurora.fleet.research.addresses import Reach, Target
from akashic_aurora.fleet.research.desk import Desk
from akashic_aurora.fleet.research.drafting import SMALLEST_CONTEXT, Drafter
from akashic_aurora.fleet.research.failures import FetchError
from akashic_aurora.fleet.research.gathering import Gatherer
from akashic_aurora.fleet.research.journal import Log, Outcome
from akashic_aurora.fleet.research.pages import load_extractor
from akashic_aurora.fleet.research.searching import Searxng
from akashic_aurora.fleet.research.shifts import Limits, Shift
from akashic_aurora.fleet.research.tasks import DIVIDER, Status, Task, has_conflict_markers
from akashic_aurora.fleet.research.writers import CommandWriter, ModelWriter, Writer
from akashic_aurora.fleet.screens import Screens
from akashic_aurora.store.masking import mask
from akashic_aurora.util import clock
from akashic_aurora.util.errors import UsageError
from akashic_aurora.util.text import clean, count, gist, one_line, table
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Agent, Context, Result

MODEL_CONTEXT, COMMAND_CONTEXT = 4_096, 65_536

BaseUrl = Annotated[str, "The model's server. Its key, if it has one, is $AURORA_API_KEY."]
Api = Annotated[
    Literal["auto", "openai", "anthropic"],
    "Which API to speak. Default: Anthropic's for a claude model with no --base-url.",
]
Tokens = Annotated[int, "The most tokens to spend in all."]


@dataclass
class TaskView(Result):
    id: str
    status: Status
    question: str
    file: str
    seeds: list[str]
    reasons: list[str]

    @classmethod
    def of(cls, desk: Desk, task: Task) -> TaskView:
        seeds, reasons = ([*map(mask, texts)] for texts in (task.seeds, task.listed("reasons")))
        return cls(task.id, desk.status(task), task.question, desk.name(task.path), seeds, reasons)

    def text(self) -> str:
        return f"Queued {self.file}."


def add(
    context: Context,
    question: Annotated[str, "What to find out."],
    *,
    seed: Annotated[list[str] | None, "A page to read. Without one, a shift needs SearXNG."] = None,
    query: Annotated[list[str] | None, "What to search for. Default: the question."] = None,
    notes: Annotated[str, "What a good answer covers."] = "",
    task: Annotated[str, "A task whose history should say how it came out."] = "",
    agent: Agent = "",
) -> TaskView:
    """Queue a question for the next research shift, as a Markdown file in research/queue/.

    An agent that asks gets mail when the article is accepted or escalated, or the task fails.
    """
    question = one_line(arguments.text(question, "the question", 500, required=True))
    notes = arguments.text(notes, "--notes", 8_000)
    queries = [arguments.text(each, "--query", 200, required=True) for each in query or ()]
    if DIVIDER in question + notes:
        raise UsageError("the text holds the line that starts an article: leave that out")
    if has_conflict_markers(notes):
        raise UsageError("--notes holds a line like a conflict marker: indent it")
    desk, asker = Desk(context.project), context.agent(agent)
    fields = {
        "seeds": [*map(_seed, seed or ())],
        "queries": queries,
        "asked_by": "" if asker == callers.person() else asker,
        "task": task and tasks.find(context.store.index, task).id,
    }
    try:
        return TaskView.of(desk, desk.add(question, notes, **fields))
    except ValueError:
        raise UsageError("the question has no words: say what to find out") from None


def _seed(given: str) -> str:
    url = arguments.text(given, "--seed", 2_000)
    try:
        Target.of(given.strip())
    except FetchError as error:
        raise UsageError(f"--seed {gist(url, 80)}: {error}: give a page's address") from None
    if url != given.strip():
        raise UsageError(f"--seed {gist(url, 80)} holds a secret, and would be stored: remove it")
    return url


@dataclass
class Listing(Result):
    tasks: list[TaskView]
    problems: list[str]

    def text(self) -> str:
        rows = [
            [task.status, task.id, gist("; ".join(task.reasons) or task.question, 100)]
            for task in self.tasks
        ]
        return table(rows) if rows else 'No research tasks. Queue one: aurora research add "..."'


def list_tasks(
    context: Context, *, status: Annotated[Status | None, "Only those in this state."] = None
) -> Listing:
    """List research tasks: queued, running, drafted, failed, accepted or escalated."""
    desk = Desk(context.project)
    views = [TaskView.of(desk, task) for task in desk.tasks()]
    return Listing([v for v in views if status in (None, v.status)], problems(context, desk))


@dataclass
class Worked(Result):
    shift: Log
    queued: int
    problems: list[str]

    def text(self) -> str:
        return f"{summary(self.shift)}\n{self.queued} still queued."

    def failure(self) -> str:
        return self.shift.ended if self.shift.broken else ""


def shift(
    context: Context,
    *,
    base_url: BaseUrl = "",
    model: Annotated[str, "The model's name on that server."] = "",
    provider: Api = "auto",
    command: Annotated[str, "A headless harness instead: it reads a prompt, and prints."] = "",
    searxng: Annotated[str, "A SearXNG server, to find pages beyond the seeds."] = "",
    allow_host: Annotated[list[str] | None, "A private HOST or HOST:PORT to fetch from."] = None,
    time: Annotated[str, "The longest that the shift may take."] = "8h",
    tokens: Tokens = 1_000_000,
    task_timeout: Annotated[str, "The longest that one task may take."] = "20m",
    pages: Annotated[int, "The most pages to read for one task."] = 5,
    context_: Annotated[
        int, "The model's context in tokens. Default: 4096; 65536 for a harness."
    ] = 0,
    gate_model: Annotated[str, "A model on the same server, to help screen the pages."] = "",
    retry_failed: Annotated[bool, "Also take the tasks that failed before."] = False,
) -> Worked:
    """Work through the research queue unattended, leaving provisional drafts.

    Code fetches the pages and checks every citation. Failed tasks do not change the exit status. It
    is 1 if the shift had to give up, as when the model is down, and then the rest stay queued.
    """
    if bool(command) == bool(model):
        raise UsageError("give --base-url and --model, or else --command")
    if model and not base_url and provider == "auto":
        raise UsageError("--model needs --base-url, or --provider to use a paid service")
    if context_ and context_ < SMALLEST_CONTEXT:
        raise UsageError(f"--context must be {SMALLEST_CONTEXT} or more")
    limits = Limits(seconds(time, "--time"), seconds(task_timeout, "--task-timeout"), retry_failed)
    desk, budget = Desk(context.project), Budget(arguments.limit(tokens, "--tokens"))
    search = Searxng(searxng) if searxng else None
    most = arguments.limit(pages, "--pages")
    judge = connect(provider, gate_model, base_url, budget) if gate_model else None
    screens = Screens(context.store, judge)
    gatherer = Gatherer(desk.library, Reach(allow_host or ()), search, most, screens)
    load_extractor()
    writer: Writer = (
        CommandWriter(command, budget)
        if command
        else ModelWriter(connect(provider, model, base_url, budget))
    )
    drafter = Drafter(writer, context_ or (COMMAND_CONTEXT if command else MODEL_CONTEXT))
    log = Shift(context.store, desk, gatherer, drafter, limits).run(_show_progress)
    queued = sum(task.status == "queued" for task in desk.tasks())
    return Worked(log, queued, problems(context, desk))


def connect(
    provider: Literal["auto"] | Provider, name: str, base_url: str, budget: Budget
) -> Model:
    api = usual_provider(name, base_url) if provider == "auto" else provider
    return Model(api, arguments.text(name, "--model", 200, required=True), base_url, budget)


def seconds(given: str, name: str) -> float:
    return arguments.duration(given, name) / clock.SECOND


def problems(context: Context, desk: Desk) -> list[str]:
    found = [mask(problem) for problem in desk.problems.values()]
    for problem in found:
        context.warn(f"skipped {problem}")
    return found


def summary(log: Log) -> str:
    drafted, failed = (
        sum(t.status == status for t in log.tasks) for status in ("drafted", "failed")
    )
    took = f"{clock.span(int(log.seconds * clock.SECOND))} and {count(log.tokens, 'token')}"
    head = (
        f"Shift of {log.started} with {log.writer}: {drafted} drafted, {failed} failed, in {took}."
    )
    lines = [line for outcome in log.tasks for line in _lines(outcome)]
    return "\n".join([head, *lines, f"  End: {log.ended}."])


def _lines(outcome: Outcome) -> list[str]:
    line = f"  {outcome.status:<8} {outcome.id}"
    if outcome.status == "drafted":
        line += f": {outcome.cited} cited and {outcome.uncited} uncited"
        line += f" from {count(outcome.pages, 'page')}" + ", after a repair" * outcome.repaired
    details = [*outcome.reasons, *(f"not read: {each}" for each in outcome.missed)]
    return [line, *(f"{'':11}{detail}" for detail in details)]


def _show_progress(outcome: Outcome) -> None:
    if sys.stderr.isatty():
        print(clean(_lines(outcome)[0]), file=sys.stderr)
