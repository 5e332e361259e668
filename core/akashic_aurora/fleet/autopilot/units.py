"""The systemd unit and the launchd plist that keep an autopilot running."""

from __future__ import annotations

import os
import plistlib
import re
import zlib
from dataclasses import dataclass

from akashic_aurora.fleet.autopilot.child_output import GRACE_SECONDS
from akashic_aurora.store.project import Project
from akashic_aurora.util.errors import AuroraError

RESTART_SECONDS = 30
STOP_SECONDS = 3 * GRACE_SECONDS


@dataclass
class Launch:
    project: Project
    command: list[str]
    environment: dict[str, str]

    def __post_init__(self) -> None:
        for text in (self.project.root, *self.command, *self.environment.values()):
            if not text.isprintable():
                raise AuroraError(f"a unit cannot hold {text!r}: use a path of printable text")

    @property
    def name(self) -> str:
        """The hash keeps two projects of one name apart."""
        project = re.sub(r"[^a-z0-9]+", "-", os.path.basename(self.project.root).lower())
        digest = zlib.crc32(os.fsencode(self.project.store))
        words = "aurora", project[:40].strip("-"), f"{digest:08x}"
        return "-".join(filter(None, words))


def systemd(launch: Launch) -> str:
    command = launch.command
    if set(command[0]) & set("\"'\\"):  # systemd takes no such program, however it is quoted
        command = ["/bin/sh", "-c", 'exec "$0" "$@"', *command]
    variables = (f"{name}={value}" for name, value in launch.environment.items())
    lines = [
        "[Unit]",
        f"Description=Aurora's autopilot ({launch.name})",
        "",
        "[Service]",
        # The colon turns off the expansion of `$`. Doubling it would not do for the program's path.
        f"ExecStart={' '.join(map(_quoted, [f':{command[0]}', *command[1:]]))}",
        # This setting takes no quotes, and the slash keeps a last space or backslash.
        f"WorkingDirectory={os.path.join(launch.project.root, '').replace('%', '%%')}",
        *(f"Environment={_quoted(variable)}" for variable in variables),
        "Restart=on-failure",
        f"RestartSec={RESTART_SECONDS}",
        "KillMode=mixed",
        f"TimeoutStopSec={STOP_SECONDS}",
        "",
        "[Install]",
        "WantedBy=default.target",
    ]
    return "\n".join(lines)


def launchd(launch: Launch) -> str:
    agent = {
        "Label": launch.name,
        "ProgramArguments": launch.command,
        "WorkingDirectory": launch.project.root,
        "EnvironmentVariables": launch.environment,
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "ThrottleInterval": RESTART_SECONDS,
        "ExitTimeOut": STOP_SECONDS,
    }
    return plistlib.dumps(agent, sort_keys=False).decode().rstrip()


def _quoted(word: str) -> str:
    return '"{}"'.format(word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%"))
