"""`aurora space mount`: let a space read a folder, as /mounts/NAME. Only a person may."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from akashic_aurora.space import mounts
from akashic_aurora.space.paths import MOUNTS
from akashic_aurora.space.spaces import MAIN, Request
from akashic_aurora.space.transaction import Transaction
from akashic_aurora.space.walking import MissingError
from akashic_aurora.store.masking import mask
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.verbs.base.context import Context
from akashic_aurora.verbs.space.requests import Answer, Name, submit


def mount(
    context: Context,
    name: Annotated[str, "Its name under /mounts."],
    folder: Annotated[Path | None, "The folder."] = None,
    *,
    remove: Annotated[bool, "Take the mount away."] = False,
    space: Name = MAIN,
) -> Answer:
    """Let a space read a folder, as /mounts/NAME. Only a person may."""
    context.require_person("mount a folder")
    if remove == bool(folder):
        raise UsageError("give the folder, or else --remove")
    if not name.replace("-", "_").isidentifier() or mask(name) != name:
        raise UsageError("a mount's name is a word, such as docs")
    if name in mounts.BUILT_IN:
        raise AuroraError(f"/mounts/{name} is built in: choose another name")
    source = folder and mounts.chosen_folder(context.project, folder)

    def work(transaction: Transaction) -> None:
        if source:
            transaction.put((MOUNTS, name), mounts.descriptor(source))
        elif transaction.tree.row((MOUNTS, name)):
            transaction.drop((MOUNTS, name))
        else:
            raise MissingError((MOUNTS, name))

    return submit(context, space, "", Request("mount", work))
