"""A runner's main loop: take the seat, do each job, wait for more, and stop when asked."""

from __future__ import annotations

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field

from akashic_aurora.coordination.tasks import Task
from akashic_aurora.fleet.models import Budget, Model, ModelError
from akashic_aurora.fleet.runner.conversation import CONVERSATION
from akashic_aurora.fleet.runner.cycle import Cycle
from akashic_aurora.fleet.runner.jobs import Conclusion, Desk, Job
from akashic_aurora.fleet.runner.journal import JOURNAL
from akashic_aurora.fleet.runner.role import Role
from akashic_aurora.fleet.runner.session import Session, Verbs, seated
from akashic_aurora.fleet.screens import Screens
from akashic_aurora.loop.projections import PROJECTIONS
from akashic_aurora.store.project import Project
from akashic_aurora.store.store import Store
from akashic_aurora.team.syncer_start import keep_syncing
from akashic_aurora.util.errors import AuroraError, BusyError
from akashic_aurora.util.process import signals

POLL_SECONDS = 0.2
# Deadlines and leases run out with no event to say so.
LOOK_SECONDS = 5
FIRST_PAUSE, LONGEST_PAUSE = 1, 300


@dataclass
class Tally:
    agent: str
    answered: int = 0
    tasks: list[str] = field(default_factory=list)
    tokens: int = 0


def serve(
    project: Project,
    agent: str,
    role: Role,
    verbs: Verbs,
    say: Callable[[str], None],
    *,
    once: bool,
    gate_model: str = "",
) -> Tally:
    """Returns when it is asked to stop, or with `once` when nothing is waiting."""
    tally = Tally(agent)
    with _until_asked_to_stop():
        provider = role.provider or "openai"
        model = Model(provider, role.model, role.base_url, Budget(0))
        judge = Model(provider, gate_model, role.base_url, Budget(0)) if gate_model else None
        with (
            closing(Store(project, (*PROJECTIONS, JOURNAL, CONVERSATION))) as store,
            seated(store, agent, verbs) as session,
        ):
            say(f"{agent} is seated, on {role.model}.")
            _Runner(session, role, model, Screens(store, judge), say, tally, once).run()
    return tally


class _Runner:
    def __init__(
        self,
        session: Session,
        role: Role,
        model: Model,
        screens: Screens,
        say: Callable[[str], None],
        tally: Tally,
        once: bool,
    ) -> None:
        self._session = session
        self._store = session.store
        self._desk = Desk(session, role.takes_tasks)
        self._role = role
        self._model = model
        self._screens = screens
        self._say = say
        self._tally = tally
        self._once = once
        self._pause = FIRST_PAUSE

    def run(self) -> None:
        while True:
            try:
                if job := self._desk.next_message() or self._desk.next_task():
                    self._do(job)
                elif self._once:
                    return
                else:
                    self._wait(LOOK_SECONDS, until_news=True)
                self._pause = FIRST_PAUSE
            except (BusyError, ModelError) as error:
                self._back_off(error)

    def _back_off(self, error: AuroraError) -> None:
        if self._once or (isinstance(error, ModelError) and not error.passes):
            raise error
        self._say(f"Waiting {self._pause} s: {error}")
        self._wait(self._pause)
        self._pause = min(2 * self._pause, LONGEST_PAUSE)

    def _do(self, job: Job) -> None:
        if not job.refusal:
            self._check_budget(job)
        if isinstance(job.about, Task):
            if not self._desk.claim(job.about):
                return
            if job.subject not in self._tally.tasks:
                self._tally.tasks.append(job.subject)
        conclusion = Conclusion.failure(job.refusal) if job.refusal else self._cycle(job)
        self._desk.deliver(job, conclusion)
        self._tally.answered += not isinstance(job.about, Task)
        self._say(f"{job.subject}: {conclusion.text if conclusion.failed else 'done'}")
        self._session.rest()

    def _check_budget(self, job: Job) -> None:
        """A cycle begins only if the hour has room for all that it may spend."""
        limits, journal = self._role.budget, self._desk.journal
        needed = limits.tokens_per_cycle - journal.spent(job.subject)[1]
        if journal.spent_this_hour() + needed > limits.tokens_per_hour:
            raise BusyError(
                f"the budget of {limits.tokens_per_hour:,} tokens an hour has no room for"
                f" {job.subject}: wait, or raise tokens_per_hour in the role"
            )

    def _cycle(self, job: Job) -> Conclusion:
        journal = self._desk.journal
        cycle = Cycle(
            self._session, self._desk, self._role, self._model, self._screens, job, self._back_off
        )
        before = self._model.budget.spent
        self._store.commit(journal.mark(job.subject, "begun", job.hops))
        try:
            return cycle.run()
        except (KeyboardInterrupt, BusyError, ModelError) as error:
            is_fault = isinstance(error, ModelError) and not error.throttled
            self._store.commit(journal.mark(job.subject, "failed" if is_fault else "stopped"))
            self._session.rest()
            raise
        finally:
            self._tally.tokens += self._model.budget.spent - before

    def _wait(self, seconds: float, *, until_news: bool = False) -> None:
        index, deadline = self._store.index, time.monotonic() + seconds
        seen = index.latest
        while time.monotonic() < deadline and not (until_news and index.latest != seen):
            time.sleep(POLL_SECONDS)
            if not self._store.is_in_place():
                raise AuroraError("the store was removed or replaced: start the runner again")
            keep_syncing(self._store)
            with suppress(BusyError):
                index.catch_up()
                self._session.stay()


@contextmanager
def _until_asked_to_stop() -> Iterator[None]:
    """A stop may come at any point, as a kill may, but it also lets the session sign off."""

    def stop() -> None:
        for number in signals.ENDINGS:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    with signals.handling(stop), suppress(KeyboardInterrupt):
        yield
