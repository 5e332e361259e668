"""`aurora space remove`: remove a value or a script from a space, with all that is below it."""

from __future__ import annotations

from akashic_aurora.space.spaces import MAIN, Request
from akashic_aurora.verbs.base.context import Agent, Context
from akashic_aurora.verbs.space.requests import (
    Answer,
    Expect,
    Name,
    Place,
    RequestId,
    limit_change,
    submit,
)


def remove(
    context: Context,
    path: Place,
    *,
    expect: Expect = None,
    request: RequestId = "",
    space: Name = MAIN,
    agent: Agent = "",
) -> Answer:
    """Remove a value or a script from a space, with all that is below it."""
    work = limit_change(context, path) or (lambda transaction: transaction.remove(path))
    return submit(context, space, agent, Request("remove", work, path, expect, request))
