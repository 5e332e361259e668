"""The `aurora task next` verb."""

from __future__ import annotations

from akashic_aurora.coordination import transitions
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Agent, Context
from akashic_aurora.verbs.task.moves import Lease
from akashic_aurora.verbs.task.views import TaskView, view


def next_(context: Context, *, ttl: Lease = "1h", agent: Agent = "") -> TaskView:
    """Pick the most urgent ready task and claim it, in one step. It exits 1 if there is none."""
    lease, store = arguments.duration(ttl, "--ttl"), context.store
    if not (
        claimed := store.exists() and transitions.claim_next(store, context.acting(agent), lease)
    ):
        raise AuroraError("no task is ready: `aurora task tree` shows what they wait for")
    return view(context, claimed)
