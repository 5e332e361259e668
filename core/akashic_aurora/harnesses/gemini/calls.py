"""The client's tool calls and results as Actions and Outcomes."""

from __future__ import annotations

import json
import os
from contextlib import suppress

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
    from akashic_aurora.store.project import Project

TOOLS = {"run_shell_command": SHELL, "read_file": READ, "replace": EDIT, "write_file": EDIT}
# The lines that may follow a command's output, from the last to the first.
_TRAILER = ("Process Group PGID", "Background PIDs", "Signal", "Exit Code")
# How the client starts the error of a call that never ran.
_REFUSED = ("Tool execution ", "Agent execution stopped", "[Operation Cancelled]")


def action(project: Project, cwd: str, name: object, arguments: object, call: str) -> Action:
    tool, given = TOOLS.get(text_of(name)), fields_of(arguments)
    if tool == SHELL:
        return tools.shell_call(project, folder(cwd, given), given.get("command"), call)
    if tool:
        return tools.file_call(project, cwd, tool, given.get("file_path"), call, given=given)
    return tools.other_call(name, given, call)


def folder(cwd: str, arguments: object) -> str:
    """Where a call runs."""
    inner = text_of(fields_of(arguments).get("dir_path")).replace("\0", "")
    return os.path.join(cwd, inner) if inner else cwd


def completed(done: Action, result: str) -> Outcome:
    """A call that the client counts as a success, as it does any command that it could start."""
    if done.tool != SHELL:
        return Outcome(done, OK)
    if result.startswith("<untrusted_context"):
        result = result.partition("\n")[2]
    result = result.rstrip().removesuffix("\n</untrusted_context>")
    if result.startswith("Command was cancelled"):
        return Outcome(done, CANCELLED)
    if result.startswith("Command was automatically cancelled"):
        output = result.partition("\n")[2]
        return Outcome(done, UNKNOWN, f"Command timed out\n{output}")
    trailer = {}
    for label in _TRAILER:
        rest, _, last = result.rpartition("\n")
        if last.startswith(f"{label}: "):
            result, trailer[label] = rest, last.partition(": ")[2]
    output = "" if result == "Output: (empty)" else result.removeprefix("Output: ")
    # A background launch has no trailer, and nor has output that a model has summarised.
    if not trailer or "Signal" in trailer:
        return Outcome(done, UNKNOWN)
    return Outcome(done, OK if trailer.get("Exit Code", "0") == "0" else FAILED, output)


def errored(done: Action, error: str) -> Outcome:
    if error.startswith(_REFUSED):
        return Outcome(done, CANCELLED, error)
    return Outcome(done, FAILED, _said_by_server(error) or error)


def _said_by_server(error: str) -> str:
    """An MCP server's own words, which the client buries in a dump of the call and its answer."""
    if error.startswith("MCP tool "):
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            [part] = json.loads(error.rpartition(" with response: ")[2])
            return text_of(part["functionResponse"]["response"]["content"])
    return ""
