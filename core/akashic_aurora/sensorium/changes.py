"""What has changed for an actor that it can act on, and that no mail tells it of."""

from __future__ import annotations

import zlib

from akashic_aurora.coordination import queries, schedule
from akashic_aurora.coordination.identity import EVERYONE
from akashic_aurora.sensorium.block import NAME_CHARS, cited, describe_call, describe_job
from akashic_aurora.util import clock
from akashic_aurora.util.text import gist

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from akashic_aurora.memory.episodes.state import Actor
    from akashic_aurora.store.store import Store

    # A key that is the same for as long as the change is, and the words for it.
    Change = tuple[str, str]

_PUNCTUATION = str.maketrans(dict.fromkeys("()[]{}<>,;='\"", " "))
_DURATIONS = ("s", "ms", "ns", "µs", "sec", "secs", "seconds")


def retries(actor: Actor, tries: int) -> Iterator[Change]:
    """The failures whose latest so many tries all ended alike."""
    for episode in actor.open_episodes():
        if len(latest := episode.trail[-tries:]) < tries:
            continue
        error, *others = {*map(_essence, {call.detail for call in latest})}
        if error and not others:
            yield (
                f"retry {episode.id} {zlib.crc32(error.encode(errors='replace')):08x}",
                f"{describe_call(episode.latest)} has hit the same error {tries} times running."
                " Find the cause or change your approach before you try it again.",
            )


def lost_locks(
    store: Store, agent: str, gone: Mapping[str, tuple[str, int]], *, resumed: bool
) -> Iterator[Change]:
    """By token. Not those that were broken, which mail tells of, nor those that it released."""
    standing = queries.locked_paths(store.index, agent, clock.now())
    for token, (path, taken) in gone.items():
        if path not in standing and not queries.was_broken_or_released(
            store.index, int(token), taken, None if resumed else agent
        ):
            yield (
                token,
                f"Your lock on {gist(path, NAME_CHARS)} is gone."
                " Lock it again, and reread it, before you edit it.",
            )


def lapsed_claims(store: Store, agent: str) -> Iterator[Change]:
    for id, expires, title in queries.lapsed_claims(store.index, agent, clock.now()):
        yield (
            f"claim {id} {expires}",
            f"Your claim on {cited(title)} has lapsed. To keep it: `aurora task claim {id}`",
        )


def lapsing(store: Store, agent: str) -> Iterator[Change]:
    """Leases in their last tenth. Outside a team, the hook that would say so has renewed them."""
    now = clock.now()
    for lease, expires in (
        queries.lapsing_leases(store.index, agent, now) if store.is_in_team() else ()
    ):
        yield (
            f"lapsing {lease} {expires}",
            f"Your {gist(lease, NAME_CHARS)} lapses in {clock.span(expires - now)},"
            " unless the team's server can be reached: `aurora sync`",
        )


def due_jobs(store: Store, agent: str) -> Iterator[Change]:
    now = clock.now()
    for job in schedule.due(store.index, now):
        if job.to in (agent, EVERYONE) and not job.command:
            yield f"job {job.id} {job.due}", describe_job(job, now)


def _essence(error: str) -> str:
    """An error less what is incidental, or "" if only its exit status is known."""
    lines = set()
    for line in error.partition("<aurora-")[0].translate(_PUNCTUATION).splitlines():
        if not line.startswith("Exit code "):
            words = line.split()
            lines.add(" ".join(map(_steady, ["", *words], words, [*words[1:], ""])))
    return "\n".join(sorted(lines)).strip()


def _steady(before: str, word: str, after: str) -> str:
    """A word less any duration, time, line number, address, hash or scratch folder.

    Other numbers stay, as a test whose values move is getting somewhere. A pattern would take a
    hook too long to compile.
    """
    if word.isalpha():
        return word
    if word.startswith(("/tmp/", "/var/folders/")):
        word = word.rpartition("/")[2]
    name, _, place = word.partition(":")
    if "." in name and place[:1].isdigit():
        return name
    unit = word.rstrip(".").lstrip("0123456789.")
    is_time = word.count(":") > 1 and word[:1].isdigit()
    is_duration = word[:1].isdigit() and (unit or after) in _DURATIONS
    is_hash = len(word) > 6 and not word.isdigit() and not word.strip("0123456789abcdef")
    is_place = before == "line" or word.startswith("0x")
    return "" if is_time or is_duration or is_hash or is_place else word
