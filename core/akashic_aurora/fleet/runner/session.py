"""A runner as a session of the loop: its name, its seat and its presence."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from akashic_aurora.coordination import presence, seats
from akashic_aurora.coordination.identity import ENDED, IDLE, Caller
from akashic_aurora.coordination.mailbox import RUNNER
from akashic_aurora.fleet.dialogue import Tool
from akashic_aurora.loop.engine import respond
from akashic_aurora.loop.signals import Reply, Signal
from akashic_aurora.store.store import Store
from akashic_aurora.util import clock
from akashic_aurora.util.errors import BusyError
from akashic_aurora.util.file_locks import NO_WAIT, locked

# A teammate cannot see the process, and takes a longer silence for its end.
HEARTBEAT = presence.SILENCE // 3


@dataclass(frozen=True)
class Verbs:
    """What the layer above hands down: the role's agent verbs as tools, and a way to call any.

    `call` takes who acts, the job that it is for, the verb and its arguments. It raises on failure.
    """

    reading: Sequence[Tool]
    writing: Sequence[Tool]
    call: Callable[[Caller, str, str, dict[str, Any]], str]


class Session:
    def __init__(self, store: Store, caller: Caller, verbs: Verbs) -> None:
        self.store = store
        self.caller = caller
        self.agent = caller.agent
        self.verbs = verbs

    def call(self, subject: str, verb: str, arguments: dict[str, Any]) -> str:
        return self.verbs.call(self.caller, subject, verb, arguments)

    def tell(self, **parts: Any) -> Reply:
        """One signal to the loop, with these of its attributes set."""
        signal = Signal(self.caller.session)
        signal.agent, signal.pid, signal.cwd = self.agent, os.getpid(), self.store.project.root
        signal.visible = False  # nobody watches a runner, so pages wait for a person's session
        for name, value in parts.items():
            setattr(signal, name, value)
        return respond(self.store, signal)

    def rest(self) -> None:
        """Settle credit, renew leases and become idle."""
        self.tell(moment="stop", at_rest=True, audible=False)

    def stay(self) -> None:
        present = presence.of(self.store.index, self.caller.session)
        if not present or clock.now() - present.seen > HEARTBEAT:
            self.store.observe(presence.statement(self.store, self.caller, IDLE, os.getpid()))
            self.rest()


@contextmanager
def seated(store: Store, agent: str, verbs: Verbs) -> Iterator[Session]:
    """Raises SeatTakenError if a live session has the name."""
    store.create()
    family = f"{RUNNER}{store.origin}-"
    name = hashlib.sha256(agent.encode(errors="replace")).hexdigest()[:16]
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(store.file(f"{RUNNER}{name}.lock"), NO_WAIT))
        except BusyError:
            raise seats.SeatTakenError(
                f"a runner is live as {agent} already: end it, or give this one another --agent"
            ) from None
        caller = Caller(agent, family + os.urandom(4).hex())
        with store.deciding():
            # The lock was free, so these are dead even where their process ids cannot show it.
            dead = [e for e in presence.named(store.index, agent) if e.session.startswith(family)]
            store.commit(*(presence.restated(store, each, ENDED) for each in dead))
            try:
                claim = seats.claim(store, caller)
            except seats.SeatTakenError:
                raise seats.SeatTakenError(
                    f"a session is live as {agent} and gets that name's mail:"
                    " end it, or give this runner another --agent"
                ) from None
            store.commit(presence.statement(store, caller, IDLE, os.getpid()), *claim)
        session = Session(store, Caller(agent, caller.session, state=IDLE), verbs)
        stack.callback(session.tell, moment="end", at_rest=True, audible=False)
        yield session
