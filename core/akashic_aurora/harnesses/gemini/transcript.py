"""The model reply that is being carried out, read from the end of the session's transcript.

Payloads do not say which call they are about, nor who made it. But the client writes a reply's
calls down before it runs any of them, and their results only once all have finished.
"""

from __future__ import annotations

import json
import os
from contextlib import suppress

from akashic_aurora.harnesses.payloads import fields_of, text_of
from akashic_aurora.util.text import first

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

WINDOW = 256 << 10
FINISHED = ("success", "error", "cancelled")
DELEGATE = "invoke_agent"


class Running:
    """The main agent's unfinished calls, and the place among them of one that a hook is told of."""

    def __init__(self, path: str, name: str, arguments: object) -> None:
        calls = [each for each in _latest_calls(path) if each.get("status") not in FINISHED]
        self.ids = [text_of(each.get("id")) for each in calls]
        # A reply can hold the very same call more than once.
        self.alike = _ids([c for c in calls if c.get("args") == arguments], name)
        # A call that the main agent did not make, while it waits for a subagent, is the subagent's.
        self.subagent = "" if self.alike else first(_ids(calls, DELEGATE))


def calls_in(row: object) -> list[dict[str, Any]]:
    calls = fields_of(row).get("toolCalls")
    return [*map(fields_of, calls)] if isinstance(calls, list) else []


def _ids(calls: list[dict[str, Any]], name: str) -> list[str]:
    return [text_of(each.get("id")) for each in calls if each.get("name") == name]


def _latest_calls(path: str) -> list[dict[str, Any]]:
    if not os.path.isfile(path):
        return []
    with suppress(OSError, ValueError, RecursionError), open(path, "rb") as file:
        file.seek(max(os.path.getsize(path) - WINDOW, 0))
        before, key, after = file.read(WINDOW).rpartition(b'"toolCalls":')
        return calls_in(json.loads(before.rpartition(b"\n")[2] + key + after.partition(b"\n")[0]))
    return []
