"""Verbs that seat a model on Bifrost as an agent."""

from __future__ import annotations

import hashlib
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from akashic_aurora.coordination.identity import Caller
from akashic_aurora.fleet.dialogue import Tool
from akashic_aurora.fleet.runner import role as casting
from akashic_aurora.fleet.runner.serving import Tally, serve
from akashic_aurora.fleet.runner.session import Verbs
from akashic_aurora.fleet.runner.toolbox import READ_FILE, SPACE
from akashic_aurora.store.masking import mask
from akashic_aurora.store.project import Project
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.util.text import clean, count, one_line, table
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.verbs.base.tools import AGENT_VERBS, call, find, schema, validated

# The runner reads the mail and sends the replies, so that each message is answered once.
MAIL_VERBS = ("bus_inbox", "bus_wait", "bus_ack")
WITHHELD = ("agent", "reply_to", "key")
# It has one space, named after it, and gives its scripts as text.
OTHER_SPACES = ("space_fork", "space_list")
WITHHELD_IN_SPACE = ("agent", "space", "script", "file")


@dataclass
class Served(Tally, Result):
    def text(self) -> str:
        return (
            f"{self.agent} answered {count(self.answered, 'message')}, worked on"
            f" {count(len(self.tasks), 'task')} and used {count(self.tokens, 'token')}."
        )


def runner(
    context: Context,
    role: Annotated[str, "A name from `aurora roles`, or the path of a role's file."],
    *,
    agent: Annotated[str, "The name to work under. Default: the role's."] = "",
    provider: Annotated[
        Literal["openai", "anthropic"] | None, "The API. Default: the role's, or by the model."
    ] = None,
    model: Annotated[str, "The model. Default: the role's."] = "",
    base_url: Annotated[str, "The server. Default: the role's, or the provider's own."] = "",
    gate_model: Annotated[str, "A model on the same server, to help the gates."] = "",
    once: Annotated[bool, "Do what is waiting, and then end."] = False,
) -> Served:
    """Seat a model on Bifrost as an agent, to answer mail and work on tasks.

    It runs until it is interrupted or terminated, and exits 1 if a live session has its name. The
    provider's own service takes its usual key variable, and any other server AURORA_API_KEY.
    """
    name, path = casting.locate(role)
    verbs = _verbs(context.project, written := casting.read(path), path)
    chosen = written.played_by(provider, model, base_url)
    name = context.agent(agent.strip() or name)
    tally = serve(context.project, name, chosen, verbs, _say, once=once, gate_model=gate_model)
    return Served(**vars(tally))


@dataclass
class RoleView:
    name: str
    file: str
    description: str
    provider: str | None
    model: str
    tools: list[str]
    commands: list[str]
    takes_tasks: bool
    budget: dict[str, int]


@dataclass
class Roles(Result):
    roles: list[RoleView]
    folder: str
    problems: list[str]

    def text(self) -> str:
        rows = [[each.name, each.model, one_line(each.description)] for each in self.roles]
        return f"{table(rows)}\nYour own go in {self.folder}.".strip()

    def failure(self) -> str:
        return "; ".join(self.problems)


def roles(
    context: Context,
    role: Annotated[str, "Check only this role, by name or path. Default: all."] = "",
) -> Roles:
    """List the roles that a runner can take, and check their files."""
    views, problems = [], []
    for name, path in [casting.locate(role)] if role else casting.known().items():
        try:
            _verbs(context.project, found := casting.read(path), path)
        except UsageError as error:
            problems.append(str(error))
        else:
            shown = found.model_dump(exclude={"prompt", "base_url"})
            views.append(RoleView(name, str(path), **shown))
    return Roles(views, str(casting.own_folder()), problems)


def _verbs(project: Project, role: casting.Role, path: Path) -> Verbs:
    reading, writing = list[Tool](), list[Tool]()
    for name in (each for each in role.tools if each != READ_FILE):
        if not (verb := AGENT_VERBS.get(name)):
            hint = casting.suggestion(name, [READ_FILE, *AGENT_VERBS])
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


def _say(line: str) -> None:
    print(one_line(mask(clean(line))), file=sys.stderr, flush=True)
