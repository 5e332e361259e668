"""What an agent did and how it went, in terms that no harness owns."""

from __future__ import annotations

from akashic_aurora.store.masking import MASK, mask, mask_echoes
from akashic_aurora.util.text import clean, clip

SHELL = "shell"
READ = "read"
EDIT = "edit"

OK = "ok"
FAILED = "failed"
CANCELLED = "cancelled"
UNKNOWN = "unknown"

MAX_COMMAND = 2_000
MAX_TYPED = 200_000
MAX_CHANGE = 340
MAX_OUTPUT = 12_000
MASKING_MARGIN = 8_000


class Revision:
    """What an edit does to its file: gives it a `whole` text, `swaps` texts, or applies `hunks`."""

    __slots__ = ("hunks", "swaps", "whole")

    def __init__(
        self,
        whole: str | None = None,
        swaps: list[tuple[str, str]] | None = None,
        hunks: list[str] | None = None,
    ) -> None:
        self.whole = whole
        self.swaps = swaps or []
        self.hunks = hunks or []


class Action:
    """One tool call. `tool` is SHELL, READ, EDIT or the harness's name for any other tool.

    `path`, and the `folder` that a command runs in, are relative to the project root. `change` is
    the gist of a small edit, and `arguments` those of a call to one of Aurora's own MCP tools.
    Of any other tool's arguments only the names are kept, as `parameters`.
    Text is clipped and masked here, as it comes in, but for `typed`: that is the command whole,
    for the gate to judge, and is never kept. Nor is an edit's `revision`, which is None if the
    file goes or its next text cannot be told.
    """

    __slots__ = (
        "arguments",
        "call",
        "change",
        "command",
        "folder",
        "is_cut",
        "parameters",
        "path",
        "revision",
        "tool",
        "typed",
    )

    def __init__(
        self,
        tool: str,
        *,
        command: str = "",
        path: str = "",
        call: str = "",
        change: str = "",
        folder: str = "",
        arguments: str = "",
        parameters: str = "",
        revision: Revision | None = None,
    ) -> None:
        self.tool = tool
        self.typed = clip(command, MAX_TYPED)
        self.is_cut = len(command) > MAX_TYPED
        self.command = admit(command, MAX_COMMAND)
        self.path = admit(path, MAX_COMMAND)
        self.folder = admit(folder, MAX_COMMAND)
        self.call = call
        self.change = admit(change, MAX_CHANGE)
        self.arguments = admit(arguments, MAX_COMMAND)
        self.parameters = admit(parameters, MAX_CHANGE)
        self.revision = revision


class Outcome:
    """How an action went: OK, FAILED, CANCELLED or UNKNOWN. `pending` means it may yet report.

    `reason` is what the person typed as they rejected it.
    """

    __slots__ = ("action", "output", "pending", "reason", "status")

    def __init__(
        self,
        action: Action,
        status: str,
        output: str = "",
        *,
        pending: bool = False,
        reason: str = "",
    ) -> None:
        self.action = action
        self.reason = admit(reason, MAX_OUTPUT)
        self.status = status
        if status != OK and MASK in action.command:
            output = mask_echoes(output, clip(action.typed, MAX_COMMAND + MASKING_MARGIN))
        # The output of a success is at most glanced at and never kept, so it skips the masking.
        self.output = clip(output, MAX_OUTPUT) if status == OK else admit(output, MAX_OUTPUT)
        self.pending = pending


def change_between(old: list[str], new: list[str]) -> str:
    """The lines that differ, as a diff without indentation, or "" if that is too long to quote."""
    old, new = ([line.strip() for line in lines if line.strip()] for lines in (old, new))
    kept = set(old).intersection(new)
    removed = [f"- {line}" for line in old if line not in kept]
    added = [f"+ {line}" for line in new if line not in kept]
    if added and not removed:  # an insertion means little without the line that it belongs to
        after = new[new.index(added[-1][2:]) + 1 :]
        added += [f"  {line}" for line in after[:1]]
    change = "\n".join(dict.fromkeys(removed + added))
    return change if len(change) <= MAX_CHANGE else ""


def admit(text: str, limit: int) -> str:
    """Outside text made fit to keep: clipped, printable and masked."""
    # Masking sees more than is kept, so that the final cut cannot disguise a secret.
    return clip(mask(clean(clip(text, limit + MASKING_MARGIN))).strip(), limit) if text else ""
