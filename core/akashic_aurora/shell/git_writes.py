"""Files that a command writes without naming them: `git stash`, `reset`, `clean` and patches."""

from __future__ import annotations

import os
import re
from contextlib import suppress

from akashic_aurora.shell.listings import MAX_SEARCHED, expanded
from akashic_aurora.shell.time_limit import TooComplexError
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.text import last

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.shell.invocations import Invocation

GIT_SECONDS = 2
_NAMES = ("--name-only", "--no-renames", "--no-relative", "-z")


def discarded(verb: Invocation) -> list[str]:
    """The absolute paths whose uncommitted work a git verb would take away."""
    if verb.program == "clean":
        return _cleaned(verb)
    if verb.program == "stash":
        return _stashed(verb)
    if verb.program == "reset" and verb.has("--hard"):
        return _differing(verb, [*verb.operands(), "HEAD"][0], [])
    if verb.program in ("checkout", "switch") and verb.has("-f", "--force", "--discard-changes"):
        names_files = "--" in verb.args or any(
            os.path.lexists(verb.path(word)) for word in verb.operands()
        )
        return [] if names_files else _differing(verb, "HEAD", [])
    return []


def patched(call: Invocation, files: list[str]) -> list[str]:
    """The names in the headers of the diffs that `patch` or `git apply` is given."""
    texts = [call.command.document or ""]
    for feed in call.feeds[:1]:
        texts.append(feed.command.document or "")
        files = [*files, *(feed.operands() if feed.program == "cat" else ())]
    for path in (
        path for word in (*files, *call.command.reads) for path in expanded(word, call.cwd)
    ):
        if os.path.isfile(path):
            with suppress(OSError), open(path, errors="replace", encoding="utf-8") as file:
                texts.append(file.read(MAX_SEARCHED))
    pairs = re.findall(r"(?m)^--- ([^\t\r\n]+).*\n\+\+\+ ([^\t\r\n]+)", "\n".join(texts))
    names = [old if new == "/dev/null" else new for old, new in pairs]
    strip = last(call.values("-p --strip")) or ("1" if call.program == "apply" else "")
    levels = int(strip) if strip.isdecimal() and len(strip) < 3 else -1
    return [name.split("/", levels)[-1] for name in names]


def _stashed(verb: Invocation) -> list[str]:
    operands: list[str] = [*verb.operands("-m --message")]
    action = "push" if not operands or verb.args[0].startswith("-") else operands.pop(0)
    if action in ("pop", "apply"):
        stash = [*operands, "0"][0]
        names = _git(verb, "stash", "show", *_NAMES, "--end-of-options", stash)
        return _from_top(verb, names)
    if action not in ("push", "save"):
        return []
    paths = operands if action == "push" else []
    found = _differing(verb, "HEAD", paths)
    if verb.has("-u", "--include-untracked", "-a", "--all"):
        ignored = ["--directory"] if verb.has("-a", "--all") else ["--exclude-standard"]
        found += _untracked(verb, ignored, paths or [":/"])
    return found


def _cleaned(verb: Invocation) -> list[str]:
    paths: list[str] = [*verb.operands("-e --exclude")]
    options = [f"--exclude={pattern}" for pattern in verb.values("-e --exclude")]
    options += [] if verb.has("-x") else ["--exclude-standard"]
    options += ["--ignored"] if verb.has("-X") else []
    enters_folders = verb.has("-d") or bool(paths)
    options += ["--directory"] if verb.has("-x", "-X") or not enters_folders else []
    found = _untracked(verb, options, paths)
    return [path for path in found if enters_folders or not os.path.isdir(path)]


def _differing(verb: Invocation, commit: str, paths: list[str]) -> list[str]:
    """HEAD stands in for a commit that cannot be told, or is yet to be fetched."""
    for each in dict.fromkeys((commit, "HEAD")):
        # Unlike `git diff`, this never takes the index's lock, which the agent's own git needs.
        rows = _git(verb, "diff-index", "--numstat", "-z", "--end-of-options", each, "--", *paths)
        if rows:
            return _from_top(verb, [row.split("\t", 2)[-1] for row in rows])
    return []


def _untracked(verb: Invocation, options: list[str], paths: list[str]) -> list[str]:
    return [*map(verb.path, _git(verb, "ls-files", "--others", "-z", *options, "--", *paths))]


def _from_top(verb: Invocation, names: list[str]) -> list[str]:
    up = "".join(_git(verb, "rev-parse", "--show-cdup")).strip() if names else ""
    return [verb.path(up + name) for name in names]


def _git(verb: Invocation, *arguments: str) -> list[str]:
    """The names that git lists. It only reads, and starts no monitor."""
    from akashic_aurora.util.git import run_git

    quiet = ("--no-optional-locks", "-c", "core.fsmonitor=false")
    try:
        names = run_git(verb.cwd, *quiet, *arguments, seconds=GIT_SECONDS) or b""
    except AuroraError:  # it did not answer in time
        raise TooComplexError from None
    except ValueError:  # a NUL in an argument
        return []
    return [os.fsdecode(name) for name in names.split(b"\0") if name]
