"""`aurora backup`: commit the ledger to a git repository of its own."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.backup import locations, saving
from akashic_aurora.backup.remotes import Remote
from akashic_aurora.util.errors import UsageError
from akashic_aurora.util.text import count
from akashic_aurora.verbs.base.context import Context, Result

SHORT = 10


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
    folder, target = locations.named(to) if to else None, Remote(remote) if remote else None
    if target and target.has_credentials:
        context.warn("the URL's credentials are used this once: give git a credential helper")
    return BackedUp(**vars(saving.back_up(context.project, folder, target, drop_remote=no_remote)))
