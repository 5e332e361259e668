"""The `aurora team` verbs."""

from __future__ import annotations

from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from akashic_aurora.coordination import locks
from akashic_aurora.coordination.callers import person
from akashic_aurora.store.store import TEAM_FILE, Store
from akashic_aurora.team import membership, progress
from akashic_aurora.team.link import Link
from akashic_aurora.team.membership import Membership, Mode
from akashic_aurora.team.progress import Progress
from akashic_aurora.team.server import MAX_SKEW_SECONDS, OutageError, Server
from akashic_aurora.team.stream import RedisLedger
from akashic_aurora.util import clock, files
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.text import count
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.verbs.sync import team_link


@dataclass
class Joined(Result):
    server: str
    project: str
    backend: str
    raw: bool
    members: list[str]
    pushed: int
    pulled: int

    def text(self) -> str:
        raw = "are shared too, from now on" if self.raw else "stay here"
        return (
            f"Joined {self.project} on {self.server} ({self.backend}), with"
            f" {count(len(self.members) - 1, 'other store')}.\n"
            f"Pushed {count(self.pushed, 'event')}, and pulled {self.pulled:,}.\n"
            f"Lessons, their counts, tasks, mail, locks and presence are shared. Raw commands and"
            f" output {raw}."
        )


def join(
    context: Context,
    url: Annotated[str, "redis://, rediss:// for TLS, or unix://, with any user and password."],
    *,
    project: Annotated[str, "The name that all of the team's clones use."],
    backend: Annotated[
        Mode, "With `redis`, every write fails while the server is down."
    ] = "hybrid",
    share_raw: Annotated[bool, "Also share masked commands and errors, from now on."] = False,
    ca_cert: Annotated[
        Path | None, "The certificate authority that vouches for the server."
    ] = None,
    allow_unsafe: Annotated[bool, "Accept a server that can lose or evict data."] = False,
) -> Joined:
    """Share this store with other machines through a Redis server.

    The server must sync every write to disk and evict nothing. The password can also be given as
    AURORA_REDIS_PASSWORD, and is kept in your own configuration folder. Run it again to move the
    project to another server.
    """
    context.require_person("join a team")
    context.syncs = False
    address, password = membership.split_url(url, ca_cert)
    store, now = context.store, clock.now()
    before = context.team.membership if context.team else None
    if before and before.project != project:
        raise AuroraError(f"this store is in {before.project}: run `aurora team leave` first")
    raw_since = (before and before.raw_since) or now if share_raw else 0
    wanted = Membership(address, membership.check_name(project), backend, raw_since=raw_since)
    wanted = _vetted(context, replace(wanted, allow_unsafe=allow_unsafe), password)
    with store.deciding():
        wanted = replace(wanted, joined=before.joined if before else _void_locks(context, store))
        wanted.save(store, password or wanted.password())
    with closing(Link(store, wanted, password)) as link:
        done = link.sync()
    names = [*Progress.of(store).members.values()]
    if names.count(person()) > 1:
        context.warn(
            f"another store's user is also called {person()}, and one name is one agent:"
            " set AURORA_AGENT where you take locks or tasks by hand"
        )
    return Joined(wanted.server, project, backend, share_raw, names, done.pushed, done.pulled)


def _vetted(context: Context, wanted: Membership, password: str) -> Membership:
    with closing(Server(wanted, password)) as server:
        wrong, hidden = server.hazards()
        if wrong and not wanted.allow_unsafe:
            raise AuroraError(
                "that server could lose a write or grant a lock twice, as its persistence or"
                f" eviction is unsafe: set {', '.join(wrong)}, or pass --allow-unsafe"
            )
        if wrong or hidden:
            context.warn(f"locks are safe only if the server has {', '.join(wrong + hidden)}")
        if (skew := server.skew()) > MAX_SKEW_SECONDS:
            raise AuroraError(
                f"this clock is {skew:.0f} s off the server's: set it, as leases need it"
            )
        wanted = replace(wanted, cluster=server.is_cluster())
    with closing(Server(wanted, password)) as server:
        RedisLedger(server, wanted.project).members()  # an ACL may bar the project's keys
    return wanted


def _void_locks(context: Context, store: Store) -> int:
    """Locks that the store granted alone may clash with the team's. Returns when they ended."""
    if held := [lock.path for lock in locks.held(store.index)]:
        context.warn(f"these locks were released, so take them again: {', '.join(held)}")
    files.remove(store.file(progress.FILE))
    store.commit(event := store.event("join", {}))
    return event.time


@dataclass
class Left(Result):
    project: str

    def text(self) -> str:
        return f"Left {self.project}. What was shared so far stays, here and on the server."


def leave(context: Context) -> Left:
    """Stop sharing this store. It keeps what it has."""
    context.require_person("leave a team")
    link = team_link(context)
    with suppress(OutageError):
        link.sync()
        link.remote.leave(link.store.origin)
    if unsent := link.unsent():
        context.warn(f"{count(unsent, 'event')} did not reach the server")
    files.remove(link.store.file(TEAM_FILE))
    return Left(link.membership.project)
