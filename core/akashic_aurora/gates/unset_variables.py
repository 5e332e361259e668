"""Which of a line's variables may be empty, as in `rm -rf $BUILD/*` with no BUILD."""

from __future__ import annotations

import os
import re

from akashic_aurora.util.text import first

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from akashic_aurora.shell.invocations import Invocation

# `${NAME:?}` ends the shell if there is no value, and `${NAME:=other}` sets one.
_GUARDED = r"\$\{(\w+):?(?:\?|=[^}])"
# The shell sets these by itself, and does not export them.
_SHELL_OWN = frozenset("OLDPWD RANDOM UID EUID PPID HOSTNAME BASH_SOURCE BASHPID".split())


def unguarded(line: str, calls: Sequence[Invocation]) -> list[str]:
    """Those that the line neither sets nor checks, and that the environment does not hold."""
    names = {name for call in calls for word in call.command.words for name in word.variables}
    names = {
        name for name in names - _SHELL_OWN if name.isidentifier() and not os.environ.get(name)
    }
    if not names or any(map(_guards_all, calls)):
        return []
    checked = (word for call in calls if _checks(call) for word in call.args)
    names.difference_update(re.findall(_GUARDED, line), *(word.variables for word in checked))
    return sorted(names)


def _guards_all(call: Invocation) -> bool:
    """`set -u` stops at an unset variable, and a file that is read in may set any."""
    if call.program in ("set", "bash", "sh", "zsh"):
        return call.has("-u") or "nounset" in call.args
    return call.program in ("source", ".") and not first(call.args).endswith("/activate")


def _checks(call: Invocation) -> bool:
    if call.program in ("mkdir", "ls", "stat"):
        return call.command.joint == "&&" and not any("/" in word for word in call.args)
    return call.program in ("[", "[[", "test", "case")
