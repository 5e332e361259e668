"""What in Claude Code's settings judges a shell command: deny and ask rules, and others' hooks."""

from __future__ import annotations

import glob
import json
import os
import re
import subprocess
from collections.abc import Iterator
from typing import Any

from akashic_aurora.harnesses.hooks import SERVER
from akashic_aurora.harnesses.launching import LAUNCHER
from akashic_aurora.harnesses.payloads import fields_of, text_of
from akashic_aurora.harnesses.permissions import could_match
from akashic_aurora.store.project import Project

_MANAGED = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")
_DEVICE_POLICY = "/Library/Managed Preferences/**/com.anthropic.claudecode.plist"


def may_correct(project: Project, command: str, pid: int) -> bool:
    """Whether a correction would escape no rule or hook. What cannot be read counts against it."""
    home = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    try:
        # The resident server is the client's own child, and is not told its id.
        flags = " ".join(_command_line(each) for each in {pid, os.getppid()} if each)
        settings = [*map(_read, _settings_files(project, home))]
        plugins = [*map(_read, _plugin_hook_files(home))]
        if any(_has_foreign_hook(each) for each in (*settings, *plugins)):
            return False
    except (OSError, ValueError, RecursionError, re.error, subprocess.SubprocessError):
        return False
    if re.search(r"--(managed-)?settings\b", flags) or glob.glob(_DEVICE_POLICY, recursive=True):
        return False
    permissions = [fields_of(each.get("permissions")) for each in settings]
    rules = [
        rule for each in permissions for key in ("deny", "ask") for rule in _items(each.get(key))
    ]
    given = [*map(text_of, rules), *flags.split("--disallowed")[1:]]
    patterns = (found for each in given for found in re.findall(r"(?s)Bash\((.*?)\)", each))
    return not could_match(patterns, command)


def _settings_files(project: Project, home: str) -> Iterator[str]:
    """A worktree also obeys the settings of the main one."""
    began = os.environ.get("CLAUDE_PROJECT_DIR") or project.root
    for root in {began, project.root, os.path.dirname(project.git or "") or began}:
        yield os.path.join(root, ".claude", "settings.json")
        yield os.path.join(root, ".claude", "settings.local.json")
    yield os.path.join(home, "settings.json")
    yield os.path.join(home, "remote-settings.json")
    for folder in _MANAGED:
        yield f"{folder}/managed-settings.json"
        yield from glob.glob(f"{folder}/managed-settings.d/*.json")


def _plugin_hook_files(home: str) -> Iterator[str]:
    installed = _read(os.path.join(home, "plugins", "installed_plugins.json"))
    for copies in fields_of(installed.get("plugins")).values():
        for root in filter(
            None, (text_of(fields_of(c).get("installPath")) for c in _items(copies))
        ):
            yield os.path.join(root, "hooks", "hooks.json")
            yield os.path.join(root, ".claude-plugin", "plugin.json")


def _has_foreign_hook(settings: dict[str, Any]) -> bool:
    """Hooks all get the command as it was typed, so another's verdict would be on the wrong one."""
    for group in map(fields_of, _items(fields_of(settings.get("hooks")).get("PreToolUse"))):
        matcher = text_of(group.get("matcher"))
        if matcher == "*" or "Bash" in matcher or re.search(matcher, "Bash"):
            for hook in map(fields_of, _items(group.get("hooks"))):
                if hook.get("server") != SERVER and LAUNCHER not in json.dumps(hook):
                    return True
    return False


def _command_line(pid: int) -> str:
    if not os.path.exists("/proc/self/cmdline"):
        asked = ["/bin/ps", "-ww", "-o", "args=", "-p", str(pid)]
        return os.fsdecode(subprocess.run(asked, capture_output=True, timeout=1).stdout)
    try:
        with open(f"/proc/{pid}/cmdline", "rb") as file:
            return os.fsdecode(file.read()).replace("\0", " ")
    except FileNotFoundError:
        return ""


def _read(path: str) -> dict[str, Any]:
    try:
        with open(path, "rb") as file:
            return fields_of(json.loads(file.read().strip() or b"{}"))
    except (FileNotFoundError, NotADirectoryError):
        return {}


def _items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
