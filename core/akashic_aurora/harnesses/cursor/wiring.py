"""Installing Aurora into Cursor's settings, and taking it out again."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from akashic_aurora.harnesses import launching
from akashic_aurora.harnesses.config import Config
from akashic_aurora.harnesses.cursor import calls
from akashic_aurora.harnesses.site import SERVER, Site, holds_ours, our_hooks, server_in, set_hooks
from akashic_aurora.harnesses.wiring import TIMEOUT_SECONDS, Installed, Request, Wiring
from akashic_aurora.store.project import Project

EVENTS = (
    "sessionStart",
    "beforeSubmitPrompt",
    "preToolUse",
    "postToolUse",
    "postToolUseFailure",
    "preCompact",
    "stop",
    "sessionEnd",
)
# Calls to our own MCP tools are matched so that the server can learn which session made them.
MATCHER = "|".join(
    [
        *(name for name in calls.TOOLS if name != "Read"),
        calls.PATCH,
        *(calls.MCP + name for name in calls.OURS),
    ]
)
# The editor need not start a server in the project, but it fills in the name of that folder.
IN_WORKSPACE = (
    "import os, runpy, sys; os.path.isdir(root := sys.argv.pop(1)) and os.chdir(root);"
    " runpy.run_module('akashic_aurora', run_name='__main__')"
)


class Cursor(Wiring):
    name = "cursor"
    title = "Cursor"
    programs = ("cursor", "cursor-agent")
    signs = (".cursor",)
    verified = ""
    lacks = ("mining", "resident")
    limits = (
        "lessons come at the start and after a call, but not with a prompt",
        "a retry in the same reply as its failure can earn credit",
    )

    def install(self, site: Site, request: Request) -> None:
        hook = {"command": site.command(self.name), "timeout": TIMEOUT_SECONDS}
        matchers = {"preToolUse": {"matcher": MATCHER}}
        with site.editing(_hooks(site)) as hooks:
            if hooks.get("version") is None:
                hooks.add([], "version", 1)
                hooks.blanks["version"] = ""  # so that `uninstall` knows it for ours
            set_hooks(hooks, [(event, hook | matchers.get(event, {})) for event in EVENTS])
            if request.mcp:
                _register_server(site)
        if site.changed and site.scope == "project":
            site.notes.append("Cursor runs a project's hooks only once you trust the workspace.")

    def uninstall(self, site: Site) -> None:
        if holds_ours(_hooks(site)):
            with site.editing(_hooks(site)) as hooks:
                set_hooks(hooks, [])
                # Hooks that others have added since then need it too.
                is_needed = hooks.get("hooks") or not hooks.get("version")
                if "version" in hooks.blanks and not is_needed:
                    hooks.remove("version")
        if holds_ours(_servers(site)):
            with site.editing(_servers(site)) as servers:
                site.set_server(servers, "mcpServers", None)

    def installed(self, site: Site) -> Installed:
        hooks = Config(_hooks(site))
        commands = {str(path[1]): str(hooks.get(*path, "command")) for path in our_hooks(hooks)}
        return Installed(hooks.path, commands, server_in(_servers(site)) if commands else [])

    def obstacles(self, site: Site) -> list[str]:
        hooks = Config(_hooks(site))
        found = (
            [f"{hooks.path} has no version: run `aurora init`"] if not hooks.get("version") else []
        )
        if any(hooks.get(*path, "failClosed") for path in our_hooks(hooks)):
            found.append(
                f"{hooks.path} sets failClosed on Aurora's hook, whose silence would then block"
                " calls: run `aurora init`"
            )
        return found

    def session_start(self, project: Project, session: str) -> tuple[str, dict[str, Any]]:
        payload = {"conversation_id": session, "workspace_roots": [project.root]}
        return "sessionStart", payload | {"hook_event_name": "sessionStart"}


WIRING = Cursor()


def _register_server(site: Site) -> None:
    arguments = ["-P", "-c", IN_WORKSPACE, "${workspaceFolder}", "mcp"]
    entry = {"command": launching.server()[0], "args": arguments}
    with site.editing(_servers(site)) as servers:
        was_there = servers.get("mcpServers", SERVER)
        if site.set_server(servers, "mcpServers", entry) and not was_there:
            site.notes.append(f'Cursor may ask you to enable the MCP server "{SERVER}".')


def _hooks(site: Site) -> Path:
    return site.path(".cursor/hooks.json", Path.home() / ".cursor/hooks.json")


def _servers(site: Site) -> Path:
    return site.path(".cursor/mcp.json", Path.home() / ".cursor/mcp.json")
