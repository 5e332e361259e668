"""Identifying the agent and session that call a verb, from what its process can see."""

from __future__ import annotations

import getpass
import os
from collections.abc import Iterator, Sequence

from akashic_aurora.coordination import identity, presence
from akashic_aurora.coordination.identity import BIFROST, EVERYONE, IDLE, Caller, Glance
from akashic_aurora.memory.episodes import actors
from akashic_aurora.store.events import Event
from akashic_aurora.store.index import Index
from akashic_aurora.store.store import Store
from akashic_aurora.util import clock
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.util.harness_table import HARNESSES

# Of two like calls that began further apart than this, the earlier has run its verb already.
AT_ONCE = 2 * clock.SECOND
# How long a call can wait for approval, and still be found by a verb that has no session.
PATIENCE = 10 * clock.MINUTE
# How harnesses tell a process its session. Aurora's own is for those that let a hook set one.
# The first that is set counts, and Claude Code's come last.
SESSION_VARIABLES = (
    "AURORA_SESSION",
    *(name for each in (*HARNESSES[1:], HARNESSES[0]) for name in each.session_variables),
)
AGENT_SIGNS = tuple(each.shell_variable for each in HARNESSES if each.shell_variable)


def resolve(
    index: Index, given: str = "", call: str = "", words: Sequence[str] = (), by_model: bool = False
) -> Caller:
    """`given` wins over AURORA_AGENT, then the session's name, then the user's.

    The actor is found by the id of an MCP `call`, or by the `words` of the request, among the calls
    that hooks have noted. `by_model` says that the request cannot be a person's.
    """
    named = identity.tidy(given or os.environ.get("AURORA_AGENT", ""))
    if named in (EVERYONE, "*", BIFROST):
        raise UsageError(f"{named!r} is reserved: choose another name for the agent")
    if noted := index.rows("SELECT session, subagent FROM calls WHERE call = ?", call):
        return identity.of_session(index, noted[0][0], noted[0][1], named)
    # There are several when one harness was started from another's shell.
    sessions = [presence.current(index, each) for each in _values(SESSION_VARIABLES)]
    anywhere = bool(_values(AGENT_SIGNS)) or (by_model and not sessions)
    found = _running(index, words, sessions, anywhere)
    if len({session for session, _ in found}) > 1:
        if named:
            return Caller(named)
        raise AuroraError("another session made this same call just now: make it again")
    if not (found or sessions):
        return Caller(named or person())
    session, subagent = found[0] if found else (sessions[0], "")
    return identity.of_session(index, session, identity.UNSURE if found[1:] else subagent, named)


def in_harness() -> bool:
    """Whether this process was started by a harness or the autopilot, and not by a person."""
    return bool(_values((*SESSION_VARIABLES, *AGENT_SIGNS, "AURORA_AUTOPILOT")))


def family() -> str:
    """The family of the harness that started this process, or "" unless exactly one shows."""
    found = [e for e in HARNESSES if _values((*e.session_variables, e.shell_variable))]
    return found[0].family if len(found) == 1 else ""


def activity(store: Store, caller: Caller) -> Iterator[Event]:
    """What a verb records of its caller. A session's hooks say by themselves that it is here."""
    if Glance(store.index, caller.agent, clock.now()).renewal:
        yield identity.renewal(store, caller.agent)
    if not caller.session and caller.agent != person():
        known = presence.of(store.index, presence.SHELL + caller.agent)
        if not (known and known.is_live and clock.now() - known.seen < presence.SILENCE // 10):
            yield presence.statement(store, caller, IDLE)


def person() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return "unknown"


def _values(variables: Sequence[str]) -> list[str]:
    return [value for name in variables if (value := os.environ.get(name))]


def _running(
    index: Index, words: Sequence[str], sessions: list[str], anywhere: bool
) -> list[tuple[str, str]]:
    """The actors, as session and subagent, whose running call may be this request."""
    if not (words and (sessions or anywhere)):
        return []
    noted = index.rows(
        f"""SELECT * FROM calls WHERE instr(command, ?)
            AND (time > ? OR session IN ({",".join("?" * len(sessions))}))
            ORDER BY time DESC LIMIT 50""",
        words[0],
        clock.now() - PATIENCE if anywhere else None,
        *sessions,
    )
    # The shell may have expanded some words, so the calls that hold the most of them are taken.
    running = [
        (sum(word in command for word in words), time, session, subagent)
        for call, session, subagent, command, time in noted
        if call not in actors.load(index, session, subagent).recent
    ]
    best, latest, *_ = max(running, default=(0, 0))
    return [*{(s, a) for held, time, s, a in running if held == best and latest - time < AT_ONCE}]
