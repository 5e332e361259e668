"""`aurora export`: print the active lessons and notes as JSON Lines that `import` reads."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any

from akashic_aurora.memory.lessons import listings
from akashic_aurora.store.masking import mask_fields
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.verbs.base.readers import is_person


@dataclass
class Exported(Result):
    lessons: list[dict[str, Any]]

    def text(self) -> str:
        return "\n".join(map(json.dumps, self.lessons))


def export(context: Context) -> Exported:
    """Print the active lessons and notes as JSON Lines that `import` reads."""
    entries = listings.active(context.store.index)
    if not is_person(context) and (held := sum(bool(e.lesson.held) for e in entries)):
        context.warn(f"held for a person, and left out: {held}. See `aurora triage`")
        entries = [entry for entry in entries if not entry.lesson.held]
    return Exported([mask_fields(e.lesson.portable | {"fix": e.lesson.fix}) for e in entries])
