"""An agent's own `aurora mcp` process, through which a verb takes milliseconds."""

from __future__ import annotations

import json
import os
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from akashic_aurora.drills.stage import AURORA, require
from akashic_aurora.harnesses.claude_code import resident_hooks

KILLED = "the process was killed before it answered"


class Answer(NamedTuple):
    ok: bool
    text: str
    data: Any = None


class Client:
    """For one thread, though any may `kill` it. The next call then starts another process."""

    def __init__(self, root: Path) -> None:
        self.root = root
        # A command for the next process to be started under.
        self.wrapper: tuple[str, ...] = ()
        self._start()

    def call(self, verb: str, **arguments: object) -> Answer:
        return self._use("run", {"verb": verb, "arguments": arguments})

    def must(self, verb: str, **arguments: object) -> Any:
        answer = self.call(verb, **arguments)
        require(answer.ok, f"`{verb}` failed: {answer.text}")
        return answer.data

    def shell(self, session: str, command: str, error: str = "") -> str:
        """Tell the resident hooks of a command. Returns what they said."""
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        call |= {"launch": "claude-code", "session_id": session, "cwd": str(self.root)}
        call |= {"tool_use_id": os.urandom(8).hex()}
        ending: dict[str, object] = (
            {"hook_event_name": "PostToolUseFailure", "error": f"Exit code 1\n{error}"}
            if error
            else {"hook_event_name": "PostToolUse", "tool_response": {"stdout": "ok"}}
        )
        events = {"hook_event_name": "PreToolUse"}, ending
        return "".join(self._use(resident_hooks.TOOL, {**call, **each}).text for each in events)

    def kill(self) -> None:
        self.process.kill()

    def _start(self) -> None:
        pipe, command = subprocess.PIPE, [*self.wrapper, *AURORA, "mcp", "--json"]
        self.process = subprocess.Popen(command, cwd=self.root, stdin=pipe, stdout=pipe)
        self._is_greeted = False

    def _use(self, tool: str, arguments: dict[str, object]) -> Answer:
        if not self._is_greeted:
            about = {"capabilities": {}, "clientInfo": {"name": "drill", "version": "1"}}
            self._ask("initialize", {"protocolVersion": "2025-11-25"} | about)
            self._tell({"method": "notifications/initialized"})
            self._is_greeted = True
        if not (result := self._ask("tools/call", {"name": tool, "arguments": arguments})):
            self.process.communicate()
            self._start()
            return Answer(False, KILLED)
        text = result["content"][0]["text"]
        return Answer(not result.get("isError"), text, result.get("structuredContent"))

    def _ask(self, method: str, params: dict[str, Any]) -> Any:
        assert self.process.stdout
        self._tell({"id": 1, "method": method, "params": params})
        line = self.process.stdout.readline()
        return line.endswith(b"\n") and json.loads(line)["result"]

    def _tell(self, message: dict[str, object]) -> None:
        assert self.process.stdin
        with suppress(BrokenPipeError):
            self.process.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
            self.process.stdin.flush()
