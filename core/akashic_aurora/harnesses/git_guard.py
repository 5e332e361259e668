"""Installing the git hook that refuses another agent's locked files, beside any other.

Another's hook is never moved or renamed: it may choose its work by its own name or folder.
"""

from __future__ import annotations

import os
import re
from pathlib import Path

from akashic_aurora.harnesses import git, launching
from akashic_aurora.store.project import Project
from akashic_aurora.util import files
from akashic_aurora.util.errors import DELIBERATE, AuroraError
from akashic_aurora.util.git import run_git

MARK = b"# aurora git guard"
# The guard goes into the first that can take it. Both see the commit, and obey `--no-verify`.
HOOKS = ("pre-commit", "commit-msg")
_SHELL_SCRIPT = re.compile(rb"#!\s*\S*/(?:env\s+)?(?:ba|da|z)?sh\b[^\r\n]*\n")
# A script that hands itself to another interpreter would choke on a line of shell.
_POLYGLOT = re.compile(rb"\bexec\b.*\$\{?0")
_NEW = b"#!/bin/sh\n"
# Unlike pre-commit, commit-msg also runs for a merge, which brings in what is already committed.
_UNLESS_MERGING = "git rev-parse -q --verify MERGE_HEAD >/dev/null || "
# 0.2.0 moved a hook to this name, and ended its own with this line.
DISPLACED = "pre-commit.before-aurora"
_CHAIN = f'exec "$(dirname "$0")/{DISPLACED}" "$@"\n'.encode()
_FORWARD = _NEW + b'rm -f "$0" 2>/dev/null\nexec "${0%.before-aurora}" "$@"\n'


def install(project: Project) -> tuple[list[str], list[str]]:
    """The files that were changed, and what the person should know."""
    if not (folder := _folder(project)):
        return [], []
    advice = "so it was left alone. To guard locked files, add to it: aurora git-guard"
    if not _is_private(project, first := folder / HOOKS[0]):
        return [], [f"{first} is shared, {advice}"]
    changed = _put_back(folder)
    usable = [folder / name for name in HOOKS if _can_take_guard(folder / name)]
    if not (hook := next(filter(_has_guard, usable), usable[0] if usable else None)):
        return changed, [f"{first} is another tool's, {advice}"]
    # Only the agreed status stops a commit, so a missing Aurora never does.
    command = f"{launching.command('git-guard')} || [ $? != {DELIBERATE} ] || exit 1"
    command = command if hook == first else _UNLESS_MERGING + command
    before = _read(hook)
    shebang, _, rest = (_without_guard(before) or _NEW).partition(b"\n")
    if (after := b"\n".join([shebang, os.fsencode(command) + b" " + MARK, rest])) != before:
        _write(hook, after, hook.stat().st_mode & 0o777 if before else 0o755)
        changed.append(str(hook))
    return changed, []


def uninstall(project: Project) -> list[str]:
    if not (folder := _folder(project)):
        return []
    changed = _put_back(folder)
    for hook in filter(_has_guard, (folder / name for name in HOOKS)):
        if (script := _without_guard(_read(hook))) in (_NEW, _NEW + _CHAIN):
            hook.unlink()
        else:
            _write(hook, script, hook.stat().st_mode & 0o777)
        changed.append(str(hook))
    return changed


def repair(project: Project) -> None:
    """Undo 0.2.0's renaming from inside a commit, whose running hook will yet call the old name."""
    if (folder := _folder(project)) and _CHAIN in _read(folder / HOOKS[0]) and _put_back(folder):
        try:
            install(project)
        finally:
            _write(folder / DISPLACED, _FORWARD, 0o755)


def check(project: Project) -> str:
    """Where the guard is, for `doctor`. Raises if another's hook is not under its own name."""
    if not (folder := _folder(project)):
        return "this is not a git repository"
    first, displaced = folder / HOOKS[0], folder / DISPLACED
    is_displaced = os.path.lexists(displaced) and _read(displaced) != _FORWARD
    if is_displaced and (_is_wrapper(first) or _CHAIN in _read(first)):
        step = "run `aurora init`" if _is_wrapper(first) else "move it back, and run `aurora init`"
        raise AuroraError(
            f"your pre-commit hook is renamed to {displaced}, and may not work: {step}"
        )
    hooks = (folder / name for name in HOOKS)
    guarding = [each.name for each in hooks if os.access(each, os.X_OK) and _has_guard(each)]
    return f"the guard is in {guarding[0]}" if guarding else "no guard is installed"


def _put_back(folder: Path) -> list[str]:
    """Give a hook that 0.2.0 displaced its name again."""
    hook, displaced = folder / HOOKS[0], folder / DISPLACED
    if _read(displaced) == _FORWARD:
        displaced.unlink()
    if not (os.path.lexists(displaced) and _is_wrapper(hook)):
        return []
    displaced.replace(hook)
    return [str(hook)]


def _is_wrapper(hook: Path) -> bool:
    return _has_guard(hook) and _without_guard(_read(hook)) in (_NEW, _NEW + _CHAIN)


def _can_take_guard(hook: Path) -> bool:
    """Whether there is no hook, or a shell script of its own that one more line cannot disturb."""
    if not os.path.lexists(hook):
        return True
    if hook.is_symlink() or not os.access(hook, os.X_OK) or hook.stat().st_nlink > 1:
        return False
    script = _read(hook)
    return MARK in script or bool(_SHELL_SCRIPT.match(script) and not _POLYGLOT.search(script))


def _has_guard(hook: Path) -> bool:
    return not hook.is_symlink() and MARK in _read(hook)


def _folder(project: Project) -> Path | None:
    """Git itself is asked, since core.hooksPath may have moved it."""
    folder = run_git(project.root, "rev-parse", "--git-path", "hooks") if project.git else None
    return Path(project.root, os.fsdecode(folder.strip())).resolve() if folder else None


def _is_private(project: Project, hook: Path) -> bool:
    """A hook that is committed, or that other repositories use, must not name this installation."""
    inside = hook.is_relative_to(project.root) and git.ignores(project, str(hook))
    return hook.is_relative_to(project.git or project.root) or inside


def _without_guard(script: bytes) -> bytes:
    return b"".join(line for line in script.splitlines(keepends=True) if MARK not in line)


def _read(hook: Path) -> bytes:
    return hook.read_bytes() if hook.is_file() else b""


def _write(hook: Path, script: bytes, mode: int) -> None:
    hook.parent.mkdir(exist_ok=True)
    files.replace(str(hook), script, mode)
    hook.chmod(mode)
