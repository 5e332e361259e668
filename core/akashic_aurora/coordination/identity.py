"""Agent identity, and whether mail or pages await it. Every hook asks both, in two queries."""

from __future__ import annotations

import zlib

from akashic_aurora.store.actions import admit
from akashic_aurora.util.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store.events import Event
    from akashic_aurora.store.index import Index
    from akashic_aurora.store.store import Store

EVERYONE = "all"
# The sender of Aurora's own notices.
BIFROST = "bifrost"
# The subagent of a caller that could be any of several actors.
UNSURE = "?"
# What a derived name starts with when nothing tells the session's harness.
FIRST_FAMILY = "claude"
# The sessions of `aurora run` never join, and so carry their agent's name: run:AGENT:TIME.
RUN = "run:"

# In a team, the event that asks the server for a renewal.

WORKING = "working"
IDLE = "idle"
# Its session was ended by /clear, and another is about to carry on under the same name.
CLEARED = "cleared"
ENDED = "ended"


class Caller:
    """An agent, and the actor that speaks for it. Outside any harness there is no `session`.

    `state` is what the session last said of itself, or "" if it has not joined.
    """

    def __init__(self, agent: str, session: str = "", subagent: str = "", state: str = "") -> None:
        self.agent = agent
        self.session = session
        self.subagent = subagent
        self.state = state


def tidy(name: str) -> str:
    """A name as it is stored, wherever it came from."""
    return one_line(admit(name, 200))


def derived_name(session: str, family: str = "") -> str:
    if session.startswith(RUN) and (agent := session.removeprefix(RUN).rpartition(":")[0]):
        return agent
    return f"{family or FIRST_FAMILY}-{zlib.crc32(session.encode(errors='replace')):08x}"


def of_session(
    index: Index, session: str, subagent: str = "", named: str = "", family: str = ""
) -> Caller:
    """The name that was given, else the one that the session has had, else one derived from it."""
    rows, named = (
        index.rows("SELECT agent, state FROM presence WHERE session = ?", session),
        tidy(named),
    )
    agent, state = rows[0] if rows else (derived_name(session, family), "")
    return Caller(named or agent, session, subagent, state if named in ("", agent) else "")


def renewal(store: Store, agent: str) -> Event:
    """The event by which an agent's activity keeps its leases."""
    if store.is_in_team():
        return store.event("activity", {"agent": agent})
    return store.event("renew", {"agent": agent})


class Glance:
    """What may need doing for an agent. Each is worth a closer look, and none is yet certain."""

    def __init__(self, index: Index, agent: str, now: int) -> None:
        [(self.mail, self.overdue, self.pages, self.locks, self.renewal)] = index.rows(
            """SELECT
                 EXISTS (SELECT 1 FROM deliveries WHERE recipient = ?1 AND number > told)
                   OR EXISTS (SELECT 1 FROM deliveries
                              WHERE recipient = ?3 AND number > max(told, floor)),
                 EXISTS (SELECT 1 FROM messages WHERE due <= ?2),
                 EXISTS (SELECT 1 FROM pages WHERE state = 'new'),
                 EXISTS (SELECT 1 FROM locks WHERE expires > ?2),
                 EXISTS (SELECT 1 FROM locks WHERE agent = ?1
                         AND expires - ?2 BETWEEN 1 AND ttl * .9)
                   OR EXISTS (SELECT 1 FROM tasks WHERE status = 'claimed' AND owner = ?1
                              AND expires - ?2 BETWEEN 1 AND ttl * .9)
               FROM (SELECT coalesce(max(told), 0) AS told, coalesce(max(floor), 0) AS floor
                     FROM seats WHERE agent = ?1)""",
            agent,
            now,
            EVERYONE,
        )
