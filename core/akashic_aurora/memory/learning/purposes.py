"""What a step is for, by its name: to look, to check, to format, or to supply what is missing."""

from __future__ import annotations

import re

from akashic_aurora.memory.episodes.corrections import ASIDES
from akashic_aurora.shell.steps import INTERPRETERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.memory.analysis.symptoms import Symptom
    from akashic_aurora.shell.steps import Step

_FORMATS = r"fmt|format|prettier|fix\b|--write| -w\b"
_CHECKS = r"(?:check|test|lint|vet|tsc|mypy|jest|spec|curl)s?\b(?!.*\b(?:up|start|setup|db|data))"
_UNFORMATTED = r"formatt|reformat|fmt\b|prettier|fixable|--fix|--write"
# An error may ask for a step without using its name. Each is the complaint, and the step's verbs.
_SUPPLIES = (
    (
        r"^(?:program|module):|node_modules|dependenc|missing \S+ entry",
        r"\b(?:install|i|ci|sync|add|get|tidy|activate|build|generate)\b",
    ),
    (r"refused|not running|cannot connect|server running", r"\b(?:up|start|serve|dev|open)\b"),
    (r"unknown revision|invalid reference|bad object", r"\bfetch\b"),
    (r"no such (?:table|column)|(?:relation|column) .* does not exist", r"migrat"),
)


def acts(step: Step) -> bool:
    """Whether a step may change the machine, rather than look at it, check it or edit code."""
    if step.program == "export":
        return True
    is_inline = step.program in INTERPRETERS and {"-c", "-e", "-"} & {*step.args}
    is_idle = step.is_noise or step.inspects or step.is_listing or ASIDES.intersection(step.args)
    if is_idle or is_inline or step.edits:
        return False
    return not checks(step)


def checks(step: Step) -> bool:
    """Whether a step tests, lints or probes."""
    name = " ".join([step.program, *step.subcommands, *step.operands[:1]])
    return bool(re.search(_CHECKS, name)) and not (formats(step) or "install" in name)


def formats(step: Step) -> bool:
    """Whether a step is a formatter or a linter at work on the files, and not only checking."""
    name = " ".join([step.program, *step.subcommands, *step.flags])
    is_a_check = re.search(r"[-:]check\b|--diff", name) or step.flags in (["-l"], ["-d"])
    is_an_option = step.inspects or step.program in ("git", "docker", "curl") or "--format" in name
    return bool(re.search(_FORMATS, name)) and not (is_a_check or is_an_option)


def answers(step: Step, symptom: Symptom, error: str) -> bool:
    """Whether a step is of the kind that an error asks for."""
    said, name = f"{symptom.subject}\n{error}".lower(), " ".join(step.words)
    if formats(step):
        return bool(re.search(_UNFORMATTED, said))
    return any(re.search(lack, said) and re.search(verbs, name) for lack, verbs in _SUPPLIES)
