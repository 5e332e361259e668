"""The holdout: which sessions go without lessons, so that their effect can be measured."""

from __future__ import annotations

import zlib

from akashic_aurora.store.index import Projection

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from akashic_aurora.memory.lessons.lesson import Lesson
    from akashic_aurora.store import kinds
    from akashic_aurora.store.index import Index

SHOWN = "shown"
WITHHELD = "withheld"
# A store's first sessions are never controls, so that nobody's first try is silent.
WARM_UP = 20


class Assignment:
    """A session's arm. `holdout` is the chance that it had of being a control: 0 if it had none."""

    def __init__(self, arm: str, holdout: float) -> None:
        self.arm = arm
        self.holdout = holdout

    def withholds(self, lesson: Lesson) -> bool:
        return self.arm == WITHHELD and lesson.is_testable


def assignment(index: Index, session: str, holdout: float) -> Assignment:
    """A session keeps the arm of its first impression, unless the holdout is turned off."""
    if not holdout:
        return Assignment(SHOWN, 0)
    query = "SELECT number, arm, holdout FROM sessions WHERE session = ?"
    rows = index.rows(query, session) or [(sessions_seen(index) + 1, None, None)]
    number, arm, chance = rows[0]
    if arm:
        return Assignment(arm, chance)
    return draw(session, holdout if number > WARM_UP else 0)


def draw(session: str, holdout: float) -> Assignment:
    """The same id always draws the same lot, on any machine."""
    # A checksum alone would keep the pattern of ids that count upward, so its bits are mixed.
    lot = zlib.crc32(session.encode(errors="replace"))
    for multiplier in (0x85EBCA6B, 0xC2B2AE35, 1):
        lot = (lot ^ lot >> 16) * multiplier & 0xFFFFFFFF
    return Assignment(WITHHELD if lot < holdout * 2**32 else SHOWN, holdout)


def sessions_seen(index: Index) -> int:
    return index.rows("SELECT max(number) FROM sessions")[0][0] or 0


def sessions(index: Index) -> list[str]:
    """Every session's id, in the order that they were first seen."""
    return [session for (session,) in index.rows("SELECT session FROM sessions ORDER BY number")]


def _fold(
    db: sqlite3.Connection,
    events: list[kinds.Context | kinds.Outcome | kinds.Impression | kinds.End],
) -> None:
    db.executemany(
        "INSERT OR IGNORE INTO sessions (session) VALUES (?)",
        [(session,) for session in dict.fromkeys(event.data["session"] for event in events)],
    )
    db.executemany(
        """UPDATE sessions SET arm = :arm, holdout = :holdout
           WHERE session = :session AND arm IS NULL""",
        [event.data for event in events if event.kind == "impression"],
    )


SESSIONS = Projection(
    "sessions",
    version=1,
    kinds=["context", "outcome", "impression", "end"],
    tables={
        "sessions": "(number INTEGER PRIMARY KEY, session TEXT UNIQUE, arm TEXT, holdout REAL)"
    },
    fold=_fold,
)
