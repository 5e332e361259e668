"""What a runner does next, and where the result goes."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

from akashic_aurora.coordination import bus, history, mailbox, messages, seats, tasks
from akashic_aurora.coordination.bus import Message
from akashic_aurora.coordination.identity import BIFROST, EVERYONE
from akashic_aurora.coordination.mailbox import Mailbox
from akashic_aurora.coordination.tasks import Task
from akashic_aurora.fleet.runner.conversation import Conversation, ThreadEntry
from akashic_aurora.fleet.runner.journal import Journal
from akashic_aurora.fleet.runner.session import Session
from akashic_aurora.gates.screening import screen_mail
from akashic_aurora.space.thread import MAX_NOTED
from akashic_aurora.store.masking import mask
from akashic_aurora.util.errors import AuroraError, BusyError
from akashic_aurora.util.ids import short_id
from akashic_aurora.util.text import clean, shorten

# What the id of a runner's reply starts with. No runner answers one.
ANSWER = "ans"
# A message that has come through this many runners is answered with no way to send another.
MAX_HOPS = 3
# For a correspondent that is no runner, and yet replies to every reply.
MAX_IN_THREAD = 20
MAX_ROUNDS = 5
MAX_DEATHS = 5
BATCH = 200
MAX_NOTE = 8_000


@dataclass(frozen=True)
class Job:
    """`refusal` is why it gets no model call."""

    about: Message | Task
    hops: int = 0
    refusal: str = ""

    @property
    def subject(self) -> str:
        return self.about.id

    @property
    def is_blind(self) -> bool:
        return isinstance(self.about, Message) and bool(self.about.review)

    @property
    def may_write(self) -> bool:
        return not self.is_blind and self.hops < MAX_HOPS


@dataclass(frozen=True)
class Conclusion:
    """The model's answer, or with `failed` the runner's own account of why there is none."""

    text: str
    failed: bool = False

    @classmethod
    def failure(cls, reason: str) -> Conclusion:
        return cls(f"[No answer from the model: {reason}.]", failed=True)


class Desk:
    def __init__(self, session: Session, takes_tasks: bool) -> None:
        self.journal = Journal(session.store, session.agent)
        self.conversation = Conversation(session.store, session.agent)
        self._session = session
        self._store = session.store
        self._caller = session.caller
        self._agent = session.agent
        self._takes_tasks = takes_tasks

    def next_message(self) -> Job | None:
        """The oldest that wants an answer. The others before it are noted, with no model call."""
        bus.chase(self._store)
        while True:
            self._store.index.catch_up()
            box = self._mailbox()
            if not (batch := box.consume(BATCH)[0]):
                return None
            if self._wants_answer(first := batch[0]):
                is_long = self._answers_in(first.thread) == MAX_IN_THREAD
                refusal = "this thread is too long, so start another" if is_long else ""
                return Job(first, self.journal.hops(first), refusal or self._deadly(first.id))
            ends = (at for at, each in enumerate(batch) if self._wants_answer(each))
            passed = screen_mail(self._store, box.consume(next(ends, len(batch)))[0][-MAX_NOTED:])
            self.conversation.save(*(ThreadEntry("noted", e.id, e.sender, e.text) for e in passed))
            mailbox.advance(self._store, box)

    def next_task(self) -> Job | None:
        """Its own, or else the most urgent that is ready. It is not claimed yet."""
        index = self._store.index
        for task in tasks.claimed_by(index, self._agent):
            if not tasks.obstacle(index, task):
                return Job(task, refusal=self._overworked(task.id) or self._deadly(task.id))
        if not self._takes_tasks:
            return None
        unfit = history.released_or_reviewed(index, self._agent)
        ready = tasks.ready(index, len(unfit) + 1)[0]
        return next((Job(task) for task in ready if task.id not in unfit), None)

    def claim(self, task: Task) -> bool:
        """False if another agent was quicker."""
        is_held = task.owner == self._agent and not task.has_lapsed
        return is_held or self._change(task, "task_claim")

    def deliver(self, job: Job, conclusion: Conclusion) -> None:
        """The one way out for whatever a cycle concludes: a reply, or a note on its task."""
        text = mask(clean(conclusion.text)).strip()
        if isinstance(job.about, Task):
            self._report(job.about, text, conclusion.failed)
        else:
            self._reply(job, text, conclusion.failed)

    def _reply(self, job: Job, text: str, failed: bool) -> None:
        """A reply acknowledges its message, so no kill can come between the two."""
        store, box = self._store, self._mailbox()
        first = box.consume(1)[0]
        seed = hashlib.sha256(f"{self._agent}\n{job.subject}".encode(errors="replace")).digest()
        id = short_id(ANSWER, seed)
        with store.deciding():
            seats.checked(store.index, self._caller)
            events, entries = [], []
            # It is looked up again, as it may have been forgotten or answered in the meantime.
            if message := messages.unacknowledged(store.index, job.subject, self._agent):
                text = text if job.is_blind else shorten(text, bus.MAX_TEXT)
                letter = bus.letter(
                    store, self._agent, message.sender, text, kind="reply", answers=message, id=id
                )
                events.append(letter)
                # What a model refused or choked on would do the same to every later cycle.
                if not (failed or job.is_blind):
                    entries.append(ThreadEntry("heard", message.id, message.sender, message.text))
                    entries.append(ThreadEntry("said", message.id, self._agent, text))
            events.append(self.journal.mark(job.subject, "ended"))
            self.conversation.save(*entries, along_with=events)
        if [each.id for each in first] == [job.subject]:
            mailbox.advance(store, box)

    def _report(self, task: Task, text: str, failed: bool) -> None:
        """A task that it cannot finish is released, and it does not pick that one again."""
        said = [] if failed else [ThreadEntry("said", task.id, self._agent, text)]
        self.conversation.save(*said, along_with=[self.journal.mark(task.id, "ended")])
        note = shorten(text, MAX_NOTE)
        if now := tasks.get(self._store.index, task.id):
            if failed and (now.status, now.owner) == ("claimed", self._agent):
                self._change(now, "task_release", note=note)
            else:
                self._change(now, "task_note", text=note)

    def _change(self, task: Task, verb: str, **arguments: str) -> bool:
        """Through a verb, which can reach a team's server. False if the task has moved on."""
        try:
            self._session.call(task.id, verb, {"id": task.id} | arguments)
        except AuroraError as error:
            self._store.index.catch_up()
            now = tasks.get(self._store.index, task.id)
            if now and (now.status, now.owner) == (task.status, task.owner):
                raise BusyError(str(error)) from None
            return False
        self._store.index.catch_up()
        return True

    def _wants_answer(self, message: Message) -> bool:
        if message.review:
            return True
        return not (
            message.recipient == EVERYONE
            or message.sender in (BIFROST, self._agent)
            or message.kind in ("decision", bus.SEALED)
            or message.id.startswith(f"{ANSWER}-")
            or self._answers_in(message.thread) > MAX_IN_THREAD
        )

    def _answers_in(self, thread: str) -> int:
        return len(messages.replies(self._store.index, thread, self._agent))

    def _overworked(self, task_id: str) -> str:
        released = history.last_released(self._store.index, task_id, self._agent)
        is_over = self.journal.count(task_id, "ended", released) >= MAX_ROUNDS
        return f"it did not finish in {MAX_ROUNDS} rounds" if is_over else ""

    def _deadly(self, subject: str) -> str:
        is_deadly = self.journal.deaths(subject) >= MAX_DEATHS
        return f"the runner died {MAX_DEATHS} times while it worked on this" if is_deadly else ""

    def _mailbox(self) -> Mailbox:
        return Mailbox(self._store.index, seats.take(self._store, self._caller))
