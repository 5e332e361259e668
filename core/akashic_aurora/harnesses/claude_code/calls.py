"""The client's tool calls and results as Actions and Outcomes."""

from __future__ import annotations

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

TOOLS = {
    "Bash": SHELL,
    "PowerShell": SHELL,
    "Read": READ,
    "Edit": EDIT,
    "Write": EDIT,
    "MultiEdit": EDIT,
    "NotebookEdit": EDIT,
}
REJECTED = "The user doesn't want to proceed with this tool use."
# The client's own words for a call that was refused or stopped. They are looked for at the start.
_STOPPED = (
    "the user doesn't want to",
    "[request interrupted",
    "interrupted by user",
    "permission to use",
    "permission for this",
    "requested permissions",
    "requires approval",
    "require approval",
    "denied by your permission",
    "was blocked",
    "hook error:",
    "aurora stopped this",
    "blocked by hook",
    "sibling tool call errored",
    "cancelled: parallel tool call",
)


def action(project: Project, cwd: str, name: object, arguments: object, call: object) -> Action:
    tool, given, call_id = TOOLS.get(text_of(name)), fields_of(arguments), text_of(call)
    if tool == SHELL:
        return tools.shell_call(project, cwd, given.get("command"), call_id)
    if tool:
        path = given.get("file_path") or given.get("notebook_path")
        return tools.file_call(project, cwd, tool, path, call_id, given=given)
    return tools.other_call(name, given, call_id)


def completed(done: Action, arguments: object, response: object) -> Outcome:
    """A call that the client counts as a success."""
    result = fields_of(response)
    if result.get("interrupted"):
        return Outcome(done, CANCELLED)
    in_background = done.tool == SHELL and fields_of(arguments).get("run_in_background")
    if in_background or result.get("backgroundTaskId") or result.get("isAsync"):
        return Outcome(done, UNKNOWN, pending=True)
    if done.tool != SHELL:
        return Outcome(done, OK)
    output = f"{text_of(result.get('stdout'))}\n{text_of(result.get('stderr'))}"
    return Outcome(done, OK, output if result else text_of(response))


def errored(done: Action, error: str, *, stopped: bool = False) -> Outcome:
    """A call that the client counts as an error, which includes those that never ran."""
    ran = error.startswith("Exit code ")
    opening = error[:300].lower()
    refused = not ran and any(words in opening for words in _STOPPED)
    if stopped or refused or "[request interrupted" in opening:
        return Outcome(done, CANCELLED, error, reason=_reason(done, error))
    if "command timed out" in opening:
        return Outcome(done, UNKNOWN, error)
    return Outcome(done, FAILED, error)


def _reason(done: Action, error: str) -> str:
    """What the person typed as they rejected a call.

    A result could imitate a rejection. Those of `TOOLS` have an event of their own, which comes
    first, and the client words a plan's itself. No other tool is believed.
    """
    if not (error.startswith(REJECTED) and done.tool in (*TOOLS.values(), "ExitPlanMode")):
        return ""
    return error.partition("the user said:")[2].partition("\n\nNote: The user's next")[0]
