"""Playing Claude Code against its installed command hooks, for `demo`."""

from __future__ import annotations

import json
import os
from typing import Any

from akashic_aurora.harnesses import probing
from akashic_aurora.harnesses.claude_code.wiring import WIRING
from akashic_aurora.harnesses.site import Site
from akashic_aurora.store.project import Project
from akashic_aurora.util.errors import AuroraError


class Rehearsal:
    """One session in which we play the client."""

    def __init__(self, project: Project, session: str) -> None:
        self._project = project
        self._base = {"session_id": session, "prompt_id": session, "cwd": project.root}
        self._hooks = WIRING.installed(Site(project)).hooks

    def fire(self, event: str, **fields: Any) -> str:
        """The context that the model would get."""
        payload, project = self._base | {"hook_event_name": event} | fields, self._project
        answer = probing.fire(self._hooks[event], payload, project.root, project.store)
        if answer.fault:
            raise AuroraError(f"the hook failed: {answer.fault}")
        reply = json.loads(answer.output or "{}")
        return str(reply.get("hookSpecificOutput", {}).get("additionalContext", ""))

    def report(self, command: str, status: int, output: str) -> str:
        """Fire the events of a shell call that ended so, and return what the model would get."""
        call = {
            "tool_name": "Bash",
            "tool_input": {"command": command},
            "tool_use_id": os.urandom(8).hex(),
        }
        result = f"Exit code {status}\n{output}" if status else output
        answers = [
            self.fire("PreToolUse", **call),
            self.fire("PostToolUseFailure", **call, error=result)
            if status
            else self.fire("PostToolUse", **call, tool_response={"stdout": output}),
            self.fire("PostToolBatch", tool_calls=[call | {"tool_response": result}]),
        ]
        return "\n".join(filter(None, answers))
