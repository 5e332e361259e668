"""`aurora bus dead`: list the dead letters: messages whose last deadline passed with no answer."""

from __future__ import annotations

from akashic_aurora.coordination import bus, messages
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Context
from akashic_aurora.verbs.bus.views import Limit, Mail, listing


def dead(context: Context, *, limit: Limit = 20) -> Mail:
    """List the dead letters: messages whose last deadline passed with no answer."""
    bus.chase(context.store)
    return listing(context, messages.dead_letters(context.store.index, arguments.limit(limit)))
