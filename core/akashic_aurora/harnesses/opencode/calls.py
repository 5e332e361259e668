"""The client's tool calls and results as Actions and Outcomes, live or from its database."""

from __future__ import annotations

import os

from akashic_aurora.harnesses import tools
from akashic_aurora.harnesses.payloads import fields_of, text_of
from akashic_aurora.store.actions import (
    CANCELLED,
    EDIT,
    FAILED,
    OK,
    READ,
    SHELL,
    UNKNOWN,
    Action,
    Outcome,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from akashic_aurora.store.project import Project

TOOLS = {"bash": SHELL, "read": READ, "edit": EDIT, "write": EDIT, "apply_patch": EDIT}
# The client's words, and ours, for a call that was refused or stopped.
_STOPPED = (
    "the user rejected permission",
    "the user has specified a rule",
    "the user dismissed",
    "tool execution aborted",
    "task cancelled",
    "aurora stopped this",
)
# How the text starts that the plugin adds to a result.
_OURS = ("\n\n<aurora-", "\n\nAurora: ")


def folder(cwd: str, arguments: object) -> str:
    """Where a call runs."""
    inside = text_of(fields_of(arguments).get("workdir")).replace("\0", "")
    return os.path.join(cwd, inside) if inside else cwd


def actions(project: Project, cwd: str, name: object, arguments: object, call: str) -> list[Action]:
    """One, unless it is a patch to several files."""
    tool, given = TOOLS.get(text_of(name)), fields_of(arguments)
    if name == "apply_patch":
        return tools.patch_calls(project, cwd, given.get("patchText"), call)
    if tool == SHELL:
        return [tools.shell_call(project, folder(cwd, given), given.get("command"), call)]
    if tool:
        return [tools.file_call(project, cwd, tool, given.get("filePath"), call, given=given)]
    return [tools.other_call(name, given, call)]


def outcomes(project: Project, cwd: str, part: dict[str, Any], call: str) -> list[Outcome]:
    """How the call in a message's tool part went. There are none until it has finished."""
    state = fields_of(part.get("state"))
    done = actions(project, cwd, part.get("tool"), state.get("input"), call)
    if state.get("status") == "error":
        return [errored(done, text_of(state.get("error")))]
    return completed(done, state) if state.get("status") == "completed" else []


def completed(done: list[Action], result: dict[str, Any]) -> list[Outcome]:
    """A call that returned, as a command does whatever its exit status."""
    metadata = fields_of(result.get("metadata"))
    if done[0].tool == SHELL:
        return [_ran(done[0], split_ours(text_of(result.get("output")))[0], metadata.get("exit"))]
    # A call that the client cannot parse is handed to a tool named `invalid`, which succeeds.
    unproven = done[0].tool == "invalid" or metadata.get("background")
    return [Outcome(action, UNKNOWN if unproven else OK) for action in done]


def errored(done: list[Action], error: str) -> Outcome:
    """A call that threw, which includes those that never ran. A patch fails as a whole."""
    error = split_ours(error)[0]
    action = next((each for each in done if each.path and each.path in error), done[0])
    opening = error[:300].lower()
    if opening == "cancelled" or any(words in opening for words in _STOPPED):
        return Outcome(action, CANCELLED, error)
    return Outcome(action, UNKNOWN if "request timed out" in opening else FAILED, error)


def split_ours(text: str) -> tuple[str, str]:
    """What a tool said, and what Aurora added."""
    cut = min((text.index(start) for start in _OURS if start in text), default=len(text))
    return text[:cut], text[cut:]


def _ran(action: Action, text: str, status: object) -> Outcome:
    output, _, remarks = text.partition("\n\n<shell_metadata>\n")
    if output.startswith("...output truncated..."):
        output = output.split("\n\n", 2)[-1]
    output = output.removeprefix("(no output)")
    if type(status) is int:
        return Outcome(action, FAILED if status else OK, output)
    if "exceeding timeout" in remarks:
        return Outcome(action, UNKNOWN, f"Command timed out\n{output}")
    return Outcome(action, CANCELLED if "User aborted" in remarks else UNKNOWN, output)
