"""The verbs that a role lets its model call, for `runner` and `roles`."""

from __future__ import annotations

import hashlib
from functools import partial
from pathlib import Path
from typing import Any

from akashic_aurora.coordination.identity import Caller
from akashic_aurora.fleet.dialogue import Tool
from akashic_aurora.fleet.runner.role import Role, suggestion
from akashic_aurora.fleet.runner.session import Verbs
from akashic_aurora.fleet.runner.toolbox import READ_FILE, SPACE
from akashic_aurora.store.project import Project
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.verbs.base.context import Context
from akashic_aurora.verbs.base.tools import AGENT_VERBS, call, find, schema, validated

# The runner reads the mail and sends the replies, so that each message is answered once.
MAIL_VERBS = ("bus_inbox", "bus_wait", "bus_ack")
WITHHELD = ("agent", "reply_to", "key")
# It has one space, named after it, and gives its scripts as text.
OTHER_SPACES = ("space_fork", "space_list")
WITHHELD_IN_SPACE = ("agent", "space", "script", "file")


def verbs_for(project: Project, role: Role, path: Path) -> Verbs:
    reading, writing = list[Tool](), list[Tool]()
    for name in (each for each in role.tools if each != READ_FILE):
        if not (verb := AGENT_VERBS.get(name)):
            hint = suggestion(name, [READ_FILE, *AGENT_VERBS])
            raise UsageError(f"{path}: {name!r} is no tool for agents: {hint or 'remove it'}")
        # A verb that takes a path would read files that `read_file` refuses.
        if name in (*MAIL_VERBS, *OTHER_SPACES) or any(
            each.type is Path for each in verb.parameters
        ):
            raise UsageError(f"{path}: a runner cannot have the tool {name}: remove it")
        tool = Tool(name, verb.summary, schema(verb, _withheld(name)))
        (reading if verb.read_only else writing).append(tool)
    return Verbs(reading, writing, partial(_call, project))


def _call(project: Project, caller: Caller, subject: str, name: str, given: dict[str, Any]) -> str:
    verb = find(name)
    arguments = validated(verb, given, _withheld(verb.tool))
    if verb.tool.startswith(SPACE):
        arguments["space"] = caller.agent
    if verb.tool == "bus_send":  # a cycle that is run again after a kill sends no second copy
        arguments["key"] = hashlib.sha256(ascii((subject, arguments)).encode()).hexdigest()
    warnings: list[str] = []
    context = Context(project, warnings.append, bound=caller)
    result, text = call(context, verb, arguments, warnings)
    if result.failure():
        raise AuroraError(text)
    return text


def _withheld(tool: str) -> tuple[str, ...]:
    return WITHHELD_IN_SPACE if tool.startswith(SPACE) else WITHHELD
