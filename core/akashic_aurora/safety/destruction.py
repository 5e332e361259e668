"""Stock rules about destroying a machine or a home folder."""

from __future__ import annotations

import os
import re

from akashic_aurora.safety.judging import SEVERE, Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from akashic_aurora.foundation.invocations import Invocation

_SYSTEM = frozenset(
    """/ /bin /boot /dev /etc /home /lib /lib64 /opt /root /sbin /srv /sys /usr /usr/bin /usr/lib
    /var /var/lib /Applications /Library /System /Users""".split()
)
_EVERYTHING = ("*", "**", ".*", "*.*", ".[!.]*", ".??*")
_DISKS = ("/dev/sd", "/dev/hd", "/dev/vd", "/dev/xvd", "/dev/nvme", "/dev/disk", "/dev/mmcblk")
_FORMATTERS = ("mke2fs", "mkswap", "blkdiscard", "shred", "tee")
# With any other test, `find` picks some files and not all.
_UNSELECTIVE = (
    "-delete -exec -execdir -depth -mindepth -maxdepth -type -xdev -print -print0".split()
)
_IN_CODE = (
    r"""(?:rmtree|rm_rf|rmSync)\(\s*(?:(["'])[/~]\1\s*[,)]"""
    r"""|(?:os\.path\.expanduser\(["']~/?["']\)|[\w.]*(?:Path\.home|homedir)\(\))\s*[,)])"""
)
_DELETERS = ("rm", "shred", "unlink")


def findings(call: Invocation) -> Iterator[Finding]:
    for path in _vital(call, _removed(call)):
        yield _severe("wipe", f"it would wipe {path}")
    if call.program in ("python", "node", "ruby") and call.has("-c", "-e"):
        code = " ".join(call.args)
        if re.search(_IN_CODE, code):
            yield _severe("wipe", "its code would wipe a home or root folder")
    for disk in (path for path in map(call.path, _overwritten(call)) if path.startswith(_DISKS)):
        yield _severe("disk", f"it would overwrite the disk {disk}")
    if call.program == "diskutil" and {"eraseDisk", "zeroDisk"}.intersection(call.args):
        yield _severe("disk", "it would erase a disk")
    if call.program in ("chmod", "chown", "chgrp") and call.has("-R", "--recursive"):
        own = (_home(), "/opt", "/srv")
        for path in _SYSTEM.intersection(_vital(call, [*call.operands()])).difference(own):
            yield _severe("system-permissions", f"it would change the rights to all of {path}")
    if (
        call.program == "kill"
        and len(call.args) > 1
        and call.args[-1] == "-1"
        and not call.has("-0")
    ):
        yield _severe("fork-bomb", "it would kill every process")


def bombs(line: str, call: Invocation) -> Iterator[Finding]:
    """A function that the line defines, and pipes into itself."""
    is_fed_itself = any(feed.program == call.program for feed in call.feeds[:1])
    if is_fed_itself and f"{call.program}(){{{call.program}|" in "".join(line.split()):
        yield _severe("fork-bomb", "it is a fork bomb")


def _removed(call: Invocation) -> list[str]:
    """What goes with all that is in it."""
    operands: list[str] = [*call.operands()]
    if call.program == "rm":
        fed = [path for feed in call.feeds[:1] if not operands for path in _all_found(feed)]
        recursive = call.has("-r", "-R", "--recursive")
        return fed + [word for word in operands if recursive or word.endswith("*")]
    if call.program == "mv":  # the contents of a home folder may well be moving house
        target = "-t --target-directory"
        moved = call.operands(target)[: None if call.has(*target.split()) else -1]
        return [word for word in moved if "*" not in word or call.path(word) == "/*"]
    if call.program == "rsync" and call.has("--delete") and not call.has("-n", "--dry-run"):
        return operands[-1:] if all(word.endswith("/") for word in operands[:1]) else []
    pairs = zip(call.args, call.args[1:], strict=False)
    run = (arg for before, arg in pairs if before in ("-exec", "-execdir", "sudo"))
    deletes = "-delete" in call.args or any(os.path.basename(each) in _DELETERS for each in run)
    return _all_found(call) if deletes else []


def _all_found(call: Invocation) -> list[str]:
    if call.program != "find":
        return []
    own = call.args[: next((n for n, arg in enumerate(call.args) if "-exec" in arg), None)]
    own = [arg for arg in own if arg not in ("-L", "-H", "-P")]
    tests = [arg for arg in own if arg.startswith("-")]
    given = zip(own, [*own[1:], ""], strict=False)
    picking = (test for test, value in given if test in tests and value != "*")
    if any(test not in _UNSELECTIVE for test in picking) or "-type l" in " ".join(own):
        return []
    return [*own[: own.index(tests[0]) if tests else None]] or ["."]


def _overwritten(call: Invocation) -> list[str]:
    targets: list[str] = [*call.command.writes]
    if call.program == "dd":
        targets += [arg[3:] for arg in call.args if arg.startswith("of=")]
    elif (
        call.program.startswith("mkfs")
        or call.program in _FORMATTERS
        or (call.program in ("wipefs", "sgdisk") and call.has("-a", "--all", "-Z", "--zap-all"))
    ):
        targets += call.operands()
    return targets + (call.operands()[-1:] if call.program == "cp" else [])


def _vital(call: Invocation, words: list[str]) -> Iterator[str]:
    for word in (each for given in words if given for each in _braces(given)):
        folder, _, name = (path := call.path(word)).rpartition("/")
        path = folder or "/" if name in _EVERYTHING else path
        is_a_home = os.path.dirname(path) in ("/home", "/Users")
        if path in _SYSTEM or is_a_home or f"{_home()}/.ssh/".startswith(f"{path}/"):
            yield path


def _braces(word: str) -> list[str]:
    head, _, rest = word.partition("{")
    choices, closed, tail = rest.partition("}")
    return (
        [head + each + tail for each in choices.split(",")] if closed and "," in choices else [word]
    )


def _home() -> str:
    return os.path.expanduser("~").rstrip("/")


def _severe(rule: str, detail: str) -> Finding:
    return Finding(rule, "unauthorised_write", SEVERE, detail)
