"""The projection of every version of every fact. Which one stands is worked out when it is read."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from hashlib import sha256
from itertools import groupby

from akashic_aurora.coordination import presence
from akashic_aurora.coordination.identity import CLEARED, ENDED, WORKING
from akashic_aurora.store.index import Index, Projection
from akashic_aurora.store.scan import Sieve
from akashic_aurora.store.store import Store
from akashic_aurora.util import clock
from akashic_aurora.util.ids import short_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import kinds

PERSISTENT, SESSION, EPHEMERAL = "persistent", "session", "ephemeral"
# A narrower scope hides a wider one.
SCOPES = (EPHEMERAL, SESSION, PERSISTENT)
OBSERVED, SYNTHESISED, STATED, UNKNOWN = "observed", "synthesised", "operator-stated", "unknown"
LIVE, SUPERSEDED, EXPIRED, CLEARING = "live", "superseded", "expired", "clear"
HALF_LIFE_DAYS = 30


@dataclass
class Version:
    """One record of a fact: a value, or with none, its clearing.

    `cycle` is when its writer's turn began, and `tool` and `call` name the evidence from that turn.
    `via` is the team that it came from, if it was not written here.
    """

    event: str
    id: str
    time: int
    key: str
    value: str
    scope: str
    confidence: float
    source: str
    derivation: str
    agent: str
    session: str
    cycle: int
    tool: str
    call: str
    via: str
    state: str

    def confidence_at(self, now: int) -> float:
        days = max(now - self.time, 0) // clock.DAY
        return float(self.confidence * 2 ** (-days / HALF_LIFE_DAYS))


def id_of(key: str) -> str:
    return short_id("f", sha256(key.casefold().encode(errors="replace")).digest())


class Facts:
    """The facts as one agent sees them: everyone's persistent ones, and its own others."""

    def __init__(self, store: Store, index: Index, agent: str) -> None:
        self.store = store
        self.index = index
        self._agent = agent

    def history(self, fact: str) -> list[Version]:
        """The latest first."""
        return self._select("id = ?", fact)

    def live(self, fact: str) -> list[Version]:
        """The value that stands, and then those that it hides or outweighs."""
        return _ranked([each for each in self.history(fact) if each.state == LIVE])

    def standing(self) -> list[list[Version]]:
        """The same for every fact, by key."""
        live = [each for each in self._select("state = ?", LIVE) if each.state == LIVE]
        by_fact = groupby(sorted(live, key=lambda each: each.id), lambda each: each.id)
        return sorted((_ranked([*each]) for _, each in by_fact), key=lambda each: each[0].key)

    def cycle_start(self, session: str) -> int:
        """When the session last came to rest, or 0."""
        rows = self.index.rows("SELECT rested FROM fact_sessions WHERE session = ?", session)
        return int(rows[0][0]) if rows else 0

    def _select(self, condition: str, argument: str) -> list[Version]:
        rows = self.index.rows(
            f"""SELECT fact_versions.*, CASE
                  WHEN value = '' THEN '{CLEARING}'
                  WHEN event IN fact_superseded THEN '{SUPERSEDED}'
                  WHEN scope = '{SESSION}' AND time < ended THEN '{EXPIRED}'
                  WHEN scope = '{EPHEMERAL}' AND time < rested THEN '{EXPIRED}'
                  ELSE '{LIVE}' END AS state
                FROM fact_versions LEFT JOIN fact_sessions USING (session)
                WHERE (scope = '{PERSISTENT}' OR agent = ?) AND {condition}
                ORDER BY time DESC, event DESC""",
            self._agent,
            argument,
        )
        versions = [Version(*row) for row in rows]
        for version in versions:
            if version.state == LIVE and version.scope != PERSISTENT:
                writer = presence.of(self.store.index, version.session)
                version.state = EXPIRED if writer and not writer.is_live else LIVE
        return versions


@contextmanager
def opened(store: Store, agent: str) -> Iterator[Facts]:
    """In the store's own index file, so that whatever empties that takes these too."""
    index = Index(store.index.path, Sieve(store, FACTS.kinds), [FACTS], store.patience)
    with closing(index):
        index.catch_up()
        yield Facts(store, index, agent)


def rivals(live: list[Version]) -> list[Version]:
    """Of a fact's live versions, those of the winner's scope that give another value."""
    return [e for e in live[1:] if e.scope == live[0].scope and e.value != live[0].value]


def _ranked(live: list[Version]) -> list[Version]:
    now = clock.now()

    def rank(each: Version) -> tuple[object, ...]:
        narrowness, is_stated = -SCOPES.index(each.scope), each.derivation == STATED
        return narrowness, each.confidence_at(now), is_stated, each.time, each.event

    return sorted(live, key=rank, reverse=True)


def _fold(db: sqlite3.Connection, events: list[kinds.Fact | kinds.Presence]) -> None:
    for event in events:
        if event.kind == "fact":
            db.execute(
                """INSERT OR IGNORE INTO fact_versions VALUES (:event, :id, :time, :name, :text,
                   :lasting, :confidence, :reason, :derivation, :agent, :session, :cycle, :tool,
                   :call, :via)""",
                {"via": "", **event.data, "event": event.id, "time": event.time},
            )
            db.executemany(
                "INSERT OR IGNORE INTO fact_superseded VALUES (?)", zip(event.supersedes)
            )
        elif event.data["state"] != WORKING:
            db.execute(
                """INSERT INTO fact_sessions VALUES (?1, ?2, ?3)
                   ON CONFLICT DO UPDATE SET rested = max(rested, ?2), ended = max(ended, ?3)""",
                (
                    event.data["session"],
                    event.time,
                    event.time if event.data["state"] in (CLEARED, ENDED) else 0,
                ),
            )


FACTS = Projection(
    "facts",
    version=1,
    kinds=["fact", "presence"],
    tables={
        "fact_versions": f"""(event TEXT PRIMARY KEY, id TEXT, time INT, key TEXT NOT NULL,
            value TEXT NOT NULL, scope TEXT NOT NULL CHECK (scope IN {SCOPES}),
            confidence REAL NOT NULL CHECK (confidence BETWEEN 0 AND 1), source TEXT,
            derivation TEXT, agent TEXT, session TEXT, cycle INT,
            tool TEXT, call TEXT, via TEXT)""",
        "fact_superseded": "(event TEXT PRIMARY KEY) WITHOUT ROWID",
        "fact_sessions": "(session TEXT PRIMARY KEY, rested INT, ended INT) WITHOUT ROWID",
    },
    indexes=["fact_versions_of ON fact_versions (id)"],
    fold=_fold,
)
