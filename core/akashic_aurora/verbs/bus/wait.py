"""`aurora bus wait`: block until mail comes, and then read it."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.coordination import mailbox, presence, seats
from akashic_aurora.coordination.identity import IDLE, WORKING, Caller, Glance
from akashic_aurora.store.store import Store
from akashic_aurora.team.syncer_start import keep_syncing
from akashic_aurora.util import clock
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Agent, Context
from akashic_aurora.verbs.bus.inbox import inbox
from akashic_aurora.verbs.bus.views import Inbox, Limit

POLL_SECONDS = 0.04
# An MCP client gives up on a call that takes much longer.
LONGEST_CALL = 50 * clock.SECOND


@dataclass
class Awaited(Inbox):
    def failure(self) -> str:
        return "" if self.messages else "no mail came in time: wait again, or raise --timeout"


def wait(
    context: Context,
    *,
    timeout: Annotated[str, "Give up after this long. Default: 30d, or 50s over MCP."] = "",
    limit: Limit = 20,
    agent: Agent = "",
) -> Awaited:
    """Block until mail comes, and then read it."""
    longest = arguments.duration(timeout, "--timeout") if timeout else arguments.LONGEST
    deadline = clock.now() + (longest if context.for_person else min(longest, LONGEST_CALL))
    caller, store = context.acting(agent), context.store
    if caller.subagent:
        raise AuroraError("only the main agent consumes mail: use `aurora bus inbox` to look at it")
    seats.take(store, caller)
    with _waiting(store, caller):
        while (
            not (found := inbox(context, limit=limit, agent=agent)).messages
            and clock.now() < deadline
        ):
            context.until_printed.close()
            _sleep_until_mail(context, caller, deadline)
    return Awaited(found.messages, found.agent, found.remaining, found.consumed, page=found.text())


@contextmanager
def _waiting(store: Store, caller: Caller) -> Iterator[None]:
    """An agent that waits is idle, and so can be offered work."""
    session = presence.of(store.index, caller.session)
    if session and caller.state:
        states = [presence.restated(store, session, state) for state in (IDLE, WORKING)]
    elif not caller.session:
        states = [presence.statement(store, caller, IDLE, pid) for pid in (os.getpid(), 0)]
    else:
        states = []
    store.observe(*states[:1])
    try:
        yield
    finally:
        store.observe(*(store.event(each.kind, each.data) for each in states[1:]))


def _sleep_until_mail(context: Context, caller: Caller, deadline: int) -> None:
    """It ends at any new delivery or missed deadline, which `inbox` then looks into."""
    index = context.store.index
    latest = mailbox.newest(index)
    while clock.now() < deadline and not mailbox.peek(index, caller.agent).unread():
        time.sleep(POLL_SECONDS)
        context.checkpoint()
        keep_syncing(context.store)
        index.catch_up()
        if mailbox.newest(index) != latest or Glance(index, caller.agent, clock.now()).overdue:
            return
