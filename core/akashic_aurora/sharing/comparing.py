"""The three-way comparison of a file and the store, by field, against what they last agreed on.

When `share` changes a field it stamps it with a time, which tells an old branch from news. A hand
edit leaves the stamp alone, so it shows as a new value under a known stamp.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

from akashic_aurora.memory.lessons.lesson import digest
from akashic_aurora.store.events import Event
from akashic_aurora.store.store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import payloads


class Standing(Enum):
    SAME = auto()
    # The store should take the file's value.
    NEWS = auto()
    # The file should take the store's.
    BEHIND = auto()
    # The file is from before a hand edit on another branch, which only git should bring here.
    ELSEWHERE = auto()
    # The file is older than what the store holds, but its value was never seen and may be an edit.
    UNKNOWN = auto()
    # Both have changed, so neither gives way until a person chooses.
    CLASH = auto()


class Version(NamedTuple):
    stamp: int
    digest: str


@dataclass
class Copy:
    """One side's values. For the store, `worked` is when they last changed."""

    values: dict[str, Any]
    stamps: dict[str, int] = field(default_factory=dict)
    worked: int = 0

    def version(self, name: str) -> Version:
        return Version(self.stamps.get(name, 0), fingerprint(self.values[name]))


def among(standings: Mapping[str, Standing], *wanted: Standing) -> list[str]:
    return [name for name, standing in standings.items() if standing in wanted]


def fingerprint(value: object) -> str:
    return digest(value)[:10]


class Past:
    """The versions of one lesson or task that the store and its file have had in common."""

    def __init__(self, store: Store, item: str) -> None:
        self._store = store
        self._item = item
        self.versions: dict[str, list[Version]] = defaultdict(list)
        query = "SELECT field, stamp, digest FROM agreements WHERE item = ? ORDER BY stamp, time"
        for name, *version in store.index.rows(query, item):
            self.versions[name].append(Version(*version))

    def latest(self, name: str) -> Version | None:
        return next(reversed(self.versions[name]), None)

    def standing(
        self, name: str, here: Copy, file: Copy, before: str, was_replaced: Callable[[], bool]
    ) -> Standing:
        """`before` is the digest that the file had when it was last read on this branch."""
        ours, theirs, base = here.version(name), file.version(name), self.latest(name)
        if ours.digest == theirs.digest:
            return Standing.SAME
        if not base:
            return Standing.CLASH
        is_known, has_moved = theirs in self.versions[name], ours.digest != base.digest
        if theirs.stamp < base.stamp:
            return Standing.BEHIND if is_known else Standing.UNKNOWN
        if theirs.stamp > base.stamp:
            is_later = not has_moved or theirs.stamp > here.worked
            return Standing.NEWS if is_later else Standing.CLASH
        if theirs == base:
            return Standing.BEHIND
        if is_known:  # a return to it is an edit only on a branch that had the later value
            is_old = before != base.digest
        else:
            is_old = before in ("", theirs.digest) and was_replaced()
        if is_old:
            return Standing.BEHIND if has_moved else Standing.ELSEWHERE
        return Standing.CLASH if has_moved else Standing.NEWS

    def stamp(self, name: str, here: Copy) -> int:
        """What to write beside the store's value. Two clones that first share one text agree."""
        if not (base := self.latest(name)):
            return 0
        is_same = base.digest == here.version(name).digest
        return base.stamp if is_same else max(here.worked, base.stamp + 1)

    def agree(self, versions: Mapping[str, Version]) -> list[Event]:
        """The event, if any, that puts these on record."""
        fresh = {
            name: version
            for name, version in versions.items()
            if version not in self.versions[name]
            or (version.stamp == self.versions[name][-1].stamp and version != self.latest(name))
        }
        data: payloads.Agreement = {"item": self._item, "values": fresh}
        return [self._store.event("agreement", data)] if fresh else []
