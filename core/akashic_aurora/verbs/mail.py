"""Verbs that read from Bifrost, the message bus."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Self

from akashic_aurora.coordination import bus, mailbox, presence, seats
from akashic_aurora.coordination.bus import Message
from akashic_aurora.coordination.identity import EVERYONE, IDLE, WORKING, Caller, Glance
from akashic_aurora.coordination.seats import SeatTakenError
from akashic_aurora.gates.screening import screen_mail
from akashic_aurora.loop import mail
from akashic_aurora.store.index import Index
from akashic_aurora.store.store import Store
from akashic_aurora.team.demand import keep_syncing
from akashic_aurora.util import clock
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.text import count
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Agent, Context, Worded
from akashic_aurora.verbs.base.readers import is_person

Limit = Annotated[int, "The most messages to give."]
POLL_SECONDS = 0.04
# An MCP client gives up on a call that takes much longer.
LONGEST_CALL = 50 * clock.SECOND
# A reply over MCP must fit the model's context, however long the messages are.
CALL_CHARS = 30_000


@dataclass
class MessageView:
    id: str
    thread: str
    kind: str
    sender: str
    to: str
    text: str
    task: str
    sent: str
    attempts: int
    state: str
    due: str | None
    acknowledged_by: list[str]

    @classmethod
    def of(cls, index: Index, message: Message) -> Self:
        given = {
            name: value for name, value in vars(message).items() if name in cls.__annotations__
        }
        given["due"] = message.due and clock.iso(message.due)
        acked = bus.acknowledgers(index, message.id)
        return cls(
            **given, to=message.recipient, sent=clock.iso(message.time), acknowledged_by=acked
        )


@dataclass
class Mail(Worded):
    messages: list[MessageView]


@dataclass
class Inbox(Mail):
    agent: str
    remaining: int
    consumed: bool


def inbox(
    context: Context,
    *,
    limit: Limit = 20,
    peek: Annotated[bool, "Leave them unread."] = False,
    all: Annotated[bool, "List the latest, read or not."] = False,
    agent: Agent = "",
) -> Inbox:
    """Read your unread messages in full.

    They count as read once they have been printed, so a reader that is killed gets them again.
    Only the main actor of the session that holds the agent's seat consumes them.
    """
    caller, index, limit = context.acting(agent), context.store.index, arguments.limit(limit)
    if all:
        latest = "WHERE recipient IN (?, ?) ORDER BY time DESC LIMIT ?"
        return _inbox(
            context, caller, bus.select(index, latest, caller.agent, EVERYONE, limit)[::-1]
        )
    box = None
    if not (peek or caller.subagent) and context.store.exists():
        try:
            box = context.until_printed.enter_context(mailbox.opened(context.store, caller))
        except SeatTakenError:
            if caller.session:
                raise
            context.warn(f"a live session consumes {caller.agent}'s mail, so this leaves it unread")
    source = box or mailbox.peek(index, caller.agent)
    messages, remaining = source.consume(limit)
    while not context.for_person and len(messages) > 1 and _size(messages) > CALL_CHARS:
        messages, remaining = source.consume(len(messages) // 2)
    return _inbox(context, caller, messages, remaining, consumed=box is not None)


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


def thread(context: Context, id: Annotated[str, "Any message in the thread."]) -> Mail:
    """Show a whole conversation."""
    index = context.store.index
    return _listing(
        context, bus.select(index, "WHERE thread = ? ORDER BY time", bus.find(index, id).thread)
    )


def dead(context: Context, *, limit: Limit = 20) -> Mail:
    """List the dead letters: messages whose last deadline passed with no answer."""
    bus.chase(context.store)
    index, latest = context.store.index, "WHERE state = 'dead' ORDER BY time DESC LIMIT ?"
    return _listing(context, bus.select(index, latest, arguments.limit(limit)))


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


def _inbox(
    context: Context,
    caller: Caller,
    messages: list[Message],
    remaining: int = 0,
    consumed: bool = False,
) -> Inbox:
    index, lines = context.store.index, [*map(mail.describe, screen_mail(context.store, messages))]
    lines += [f"{count(remaining, 'more message')}: run this again."] * bool(remaining)
    page = mail.framed(caller.agent, lines) if messages else f"No new mail for {caller.agent}."
    return Inbox(
        [MessageView.of(index, e) for e in messages], caller.agent, remaining, consumed, page=page
    )


def _listing(context: Context, messages: list[Message]) -> Mail:
    index = context.store.index
    if not is_person(context):  # a person may read what the gate withholds
        screen_mail(context.store, messages)
    page = "\n".join(mail.describe(message, addressed=True) for message in messages)
    return Mail(
        [MessageView.of(index, message) for message in messages], page=page or "There are none."
    )


def _size(messages: list[Message]) -> int:
    return sum(len(mail.describe(message)) for message in messages)
