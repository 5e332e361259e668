"""Locks, rules and gate events read from the ledger itself, for when the index is unavailable.

They are the settings, the gate's overrides, the leases that may be running, who is who, and the
rules that have a check. Those of the sealed segments are kept in one file, so that only the
segments since must be searched.
"""

from __future__ import annotations

import os
import re
import time
import zlib
from contextlib import suppress

from akashic_aurora.store.events import decode_lines
from akashic_aurora.store.ledger import EXTRACT, FileLedger
from akashic_aurora.store.segments import list_segments
from akashic_aurora.util import clock, files
from akashic_aurora.util.errors import AuroraError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import kinds
    from akashic_aurora.store.events import Event
    from akashic_aurora.store.segments import Segment

    # By kind, in the ledger's order.
    Lines = dict[bytes, list[bytes]]

# A hook searches for this long, from the newest segment back, and answers from what it has found.
SEARCH_SECONDS = 2.5
RECENT_PRESENCE = 600
RECENT_CALLS = 100
_KIND = re.compile(
    rb'kind": ?"(setting|override|judgement|lock|unlock|renew|join|presence|call|denial'
    # A lesson is found by its own kind.
    rb'|constraint|accept|retire|withdraw|forget)"'
)


class Essentials(FileLedger):
    """A ledger of only those events, for an index in memory to fold in one go."""

    def __init__(self, store: str, *, is_readable: bool) -> None:
        super().__init__(store)
        self._events: list[Event] = []
        self.is_whole = not is_readable
        if is_readable:
            with suppress(AuroraError, OSError):
                self._events, self.is_whole = gather(self, SEARCH_SECONDS)

    def backlog(self, position: str) -> int:
        return 0

    def read(self, position: str, budget: int) -> tuple[list[Event], str]:
        return [] if position else self._events, "end"


def gather(ledger: FileLedger, seconds: float = float("inf")) -> tuple[list[Event], bool]:
    """The essential events, and whether all of the ledger could be searched for them."""
    deadline = time.monotonic() + seconds
    segments = list_segments(ledger.folder)
    sealed, path = segments[:-1], os.path.join(ledger.folder, EXTRACT)
    covered, content = _load(path, sealed)
    newest_first, is_whole = [], True
    for segment in reversed(segments[covered:]):
        try:
            newest_first.append(_sift(segment.content()))
        except (AuroraError, OSError):
            newest_first.append({})
            is_whole = False
        if time.monotonic() > deadline and segment is not segments[covered]:
            if _load(path, sealed)[0] > covered:  # the background chore got there first
                return gather(ledger, 0.5)
            # Older grants are of no use without the releases that lie between.
            return _select(newest_first[::-1]), False
    found = [_sift(content), *newest_first[::-1]]
    if is_whole and covered < len(sealed):
        content = b"".join(event.encode() for event in _select(found[:-1], found[-1]))
        with suppress(OSError):
            files.replace(path, _heading(sealed, content) + content, sync=False)
        found = [_sift(content), found[-1]]
    return _select(found), is_whole


def _heading(segments: list[Segment], content: bytes) -> bytes:
    """Says how many segments an extract covers, and changes with any of them or with itself."""
    shape = repr([(each.number, each.generation, each.size()) for each in segments]).encode()
    return b"%d %d\n" % (len(segments), zlib.crc32(content, zlib.crc32(shape)))


def _load(path: str, sealed: list[Segment]) -> tuple[int, bytes]:
    with suppress(OSError, ValueError), open(path, "rb") as file:
        heading, content = file.readline(), file.read()
        covered = int(heading.partition(b" ")[0])
        if heading == _heading(sealed[:covered], content):
            return covered, content
    return 0, b""


def _sift(content: bytes) -> Lines:
    lines: Lines = {}
    for match in _KIND.finditer(content):
        start, end = content.rfind(b"\n", 0, match.start()) + 1, content.find(b"\n", match.end())
        lines.setdefault(match[1], []).append(content[start : end if end >= 0 else None])
    return lines


def _select(found: list[Lines], later: Lines | None = None) -> list[Event]:
    """Those that still bear on a check, in order. `later` lines are known to follow them."""

    def lines(*kinds: bytes) -> list[bytes]:
        return [line for each in found for kind in kinds for line in each.get(kind, ())]

    renewals = _decoded((later or {}).get(b"renew", []))
    leases = _running(_decoded(lines(b"lock", b"unlock", b"renew")), renewals)
    holders = {str(each.data.get("agent")).encode(errors="replace") for each in leases}
    # A session says the same few things over and over, and the last of each is enough.
    last: dict[bytes, bytes] = {}
    for line in reversed(lines(b"presence")):
        last.setdefault(line.partition(b'"data"')[2], line)
    said = [*last]
    older = [each for each in said[RECENT_PRESENCE:] if any(name in each for name in holders)]
    kept = [
        *lines(b"setting", b"override", b"join"),
        *(line for line in lines(b"judgement") if b'"permit":""' not in line),
        *(last[each] for each in (*said[:RECENT_PRESENCE], *older[:RECENT_PRESENCE])),
        *lines(b"call")[-RECENT_CALLS:],
        # They date a lock from a clock that was ahead.
        *lines(b"denial")[-RECENT_CALLS:],
    ]
    rules = _of_checks(lines(b"constraint"), lines(b"accept", b"retire", b"withdraw", b"forget"))
    return sorted([*leases, *_decoded(kept), *rules], key=lambda event: event.time)


def _of_checks(constraints: list[bytes], rulings: list[bytes]) -> list[Event]:
    """Every version, acceptance and ending of the rules that have had a check."""
    checked = _decoded([line for line in constraints if b'"check":' in line])
    ids = {str(event.data.get("id")) for event in checked}
    events = _decoded([*constraints, *rulings]) if ids else []
    return [e for e in events if str(e.data.get("id") or e.data.get("lesson")) in ids]


def _decoded(lines: list[bytes]) -> list[Event]:
    return decode_lines(b"\n".join(lines))


def _running(events: list[kinds.Declared], later: list[Event]) -> list[Event]:
    """The grants that were not released and may not have expired, and their renewals."""
    by_agent: dict[str, list[Event]] = {}
    released = {_grant(e, "holder"): e.time for e in events if e.kind == "unlock"}
    for event in events:
        is_held = event.kind == "lock" and event.time > released.get(_grant(event, "agent"), 0)
        if event.kind == "renew" or (is_held and type(event.data.get("ttl")) is int):
            by_agent.setdefault(str(event.data.get("agent")), []).append(event)
    renewed = {str(each.data.get("agent")) for each in later}
    running = []
    for agent, own in by_agent.items():
        chain: list[Event] = []
        ttl = until = 0
        for event in sorted(own, key=lambda event: event.time):
            if event.wall > until:
                chain, ttl = [], 0
            if event.kind == "lock" or chain:
                chain.append(event)
                ttl = max(ttl, event.data["ttl"]) if event.kind == "lock" else ttl
                until = max(until, event.wall + ttl)
        if agent in renewed or until > clock.now() - clock.DAY:
            running += chain
    return running


def _grant(event: Event, holder: str) -> str:
    return f"{event.data.get('token')} {event.data.get(holder)}"
