"""Commands and edits from the rows of a transcript, which Codex calls a rollout.

A result may be written twice, as an event and as the output that the model got. The first counts.
"""

from __future__ import annotations

import re

from akashic_aurora.harnesses import tools
from akashic_aurora.harnesses.payloads import fields_of, object_in, text_of
from akashic_aurora.store.actions import CANCELLED, EDIT, FAILED, OK, UNKNOWN, Outcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from akashic_aurora.store.project import Project

CALLS = ("function_call", "custom_tool_call")
OUTPUTS = ("function_call_output", "custom_tool_call_output")
PATCH_OPENING = "*** Begin Patch"
MAX_WAITING = 200
MAX_HUNKS = 8
_SHELL_TOOLS = ("exec_command", "shell", "shell_command", "container.exec")
_EXIT = r"(?:Process exited with code|Exit code:|exit code:|exit_code:) (-?\d+)"
_RUNNING = "Process running with session ID "
_PATCHED_FILE = r"(?m)^\*\*\* (?:Update|Add|Delete) File: (.+)$"
_BLAMED_FILE = r"(?m)Failed to (?:find .*? in|read file to update|read) (.+?)(?::$|: |$)"
_STOPPED = ("aborted", "rejected by user", "command rejected", "blocked by")
# By exit code. None stands for a call that never ran, and 124 and -1 for one that was killed.
_STATUS = {0: OK, None: CANCELLED, 130: CANCELLED, 124: UNKNOWN, -1: UNKNOWN}


class Pairing:
    """Joins each result to the row that made the call."""

    def __init__(self, project: Project, cwd: str) -> None:
        self._project = project
        self._cwd = cwd
        # Calls that await their result: the offset of their row, and their command or patch.
        self.waiting: dict[str, tuple[int, str, str]] = {}
        # The call that started each process which outlived it, and the call that each poll is for.
        self._processes: dict[str, str] = {}
        self._polls: dict[str, str] = {}

    def feed(self, payload: dict[str, Any], offset: int) -> list[tuple[int, Outcome]]:
        """The outcomes that a row's payload completes, each with the offset of its call."""
        item = item_of(payload)
        kind, call = item.get("type"), call_of(item)
        began = self.waiting.get(call, (offset,))[0]
        outcomes = []
        if kind in CALLS:
            self._called(item, call, offset)
        elif kind in OUTPUTS:
            outcomes = self._answered(self._polls.pop(call, call), text_of(item.get("output")))
        elif kind in ("exec_command_end", "CommandExecution") and "exit_code" in item:
            known = self.waiting.pop(call, None)
            # An event for a call that is no longer waiting repeats a result that we have had.
            if known or kind == "CommandExecution":
                command = (known[1] if known else "") or _command(item)
                code = None if item.get("status") == "declined" else item["exit_code"]
                output = text_of(item.get("aggregated_output"))
                outcomes = [self._ran(call, command, code, output, _folder(item))]
        elif kind == "FileChange" and item.get("status") == "completed":
            self.waiting.pop(call, None)
            changes = fields_of(item.get("changes")).items()
            diffs = {path: text_of(fields_of(each).get("unified_diff")) for path, each in changes}
            outcomes = self._edits(call, diffs)
        return [(began, outcome) for outcome in outcomes]

    def rejected(self, call: str, error: str, patch: str = "") -> Outcome:
        """A patch that did not apply, as a failed edit of the file that is to blame."""
        named = re.search(_BLAMED_FILE, error[:2000]) or re.search(_PATCHED_FILE, patch)
        action = tools.file_call(self._project, self._cwd, EDIT, named and named[1], call)
        return Outcome(action, CANCELLED if is_refusal(error) else FAILED, error)

    def _called(self, item: dict[str, Any], call: str, offset: int) -> None:
        name, arguments = item.get("name"), object_in(item.get("arguments"))
        command = _command(arguments) if name in _SHELL_TOOLS else ""
        if name == "write_stdin":
            self._polls[call] = self._processes.get(str(arguments.get("session_id")), call)
        elif name == "apply_patch" or PATCH_OPENING in command:
            patch = text_of(item.get("input") or arguments.get("input")) or command
            self.waiting[call] = offset, "", patch
        elif command:
            self.waiting[call] = offset, command, ""
        if len(self.waiting) > MAX_WAITING:
            del self.waiting[next(iter(self.waiting))]

    def _answered(self, call: str, text: str) -> list[Outcome]:
        if call not in self.waiting:
            return []
        if process := text[:300].partition("\nOutput:\n")[0].partition(_RUNNING)[2]:
            self._processes[process.partition("\n")[0]] = call
            return []
        _, command, patch = self.waiting.pop(call)
        code, output = _result(text)
        if command:
            return [self._ran(call, command, code, output)]
        if code != 0 and not output.startswith("Success"):
            return [self.rejected(call, output, patch)]
        _, *parts = re.split(_PATCHED_FILE, patch)
        return self._edits(call, dict(zip(parts[::2], parts[1::2], strict=True)))

    def _edits(self, call: str, diffs: dict[str, str]) -> list[Outcome]:
        """One edit for each hunk, so that a lesson can quote just the hunk that it is about."""
        hunks = [
            (path, tools.hunk_change(hunk.split("\n")[1:]))
            for path, diff in diffs.items()
            for hunk in f"\n{diff}".split("\n@@")[1 : MAX_HUNKS + 1] or [diff]
        ]
        ids = [call, *(f"{call}/{number}" for number in range(1, len(hunks)))]
        return [
            Outcome(tools.file_call(self._project, self._cwd, EDIT, path, own, change), OK)
            for own, (path, change) in zip(ids, hunks, strict=False)
        ]

    def _ran(self, call: str, command: str, code: object, output: str, cwd: str = "") -> Outcome:
        action = tools.shell_call(self._project, cwd or self._cwd, command, call)
        status = _STATUS.get(code, FAILED) if isinstance(code, int | None) else UNKNOWN
        return Outcome(action, status, output)


def item_of(payload: dict[str, Any]) -> dict[str, Any]:
    return fields_of(payload.get("item")) if payload.get("type") == "item_completed" else payload


def call_of(item: dict[str, Any]) -> str:
    return text_of(item.get("call_id") or item.get("id"))


def is_refusal(text: str) -> bool:
    """Whether Codex's own words say that a call was denied or interrupted."""
    return any(words in text[:200].lower() for words in _STOPPED)


def _result(text: str) -> tuple[object, str]:
    """The exit code and the output, out of the text that the model got."""
    if text.startswith("{") and (wrapped := object_in(text)):
        return fields_of(wrapped.get("metadata")).get("exit_code"), text_of(wrapped.get("output"))
    header, found, output = text.partition("\nOutput:\n")
    if not found and is_refusal(text):
        return None, text
    exited = re.search(_EXIT, header[:2000])
    return int(exited[1]) if exited else 1, output if found else text


def _command(arguments: dict[str, Any]) -> str:
    """A command line, without the `bash -lc` that Codex wraps it in."""
    given = arguments.get("cmd") or arguments.get("command")
    if not isinstance(given, list):
        return text_of(given)
    words = [*map(text_of, given)]
    if len(words) == 3 and words[1] in ("-lc", "-c", "-Command"):
        return words[2]
    import shlex

    return shlex.join(words)


def _folder(item: dict[str, Any]) -> str:
    place = text_of(item.get("cwd"))
    if place.startswith("file://") and "%" in place:
        from urllib.parse import unquote

        place = unquote(place)
    return place.removeprefix("file://").replace("\0", "")
