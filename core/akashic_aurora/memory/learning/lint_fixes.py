"""The edit that satisfied a lint rule."""

from __future__ import annotations

from akashic_aurora.memory.analysis.words import terms
from akashic_aurora.memory.learning.remedies import MAX_QUOTE, Remedy
from akashic_aurora.shell.steps import parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.memory.analysis.symptoms import Symptom
    from akashic_aurora.memory.episodes.state import Call
    from akashic_aurora.memory.learning.remedies import Attempt

# Rules that report broken code rather than a project's convention.
_BUGS = ("typecheck", "f821", "e999", "e0602", "no-undef", "invalid-syntax")


def is_lint(symptom: Symptom) -> bool:
    """Whether a diagnostic is a linter's. A compiler's errors are ordinary red-then-green work."""
    if not (symptom.rules and symptom.located) or any(rule in _BUGS for rule in symptom.rules):
        return False
    compiles = any(
        mark in symptom.line for mark in (": error: ", ": error[", ": error TS", ": error CS")
    )
    return not compiles or any("untyped" in rule or rule[:2] == "-w" for rule in symptom.rules)


def remedy(attempt: Attempt, symptom: Symptom, others: list[Symptom]) -> Remedy | None:
    """The change that belongs to this diagnostic, or else the file that shows how it was met."""
    file = _file(symptom)
    edits = [call for call in attempt.steps if call.path and _same_file(call.path, file)]
    alone = len(edits) == 1 and all(_file(o) != file or o.rules == symptom.rules for o in others)
    quotable = [edit for edit in edits if edit.detail]
    best = max(quotable, key=lambda edit: _evidence(edit, attempt, symptom), default=None)
    if best and (alone or _evidence(best, attempt, symptom)):
        return Remedy(f"This edit to `{best.path}` satisfied it:\n{best.detail}", "edit")
    commands = [call.command for call in (*attempt.steps, attempt.retry)]
    for step in (step for command in commands for step in parse(command)):
        short = len(step.text) <= MAX_QUOTE and "\n" not in step.text and "`" not in step.text
        if short and not edits and {"--fix", "--write"}.intersection(step.flags):
            return Remedy(f"Run `{step.text}`.", " ".join([step.program, *step.flags]))
        if short and step.edits and any(_same_file(arg, file) for arg in step.args):
            return Remedy(f"This edit satisfied it: `{step.text}`", "edit")
    if edits:
        return Remedy(f"An edit to `{edits[-1].path}` satisfied it: do as that file now does.", "")
    return None


def _evidence(edit: Call, attempt: Attempt, symptom: Symptom) -> int:
    """How surely an edit answers a diagnostic: by its rule, its quoted source line or its names."""
    _, _, rest = attempt.failure.detail.partition(symptom.line[-60:])
    quoted = rest.split("\n")[1].rpartition("] ")[2].strip() if "\n" in rest else ""
    change = edit.detail.lower()
    names = terms(" ".join(symptom.values)).intersection(terms(change))
    by_rule = any(rule in change for rule in symptom.rules)
    by_line = len(quoted) > 5 and quoted in edit.detail
    return 10 * (by_rule + by_line) + sum(name in symptom.values for name in names)


def _file(symptom: Symptom) -> str:
    return next(word for word in symptom.line.split() if ":" in word).split(":")[0].split("(")[0]


def _same_file(a: str, b: str) -> bool:
    a, b = (f"/{path.removeprefix('./').lstrip('/')}" for path in (a, b))
    return a.endswith(b) or b.endswith(a)
