"""Running git with a timeout. Backups have a hardened caller of their own, in backup/git.py."""

from __future__ import annotations

import subprocess

from akashic_aurora.util.errors import AuroraError

TIMEOUT_SECONDS = 120


def run_git(folder: str, *arguments: str, seconds: float = TIMEOUT_SECONDS) -> bytes | None:
    """What it printed, or None if it failed or is not installed.

    A timeout raises AuroraError, as callers take None for git's own "no".
    """
    command = ["git", "-C", folder, *arguments]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds
        )
    except OSError:
        return None
    except subprocess.TimeoutExpired:
        raise AuroraError(
            f"git did not answer in {seconds:g} seconds: check that `git status` works in {folder}"
        ) from None
    return None if done.returncode else done.stdout
