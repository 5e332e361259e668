"""What the end of a live transcript says, and hook payloads do not.

They carry no exit code, and there is none for a rejected patch, an MCP error, or a command that
ended in the background.
"""

from __future__ import annotations

import mmap
from contextlib import suppress

from akashic_aurora.harnesses import tools
from akashic_aurora.harnesses.codex import rollout
from akashic_aurora.harnesses.payloads import fields_of, object_in, text_of
from akashic_aurora.store.actions import CANCELLED, FAILED, Outcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from akashic_aurora.store.project import Project

# A hook looks this far back. One reply would not do, as a poll of a process fires no event.
REPLIES = 3
WINDOW = 8 << 20
# Fewer than an actor remembers, or an old outcome would pass for news.
MAX_OUTCOMES = 64
MAX_BATCH = 128
_WANTED = (b"call_id", b"item_completed", b"task_started")
_SCRIPT_PATCH_ERROR = "Script error:\napply_patch verification failed"
_NOT_APPROVED = ("requires approval", "user rejected", "user cancelled")


class Recent:
    """The last few replies of the current turn."""

    def __init__(self, project: Project, cwd: str, path: str) -> None:
        self.outcomes: list[Outcome] = []
        # The calls of the latest reply, with those that its script made.
        self.reply: list[str] = []
        # The files that each command read.
        self.reads: dict[str, list[str]] = {}
        pairing, answered = rollout.Pairing(project, cwd), False
        for item in _items(path):
            kind, call = item.get("type"), rollout.call_of(item)
            outcomes = [each for _, each in pairing.feed(item, 0)] or _errors(item, call, pairing)
            if kind in rollout.CALLS:
                self.reply, answered = [call] if answered else [*self.reply, call], False
            answered |= kind in rollout.OUTPUTS
            self.reply = [*self.reply, *(each.action.call for each in outcomes)][-MAX_BATCH:]
            self.outcomes = [*self.outcomes, *outcomes][-MAX_OUTCOMES:]
            if isinstance(steps := item.get("parsed_cmd"), list):
                reads = (step for step in map(fields_of, steps) if step.get("type") == "read")
                self.reads[call] = [text_of(step.get("path")) for step in reads]

    def has(self, call: str) -> bool:
        return any(each.action.call == call for each in self.outcomes)


def _errors(item: dict[str, Any], call: str, pairing: rollout.Pairing) -> list[Outcome]:
    """An MCP error, or a patch whose rejection ended a script."""
    if item.get("type") == "McpToolCall" and item.get("status") == "failed":
        name = f"mcp__{text_of(item.get('server'))}__{text_of(item.get('tool'))}"
        fault = text_of(fields_of(item.get("error")).get("message"))
        stopped = rollout.is_refusal(fault) or any(words in fault for words in _NOT_APPROVED)
        error = fault or text_of(fields_of(item.get("result")).get("content"))
        return [Outcome(tools.other_call(name, {}, call), CANCELLED if stopped else FAILED, error)]
    output = text_of(item.get("output"))
    if output.startswith("Script failed") and (at := output.rfind(_SCRIPT_PATCH_ERROR)) >= 0:
        return [pairing.rejected(call, output[at:].partition("\n")[2])]
    return []


def _items(path: str) -> list[dict[str, Any]]:
    items: list[dict[str, Any]] = []
    replies, calling = 1, False
    for line in _lines_backwards(path):
        if any(word in line for word in _WANTED):
            row = object_in(line.decode(errors="replace"))
            item = rollout.item_of(fields_of(row.get("payload")))
            kind = item.get("type")
            if kind in rollout.OUTPUTS and calling:
                replies, calling = replies + 1, False
            if kind == "task_started" or replies > REPLIES:
                break
            calling |= kind in rollout.CALLS
            items.append(item)
    return items[::-1]


def _lines_backwards(path: str) -> Iterator[bytes]:
    """Whole lines only, and none if the file is missing or empty."""
    with (
        suppress(OSError, ValueError),
        open(path, "rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        first = max(len(data) - WINDOW, 0)
        end = data.rfind(b"\n", first)
        while end > first:
            start = data.rfind(b"\n", first, end)
            yield data[max(start + 1, first) : end]
            end = start
