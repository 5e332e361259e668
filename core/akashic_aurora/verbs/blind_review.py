"""`aurora blind-review`: two agents answer one question before either sees the other."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.coordination import bus, identity, messages, presence
from akashic_aurora.coordination.identity import BIFROST, EVERYONE
from akashic_aurora.loop.render import quote
from akashic_aurora.store.store import Store
from akashic_aurora.util import clock
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.util.ids import short_id
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Agent, Context, Result

TERMS = (
    "Blind review: work alone, and put your whole answer in one reply to this message. It stays"
    " sealed until the other answer is in.\n\n"
)


@dataclass
class Side:
    """`message` put the question to the agent. `answer` is null while it is sealed."""

    agent: str
    message: str
    answered: str | None
    answer: str | None


@dataclass
class Review(Result):
    id: str
    question: str
    asker: str
    complete: bool
    answers: list[Side]

    def text(self) -> str:
        lines = [f"{self.id}, asked by {quote(self.asker)}: {quote(self.question)}"]
        for side in self.answers:
            state = "(sealed)" if side.answered else f"(has yet to reply to {side.message})"
            lines.append(f"- {quote(side.agent)}: {quote(side.answer or state)}")
        return "\n".join(lines)


def ask(
    context: Context,
    question: Annotated[str, "What both are to answer."],
    *,
    of: Annotated[list[str], "An agent to ask. Name two."],
    agent: Agent = "",
) -> Review:
    """Put one question to two agents, whose answers stay sealed until both are in.

    Each answers by replying to the message that it gets, once.
    """
    question = arguments.text(question, "the question", bus.MAX_TEXT - len(TERMS), required=True)
    names = [*map(identity.tidy, of)]
    if len(names) != 2 or len({*names} - {"", "*", EVERYONE, BIFROST}) != 2:
        raise UsageError("name two different agents: --of reviewer --of planner")
    asker, store, review = context.acting(agent).agent, context.store, short_id(bus.BLIND)
    with store.deciding():
        letters = (
            bus.letter(store, asker, name, TERMS + question, kind="request", id=f"{review}.{side}")
            for side, name in enumerate(names, 1)
        )
        store.commit(*letters)
    for name in names:
        if not presence.named(store.index, name):
            context.warn(f"{name} is not here now, so this waits: see `aurora who`")
    store.index.catch_up()
    return _review(store, review)


def show(context: Context, id: Annotated[str, "The review. Default: the latest."] = "") -> Review:
    """Show who has answered a blind review, and both answers once both are in."""
    if not id.strip():
        if not (found := messages.latest_blind_question(context.store.index)):
            raise AuroraError("there is no blind review: start one with `aurora blind-review ask`")
        id = found.id
    return _review(context.store, id.strip().partition(".")[0])


def _review(store: Store, review: str) -> Review:
    asked = messages.blind_questions(store.index, review)
    if not asked:
        raise AuroraError(f"there is no blind review {review!r}: give no id to see the latest")
    replies = [bus.sealed_answer(store.index, each) for each in asked]
    ids = {each.id for each in replies if each}
    opened = _opened(store, ids) if len(ids) == 2 else {}
    sides = [
        Side(question.recipient, question.id, clock.iso(reply.time), opened.get(reply.id))
        if reply
        else Side(question.recipient, question.id, None, None)
        for question, reply in zip(asked, replies, strict=True)
    ]
    return Review(review, asked[0].text.removeprefix(TERMS), asked[0].sender, bool(opened), sides)


def _opened(store: Store, ids: set[str]) -> dict[str, str]:
    sealed = (event for event in store.events("message") if event.id in ids)
    return {event.id: str(event.data.get("body", "")) for event in sealed}
