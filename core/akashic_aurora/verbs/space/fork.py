"""The `aurora space fork` verb."""

from __future__ import annotations

from typing import Annotated

from akashic_aurora.space.spaces import MAIN, Space
from akashic_aurora.verbs.base.context import Agent, Context
from akashic_aurora.verbs.space.list import SpaceView
from akashic_aurora.verbs.space.requests import At


def fork(
    context: Context,
    name: Annotated[str, "The new space."],
    *,
    at: At = None,
    space: Annotated[str, "The space to fork."] = MAIN,
    agent: Agent = "",
) -> SpaceView:
    """Start a space with another's memory and scripts, which then change apart."""
    return SpaceView.of(Space(context.store, space, context.acting(agent)).fork(name, at))
