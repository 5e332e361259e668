"""The `aurora space restore` verb."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Annotated

from akashic_aurora.space import snapshots
from akashic_aurora.space.spaces import MAIN, Request
from akashic_aurora.verbs.base.context import Context
from akashic_aurora.verbs.base.input_files import read_bytes
from akashic_aurora.verbs.space.requests import Answer, Expect, Name, submit


def restore(
    context: Context,
    file: Annotated[Path, "What `space snapshot` wrote, or - for stdin."],
    *,
    expect: Expect = None,
    space: Name = MAIN,
) -> Answer:
    """Check a snapshot, and commit its state as a space's next version. Only a person may.

    Its mounts come back detached. The version before it stays in the history.
    """
    context.require_person("restore a space")
    work = partial(snapshots.restore, snapshots.load(read_bytes(context, file)))
    return submit(context, space, "", Request("restore", work, expect=expect))
