"""Running git for backups: no prompts, a timeout, and none of the user's hooks or filters."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO

from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.text import clean, gist

SECONDS = 600
_CONFIG = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "core.fsync": "committed,reference",
    "core.compression": "3",
    "credential.interactive": "false",
    "gc.auto": "1000",
    "gc.autoDetach": "false",
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "60",
    "log.showSignature": "false",
    "maintenance.auto": "false",
    "protocol.ext.allow": "never",
}
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "LC_ALL": "C",
}
_NO_USER_CONFIG = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
# Of git's own variables, only those that say how to reach a server are passed on.
_INHERITED = (
    "GIT_SSH GIT_SSL_ GIT_PROXY_ GIT_EXEC_PATH GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM"
    " GIT_CONFIG_NOSYSTEM"
).split()


class GitError(AuroraError):
    """Git failed. The message is its complaint, to which the caller adds the next step."""


def run(
    repository: Path,
    *arguments: str,
    feed: bytes | IO[bytes] = b"",
    online: bool = False,
    seconds: float = SECONDS,
) -> bytes:
    """Git's output. It reads the user's configuration only when `online`, for the way in."""
    options = [word for name, value in _CONFIG.items() for word in ("-c", f"{name}={value}")]
    given, source = (feed, subprocess.PIPE) if isinstance(feed, bytes) else (None, feed)
    try:
        process = subprocess.Popen(
            ["git", f"--git-dir={repository}", *options, *arguments],
            stdin=source,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=_environment(online),
            start_new_session=True,  # with no terminal, ssh cannot ask either
            umask=0o077,
        )
    except FileNotFoundError:
        raise AuroraError("backups need git, which is not on PATH: install it") from None
    with process:
        try:
            output, complaint = process.communicate(given, seconds)
        except subprocess.TimeoutExpired:
            raise GitError(f"git gave no answer in {seconds:g} seconds") from None
        finally:
            if process.returncode is None:
                _end(process)
    if process.returncode:
        raise GitError(_cause(complaint) or f"git {arguments[0]} failed")
    return output


def _environment(online: bool) -> dict[str, str]:
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(tuple(_INHERITED))
    }
    return inherited | _NO_PROMPTS | ({} if online else _NO_USER_CONFIG)


def _end(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        process.kill()
    else:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def _cause(complaint: bytes) -> str:
    lines = clean(complaint.decode(errors="replace")).split("\n")
    telling = [line for line in lines if line.strip() and not line.startswith(("hint:", "To "))]
    return gist(" ".join(line.removeprefix("fatal: ") for line in telling[:2]), 400).rstrip(".")
