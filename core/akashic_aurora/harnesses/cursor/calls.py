"""The client's tool calls and results as Actions and Outcomes."""

from __future__ import annotations

from akashic_aurora.harnesses import tools
from akashic_aurora.harnesses.payloads import object_in, text_of
from akashic_aurora.store.actions import CANCELLED, EDIT, FAILED, OK, READ, SHELL, UNKNOWN, Outcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from akashic_aurora.store.actions import Action
    from akashic_aurora.store.project import Project

TOOLS = {"Shell": SHELL, "Read": READ, "Write": EDIT, "StrReplace": EDIT, "Delete": EDIT}
PATCH = "ApplyPatch"
MCP = "MCP:"
# An MCP tool's name leaves out its server. These are those of ours that act for an agent.
OURS = (
    "boot",
    "learn",
    "note",
    "rule_add",
    "bus_send",
    "bus_inbox",
    "lock",
    "unlock",
    "run",
)
# The documentation does not say which of these holds a file's name.
_PATH_KEYS = ("file_path", "path", "target_file")


def actions(project: Project, cwd: str, name: str, arguments: object, call: str) -> list[Action]:
    tool, given = TOOLS.get(name), object_in(arguments)
    if name == PATCH:
        patch = "\n".join(map(text_of, given.values())) if given else arguments
        return tools.patch_calls(project, cwd, patch, call)
    if tool == SHELL:
        return [tools.shell_call(project, cwd, given.get("command"), call)]
    if tool:
        return [tools.file_call(project, cwd, tool, path_in(given), call, given=given)]
    is_ours = name.startswith(MCP) and name.removeprefix(MCP) in OURS
    return [tools.other_call(name.replace(MCP, f"{MCP}aurora:") if is_ours else name, given, call)]


def completed(done: Action, output: object) -> Outcome:
    """A call that the client counts as a success, which a command that exits with 1 may be."""
    result = object_in(output)
    if result.get("isError"):
        return Outcome(done, FAILED, text_of(result.get("content")))
    if done.tool != SHELL:
        return Outcome(done, OK)
    code = result.get("exitCode")
    status = UNKNOWN if type(code) is not int else FAILED if code else OK
    streams = (text_of(result.get(name)) for name in ("output", "stdout", "stderr"))
    return Outcome(done, status, "\n".join(filter(None, streams)))


def errored(done: Action, error: str, kind: str, *, stopped: bool) -> Outcome:
    """A call that the client counts as an error, which includes those that never ran."""
    if stopped or kind == "permission_denied" or "Aurora stopped this" in error[:300]:
        return Outcome(done, CANCELLED)
    return Outcome(done, UNKNOWN if kind == "timeout" else FAILED, error)


def path_in(arguments: dict[str, Any]) -> str:
    return next(filter(None, (text_of(arguments.get(key)) for key in _PATH_KEYS)), "")
