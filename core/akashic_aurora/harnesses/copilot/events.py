"""Hook payloads as Signals, and replies in the shape that the client delivers.

A payload is in camelCase, or in snake_case when the client runs one of Claude Code's hooks. Both
must give the same Signal, so that an event which comes both ways counts once.
"""

from __future__ import annotations

import json
import os
import time

from akashic_aurora.harnesses.copilot import calls
from akashic_aurora.harnesses.copilot.replies import LatestReply
from akashic_aurora.harnesses.hooks import MAX_PROMPT, HookEvent
from akashic_aurora.harnesses.memos import Memo
from akashic_aurora.harnesses.payloads import fields_of, text_of
from akashic_aurora.harnesses.tools import stand_in_id
from akashic_aurora.store.actions import OK, UNKNOWN, Outcome, admit
from akashic_aurora.util import clock
from akashic_aurora.util.text import first

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from akashic_aurora.harnesses.hooks import Reader
    from akashic_aurora.loop.signals import Reply, Signal
    from akashic_aurora.store.actions import Action

_RENAMED = {"UserPromptSubmit": "userPromptSubmitted", "Stop": "agentStop"}
_LAST_MILLISECOND = 1 << 42


class Event(HookEvent):
    """The first argument is the event's name, which a camelCase payload leaves out."""

    family = "copilot"
    home_variable = "COPILOT_PROJECT_DIR"

    def __init__(self, payload: dict[str, Any], arguments: Sequence[str] = ()) -> None:
        super().__init__(_camel_cased(payload), arguments)
        self.name = _event_name(self.payload, arguments)
        self._arguments = calls.decoded(self.payload.get("toolArgs", payload.get("tool_input")))
        self._time = _iso(payload.get("timestamp"))
        self._actor = self.text("agentId") or self.text("sessionId")
        self._reply = LatestReply(self.project.store, self._actor, self._time, self._arguments)
        # Which call started each shell that is still running.
        self._shells = self._memo("shells")
        # Compaction comes at an event that cannot add context, so the brief has to wait.
        self._owed = self._memo("brief")
        self._afterwards: list[Callable[[], None]] = []

    def signal(self) -> Signal | None:
        # In a subagent's events `sessionId` is its own id. Its parent may be another subagent.
        parent = self.text("parentAgentId")
        if parent:
            session = "".join(Memo(self.project.store, parent, "session").lines()) or parent
            signal = self.new_signal(session, self._actor)
        else:
            signal = self.new_signal(self.text("sessionId"))
        pid = os.environ.get("CLIENT_PID", "")
        signal.pid = int(pid) if pid.isdecimal() else 0
        readers: dict[str, Reader] = {
            "sessionStart": self._session_start,
            "subagentStart": self._subagent_start,
            "userPromptSubmitted": self._prompt,
            "preToolUse": self._before,
            "postToolUse": self._after,
            "postToolUseFailure": self._after,
            "preCompact": self._compaction,
            "agentStop": self._stop,
            "sessionEnd": self._end,
        }
        return self.read_into(signal, readers)

    def render(self, reply: Reply) -> str:
        """A progress line for the person, and then one for the client to act on."""
        lines = [{"type": "progress", "message": reply.notice}] if reply.notice else []
        if reply.denies:
            lines.append({"permissionDecision": "deny", "permissionDecisionReason": reply.text})
        elif reply.text and self.name == "agentStop":
            lines.append({"decision": "block", "reason": reply.text})
        elif reply.text:
            lines.append({"additionalContext": reply.text})
        return "\n".join(map(json.dumps, lines))

    def finish(self) -> None:
        for chore in self._afterwards:
            chore()

    def _session_start(self, signal: Signal) -> None:
        signal.moment = "start"
        signal.fresh_context = self.text("source") != "resume"

    def _subagent_start(self, signal: Signal) -> None:
        signal.audible = signal.fresh_context = bool(signal.subagent)
        if signal.subagent:
            self._afterwards.append(lambda: self._memo("session").restart(signal.session))

    def _prompt(self, signal: Signal) -> None:
        prompt, signal.at_rest = self.text("prompt"), True
        if prompt.startswith("<system_notification>"):
            signal.audible = False
            # A failure is left to a poll, which has its output.
            shell, _, ending = prompt.rpartition("(shellId: ")[2].partition(") ")
            if ending.startswith("has completed successfully"):
                self._report(signal, shell, OK, "")
            return
        # A subagent's brief comes back at the start of its prompt, and late mail as a prompt.
        _, ours, rest = prompt.rpartition("</aurora-")
        signal.prompt = admit(rest.partition(">")[2] if ours else prompt, MAX_PROMPT)
        self._pay_brief(signal)

    def _before(self, signal: Signal) -> None:
        signal.action, *signal.companions = self._actions(self._reply.starting())
        signal.moment = "before_call"
        self._afterwards.append(self._reply.note_start)

    def _after(self, signal: Signal) -> None:
        name = self.text("toolName")
        if calls.kind(name) or name.startswith("aurora-"):
            *earlier, call = self._reply.ending()
            signal.batch = [*earlier, call] if earlier else []
            self._afterwards.append(lambda: self._reply.note_end(call))
        else:  # it had no pre-tool event, so its reply is not known
            call = stand_in_id(self._time, self._arguments)
        result = _camel_cased(fields_of(self.payload.get("toolResult")))
        text = text_of(result.get("textResultForLlm"))
        signal.outcome, *signal.echoes = (
            self._outcome(action, result.get("resultType"), text) for action in self._actions(call)
        )
        ran = calls.ShellResult(text)
        if signal.outcome.pending:
            self._afterwards.append(lambda: self._shells.add(f"{ran.shell} {call}"))
        elif name in calls.POLLS and ran.status != UNKNOWN:
            self._report(signal, ran.shell, ran.status, ran.output)
        signal.at_rest = True
        self._pay_brief(signal)

    def _compaction(self, signal: Signal) -> None:
        signal.audible = False
        self._afterwards.append(lambda: self._owed.restart(self.name))

    def _stop(self, signal: Signal) -> None:
        signal.moment = "stop"
        signal.audible, signal.at_rest = False, True
        if signal.subagent:
            self._forget()

    def _end(self, signal: Signal) -> None:
        signal.moment = "end"
        signal.audible, signal.at_rest = False, True
        self._forget()

    def _outcome(self, action: Action, result_type: object, text: str) -> Outcome:
        if self.name == "postToolUseFailure":
            return calls.errored(action, self.text("error"))
        if result_type in ("failure", "denied", "rejected"):
            return calls.errored(action, text, stopped=result_type != "failure")
        return (
            calls.completed(action, text) if result_type == "success" else Outcome(action, UNKNOWN)
        )

    def _report(self, signal: Signal, shell: str, status: str, output: str) -> None:
        launches = dict(line.partition(" ")[::2] for line in self._shells.lines())
        if shell in launches:
            signal.reports.append((launches[shell], status, output))

    def _pay_brief(self, signal: Signal) -> None:
        if self._owed.lines():
            signal.fresh_context = True
            self._afterwards.append(self._owed.drop)

    def _forget(self) -> None:
        memos = self._reply.memo, self._shells, self._owed, self._memo("session")
        self._afterwards += [memo.drop for memo in memos]

    def _actions(self, call: str) -> list[Action]:
        return calls.actions(self.project, self.cwd, self.text("toolName"), self._arguments, call)

    def _memo(self, topic: str) -> Memo:
        return Memo(self.project.store, self._actor, topic)


def _camel_cased(fields: dict[str, Any]) -> dict[str, Any]:
    split = ((name.partition("_"), value) for name, value in fields.items())
    return {head + rest.title().replace("_", ""): value for (head, _, rest), value in split}


def _event_name(payload: dict[str, Any], arguments: Sequence[str]) -> str:
    if name := text_of(payload.get("hookEventName")):
        return _RENAMED.get(name, name[0].lower() + name[1:])
    # This is the one event that the client leaves unnamed for Claude Code's hooks too.
    return "subagentStart" if "agentName" in payload else first(arguments)


def _iso(stamp: object) -> str:
    """A payload's time, which camelCase gives in milliseconds, or failing one the present."""
    if isinstance(stamp, str):
        return stamp[:40]
    if not (isinstance(stamp, int) and 0 <= stamp < _LAST_MILLISECOND):
        stamp = clock.now() // 1000
    seconds, milliseconds = divmod(stamp, 1000)
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds))}.{milliseconds:03}Z"
