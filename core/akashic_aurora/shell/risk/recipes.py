"""What the project's own task or script does inside, whatever it is called."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress

from akashic_aurora.shell.invocations import SHELLS, invocations
from akashic_aurora.shell.risk import commands
from akashic_aurora.shell.risk.effects import FORCES, SKIPS_CHECK
from akashic_aurora.util.text import first

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from akashic_aurora.shell.invocations import Invocation

MAX_BYTES = 100_000
MAX_DEPTH = 3
_RECIPE_FILES = {"make": ("Makefile", "makefile", "GNUmakefile"), "just": ("justfile", "Justfile")}


def effects(line: str, folder: str, depth: int = 0) -> Iterator[str]:
    """The effects of the Makefile targets, package scripts and shell scripts that a line runs."""
    for call in invocations(line, folder) if depth < MAX_DEPTH else ():
        for body in _bodies(call):
            # A script tidies up its own scratch files and sets its tools' options as it likes.
            steps = (step for step in invocations(body, call.cwd) if not _is_tidying(step))
            found = (effect for step in steps for effect in commands.of_call(step))
            yield from (effect for effect in found if effect not in (FORCES, SKIPS_CHECK))
            yield from effects(body, call.cwd, depth + 1)


def is_readable(line: str, folder: str) -> bool:
    """Whether a line runs a task or a script that can be read here."""
    return any(body.strip() for call in invocations(line, folder) for body in _bodies(call))


def _is_tidying(step: Invocation) -> bool:
    if step.program in ("", ":", "true", "echo", "printf") and step.command.writes:
        return all(map(_is_a_marker, step.command.writes)) and not "".join(step.args)
    scratch = ("$" in each or each.startswith("/tmp/") for each in step.operands())
    return step.program in ("rm", "kill") and all(scratch)


def _is_a_marker(path: str) -> bool:
    """An empty file that records that a step was done. Data has some other ending."""
    is_here = not path.startswith(("/", "~", "$", "..", ".git/", ".husky/", ".env"))
    return is_here and os.path.splitext(path)[1] in ("", ".done", ".ok", ".stamp", ".ready")


def _bodies(call: Invocation) -> Iterator[str]:
    if call.program in _RECIPE_FILES:
        text = "\n".join(_read(call.path(name)) for name in _RECIPE_FILES[call.program])
        for target in call.operands():
            rule = rf"(?m)^@?{re.escape(target)}(?: [^:\n]*)?:(?!=)([^#\n]*).*((?:\n[ \t].*)*)"
            for needs, recipe in re.findall(rule, text)[:1]:
                lines = re.sub(r"(?m)^\s*[@-]+", "", recipe).replace("$(MAKE)", "make")
                yield f"{call.program} {needs}\n{lines}"
    elif call.program in ("npm", "yarn", "pnpm", "bun"):
        name = first([each for each in call.operands() if each != "run"])
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            scripts = json.loads(_read(call.path("package.json")))["scripts"]
            yield "\n".join(scripts.get(stage + name, "") for stage in ("pre", "", "post"))
    elif call.program:
        start = next((word for word in call.command.words if word.endswith(call.program)), "")
        path = first(call.operands()) if call.program in (*SHELLS, "source", ".") else start
        text = _read(call.path(path)) if "/" in path or path.endswith(".sh") else ""
        if path.endswith(".sh") or re.match(r"#!.*sh\b", text):
            yield text


def _read(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read(MAX_BYTES)
    return ""
