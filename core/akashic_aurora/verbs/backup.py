"""Verbs that back the ledger up and bring it back."""

from __future__ import annotations

import shlex
from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.backup import places, restoring, saving, sources
from akashic_aurora.backup.remotes import Remote
from akashic_aurora.backup.repository import Point
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.util.text import count, table
from akashic_aurora.verbs.base.context import Context, Result

SHORT = 10
LISTED = 30


@dataclass
class BackedUp(saving.Saved, Result):
    def text(self) -> str:
        point = f"{self.commit[:SHORT]} in {self.folder}"
        if self.changed:
            lines = [f"Backed up {count(self.events, 'event')} as {point}."]
        else:
            lines = [f"Nothing new since {point}." if self.commit else "The ledger is empty."]
        if self.events < self.events_before:
            lines.append(
                f"The point before it has {self.events_before:,}: see `aurora restore --list`."
            )
        if self.pushed:
            lines.append(f"{self.remote} has it too.")
        return "\n".join(lines)

    def failure(self) -> str:
        return self.push_error and f"the backup is kept here, but not pushed: {self.push_error}"


def backup(
    context: Context,
    *,
    to: Annotated[str, "The backup's folder. Default: one in your data folder."] = "",
    remote: Annotated[str, "A git URL or path to push each backup to."] = "",
    no_remote: Annotated[bool, "Stop pushing to the remembered remote."] = False,
) -> BackedUp:
    """Commit the ledger to a git repository of its own.

    The folder and the remote are remembered for this store. An unchanged ledger makes no commit.
    """
    if remote and no_remote:
        raise UsageError("give --remote or --no-remote, not both")
    folder, target = places.named(to) if to else None, Remote(remote) if remote else None
    if target and target.has_credentials:
        context.warn("the URL's credentials are used this once: give git a credential helper")
    return BackedUp(**vars(saving.back_up(context.project, folder, target, drop_remote=no_remote)))


@dataclass
class Points(Result):
    source: str
    points: list[Point]
    kept: list[str]

    def text(self) -> str:
        rows = [[e.commit[:SHORT], e.time, count(e.events, "event")] for e in self.points[:LISTED]]
        lines = [f"In {self.source}:", table(rows)] if rows else [f"No points in {self.source}."]
        if older := self.points[LISTED:]:
            lines.append(f"And {len(older):,} more, back to {older[-1].time}: --json lists all.")
        if self.kept:
            lines += ["Ledgers that restores kept, for --source:", *self.kept]
        return "\n".join(lines)


@dataclass
class BroughtBack(restoring.Restored, Result):
    def text(self) -> str:
        point = f"{self.point.commit[:SHORT]} ({self.point.time}) in " if self.point else ""
        lines = [f"Restored {count(self.events, 'event')} from {point}{self.source}."]
        if self.kept:
            undo = f"aurora restore --source {shlex.quote(self.kept)}"
            lines.append(f"The ledger that was here is kept. To bring it back: {undo}")
        if self.forgets:
            lines.append(
                f"What was forgotten since was erased again, from {count(self.erased, 'record')}."
                " A forgotten text is still in any record that was not in the store at the time:"
                " to be sure, repeat `aurora forget --text`."
            )
        return "\n".join(lines)


def restore(
    context: Context,
    point: Annotated[
        str, "A commit, or a time such as 2026-03-01 or '2h ago'. Default: latest."
    ] = "",
    *,
    source: Annotated[str, "A backup's folder or remote, or a ledger that a restore kept."] = "",
    list: Annotated[bool, "Show the points, and change nothing."] = False,
) -> BroughtBack | Points:
    """Bring the ledger back to a point in its backup, and keep the present one.

    What was forgotten stays forgotten, and locks stay as they are now.
    """
    context.require_person("restore a backup")
    if list:
        if point:
            raise UsageError("--list shows every point: name none")
        with sources.opened(context.project, source) as found:
            points = found.repository.points() if isinstance(found, sources.Backup) else []
            return Points(found.name, points, [*map(str, places.kept(context.project))])
    restored = restoring.restore(context.project, context.warn, point.strip(), source)
    try:
        context.store.index.catch_up()  # or hooks would go without lessons until it is rebuilt
    except AuroraError as error:
        context.warn(f"the ledger is restored, but not yet indexed: {error}")
    return BroughtBack(**vars(restored))
