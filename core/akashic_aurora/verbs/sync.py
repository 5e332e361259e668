"""`aurora sync`: push to the team's server and pull from it, once."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.team.link import Link
from akashic_aurora.team.progress import Healing
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.text import count
from akashic_aurora.verbs.base.context import Context, Result


@dataclass
class Synced(Result):
    pushed: int
    pulled: int
    healed: Healing | None

    def text(self) -> str:
        lines = [f"Pushed {count(self.pushed, 'event')}, and pulled {self.pulled:,}."]
        return "\n".join(lines + ([f"Healed, as {self.healed.describe()}."] if self.healed else []))


def sync(
    context: Context,
    *,
    stop_waiting: Annotated[
        bool, "After the server lost data, allow decisions without the members yet to sync."
    ] = False,
) -> Synced:
    """Push to the team's server and pull from it, once.

    Hooks and verbs do this by themselves. If the two sides have diverged, it heals them, and says
    which supplied what.
    """
    if stop_waiting:
        context.require_person("end the wait for other members")
    link = team_link(context)
    done = link.sync()
    if stop_waiting:
        link.remote.stop_waiting()
    return Synced(done.pushed, done.pulled, done.healed)


def team_link(context: Context) -> Link:
    context.syncs = False
    if not (context.store and context.team):
        raise AuroraError("this store is in no team: run `aurora team join URL --project NAME`")
    return context.team
