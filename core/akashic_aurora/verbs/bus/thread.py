"""`aurora bus thread`: show a whole conversation."""

from __future__ import annotations

from typing import Annotated

from akashic_aurora.coordination import bus, messages
from akashic_aurora.verbs.base.context import Context
from akashic_aurora.verbs.bus.views import Mail, listing


def thread(context: Context, id: Annotated[str, "Any message in the thread."]) -> Mail:
    """Show a whole conversation."""
    index = context.store.index
    return listing(context, messages.in_thread(index, bus.find(index, id).thread))
