"""The project's way to meet a lint rule: its auto-fix, or an edit that shows how."""

from __future__ import annotations

import re

from akashic_aurora.memory.analysis.words import terms
from akashic_aurora.memory.learning.attempts import Remedy, is_quotable
from akashic_aurora.memory.learning.purposes import formats
from akashic_aurora.memory.learning.remedies import in_general
from akashic_aurora.memory.lessons import fixes
from akashic_aurora.shell.risk import code
from akashic_aurora.util.text import CUT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.memory.analysis.symptoms import Symptom
    from akashic_aurora.memory.episodes.state import Call
    from akashic_aurora.memory.learning.attempts import Attempt

MAX_LINES = 7
_TOKEN = r"\w+|[=!<>?]+"
# Rules that report broken code rather than a project's convention.
_BUGS = ("typecheck", "f821", "e999", "e0602", "no-undef", "invalid-syntax")


def is_lint(symptom: Symptom) -> bool:
    """Whether a diagnostic is a linter's. A compiler's or a test's is red-then-green work."""
    if not (symptom.rules and symptom.located) or any(rule in _BUGS for rule in symptom.rules):
        return False
    compiles = any(
        mark in symptom.line for mark in (": error: ", ": error[", ": error TS", ": error CS")
    )
    if compiles:
        return any("untyped" in rule or rule[:2] == "-w" for rule in symptom.rules)
    # A linter gives the column too, where a failing test gives only the line.
    place = next(word for word in symptom.line.split() if ":" in word)
    return place.rstrip(":").count(":") > 1 or "," in place or "test" not in place.lower()


def remedies(attempt: Attempt, symptom: Symptom) -> list[Remedy]:
    """The edit that belongs to this diagnostic, or if its file was not edited, the auto-fix."""
    file = _file(symptom)
    edits = [call for call in attempt.steps if call.path and _same_file(call.path, file)]
    if not edits:
        steps = [*attempt.between(), *filter(None, [attempt.again])]
        fixers = [step for step in steps if formats(step) and is_quotable(step.text)]
        fixers = [] if attempt.is_edited or (attempt.failed and formats(attempt.failed)) else fixers
        return [
            Remedy(fixes.first([in_general(s, attempt, symptom)]), linked=True) for s in fixers[-1:]
        ]
    others = [each for each in attempt.symptoms if is_lint(each) and each.rules != symptom.rules]
    is_alone = len(edits) == 1 and all(_file(each) != file for each in others)
    showing = [edit for edit in edits if _shows_how(edit.detail)]
    best = max(showing, key=lambda edit: _evidence(edit, attempt, symptom), default=None)
    # A line that is only added, such as an import, is seldom all of the cure.
    if best and ((is_alone and best.detail.startswith("- ")) or _evidence(best, attempt, symptom)):
        text = f"This project meets `{symptom.rules[0]}` like this:\n{best.detail}"
        return [Remedy(text, linked=True, key="edit")]
    return []


def _shows_how(change: str) -> bool:
    """An edit that only deletes says no more than the message. One that silences meets no rule."""
    lines = change.split("\n")
    old, new = ([line[2:] for line in lines if line.startswith(sign)] for sign in "-+")
    if CUT in change or len(lines) > MAX_LINES or any(map(code.of_addition, new)):
        return False
    before, after = (
        {
            word
            for line in each
            if not line.startswith(("//", "#"))
            for word in re.findall(_TOKEN, line)
        }
        for each in (old, new)
    )
    return bool(after - before)


def _evidence(edit: Call, attempt: Attempt, symptom: Symptom) -> int:
    """How surely an edit answers a diagnostic: by its rule, its quoted source line or its names."""
    _, _, rest = attempt.error.partition(symptom.line[-60:])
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
