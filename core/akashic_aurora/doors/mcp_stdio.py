"""The MCP server's stdio transport, with hook events taken off on the way in.

An event answered here skips the protocol library's validation and its hops between threads, which
would cost more than the event's own work.
"""

from __future__ import annotations

import io
import json
import os
import threading
from contextlib import suppress
from functools import partial

from akashic_aurora.doors.resident import Resident
from akashic_aurora.harnesses.claude_code import resident_hooks
from akashic_aurora.harnesses.payloads import fields_of

# Claude Code and Codex put these on the calls of a model, and never on those of a hook.
CALL_IDS = ("claudecode/toolUseId", "callId")
_MARK = f'"{resident_hooks.TOOL}"'.encode()


class Wire(io.TextIOBase):
    """It takes both descriptors over, so that no stray print or child process can reach them."""

    def __init__(self, resident: Resident) -> None:
        self._resident = resident
        self._incoming, self._outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        self._writing = threading.Lock()
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        while (line := self._incoming.readline()) and self._took_event(line):
            pass
        return line.decode(errors="replace")

    def write(self, text: str, /) -> int:
        with self._writing:
            self._outgoing.write(text.encode())
            self._outgoing.flush()
        return len(text)

    def _took_event(self, line: bytes) -> bool:
        request = {}
        with suppress(ValueError, RecursionError):
            request = fields_of(json.loads(line.decode(errors="replace")) if _MARK in line else {})
        call = fields_of(request.get("params"))
        is_event = request.get("method") == "tools/call" and call.get("name") == resident_hooks.TOOL
        by_model = any(key in fields_of(call.get("_meta")) for key in CALL_IDS)
        if not is_event or by_model or "id" not in request:
            return False
        self._resident.submit(fields_of(call.get("arguments")), partial(self._reply, request["id"]))
        return True

    def _reply(self, request: object, text: str) -> None:
        result = {"content": [{"type": "text", "text": text}], "resultType": "complete"}
        self.write(json.dumps({"jsonrpc": "2.0", "id": request, "result": result}) + "\n")
