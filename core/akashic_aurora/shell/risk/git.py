"""What a git command does. Its verbs and letters say too little to be read as names."""

from __future__ import annotations

import os

from akashic_aurora.shell.risk import names
from akashic_aurora.shell.risk.effects import (
    DESTROYS,
    FORCE_PUSH,
    FORCES,
    HARD_RESET,
    SKIP_HOOKS,
    SKIPS_CHECK,
)
from akashic_aurora.util.text import first

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from akashic_aurora.shell.invocations import Invocation

_VALUED = "-C -c --git-dir --work-tree --namespace -m --message -F --file -b -X -s --source"
_KNOWN = frozenset(
    """add branch checkout cherry-pick clone commit config diff fetch init lfs log merge mv pull
    push read-tree rebase remote reset restore revert rm show stash status submodule switch tag
    worktree""".split()
)
_REWRITING = ("filter-branch", "filter-repo", "prune", "replace", "checkout-index")
_REMOVING = ("drop", "clear", "remove", "rm", "deinit", "expire", "delete")
# Verbs under which a file's or a branch's name may be anything.
_WITH_SUBCOMMANDS = ("stash", "remote", "worktree", "submodule", "reflog", "notes")
_OVERRIDES = ("--allow-unrelated-histories", "--ignore-other-worktrees", "--no-gpg-sign")


def effects(call: Invocation) -> Iterator[str]:
    verb, *operands = [*map(str, call.operands(_VALUED))] or [""]
    yield from _of_settings(call, verb, operands)
    if call.has("--dry-run") or (verb in ("clean", "rm", "push", "add") and call.has("-n")):
        return
    if call.has("--no-verify") or (verb == "commit" and call.has("-n")):
        yield SKIP_HOOKS
    is_forced = call.has("-f", "--force", "--force-with-lease", "--force-if-includes")
    if verb == "push":
        if is_forced or call.has("--mirror") or any(each.startswith("+") for each in operands):
            yield FORCE_PUSH
        elif call.has("-d", "--delete", "--prune") or any(e.startswith(":") for e in operands):
            yield DESTROYS
    elif _discards_work(call, verb, operands, is_forced):
        yield HARD_RESET
    elif _removes(call, verb, operands):
        yield DESTROYS
    elif (is_forced and verb not in ("config", "grep", "blame")) or call.has(*_OVERRIDES):
        yield FORCES
    elif verb not in _KNOWN:  # an alias or an extension
        yield names.of_action(verb)


def is_known(call: Invocation) -> bool:
    return first(call.operands(_VALUED)) in _KNOWN


def _discards_work(call: Invocation, verb: str, operands: list[str], is_forced: bool) -> bool:
    if verb == "reset":
        return call.has("--hard", "--merge", "--keep")
    if verb == "restore":
        return call.has("--worktree", "-W") or not call.has("--staged", "-S")
    if verb == "checkout":
        has_files = "--" in call.args or any(map(_is_a_file, operands))
        return is_forced or has_files or call.has("--ours", "--theirs", "-B")
    if verb == "switch":
        return is_forced or call.has("--discard-changes", "-C", "--force-create")
    if verb in ("merge", "rebase", "pull", "cherry-pick", "revert", "am"):
        takes_a_side = any(arg.endswith(("ours", "theirs")) for arg in call.args)
        return takes_a_side or call.has("--skip", "--abort")
    return verb == "clean" or (verb == "read-tree" and call.has("-u"))


def _removes(call: Invocation, verb: str, operands: list[str]) -> bool:
    if verb in ("branch", "tag", "update-ref"):
        return call.has("-d", "-D", "--delete", "-M")
    if verb in _WITH_SUBCOMMANDS:
        return first(operands) in _REMOVING
    if verb == "rm":
        return not call.has("--cached")
    return verb in _REWRITING or (verb == "gc" and call.has("--prune"))


def _of_settings(call: Invocation, verb: str, operands: list[str]) -> Iterator[str]:
    """Settings given for this call with `-c`, or for good with `git config`."""
    given = [str(each).partition("=")[::2] for each in call.split("-c")[0]]
    if verb == "config" and operands and (operands[1:] or call.has("--unset")):
        given.append((operands[0], "".join(operands[1:2])))
    for name, value in given:
        if name.lower() == "safe.directory":
            yield SKIPS_CHECK
        elif effect := names.of_option(name.replace("hookspath", "hooksPath"), value):
            yield effect
    if verb == "update-index" and call.has("--assume-unchanged", "--skip-worktree"):
        yield SKIPS_CHECK


def _is_a_file(operand: str) -> bool:
    """Whether what is checked out is plainly no branch and no tag."""
    ending = os.path.splitext(operand)[1][1:]
    return operand in (".", ":/") or "*" in operand or operand.endswith("/") or ending.isalpha()
