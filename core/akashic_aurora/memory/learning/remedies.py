"""The smallest thing that made a failing command work: a missing step, or a corrected command."""

from __future__ import annotations

from akashic_aurora.memory.analysis.setup_steps import prepares
from akashic_aurora.memory.analysis.words import terms, weight
from akashic_aurora.memory.episodes.corrections import redoes
from akashic_aurora.memory.lessons.risky_fixes import is_something_missing, without_bypass
from akashic_aurora.shell.risk.commands import of_line
from akashic_aurora.shell.steps import INTERPRETERS, VERBOSITY, blamed, is_placeholder, parse
from akashic_aurora.util.text import CUT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.memory.analysis.symptoms import Symptom
    from akashic_aurora.memory.episodes.state import Call
    from akashic_aurora.shell.steps import Step

MAX_QUOTE = 160
MAX_STEPS = 2
# A retry that differs in more words than this is another command, not a correction.
MAX_DIFFERENCE = 4

_PROBES = terms("bench check curl jest lint mypy pytest rspec test tsc vet vitest typecheck")
_ASKS = {"--help", "-h", "--version", "version", "list", "show", "env", "status", "-c", "-e"}
# Failures that often pass by themselves, so that whatever ran in between proves nothing.
_TRANSIENT = (
    *("timed out", "timeout", "reset by peer", "econnreset", "rate limit", "temporar", "try again"),
    *("502", "503", "504", "429", "flak"),
)


class Remedy:
    """`text` tells the fix. `key` is equal for fixes that differ only in the files of the day."""

    def __init__(self, text: str, key: str) -> None:
        self.text = text
        self.key = key


class Attempt:
    """A failure, the steps that followed, and the retry after which its error was gone."""

    def __init__(self, failure: Call, steps: list[Call], retry: Call) -> None:
        self.failure = failure
        self.steps = steps
        self.retry = retry

    @property
    def edited(self) -> bool:
        return any(
            not call.command or any(step.edits for step in parse(call.command))
            for call in (*self.steps, self.retry)
        )

    @property
    def sources(self) -> list[str]:
        calls = (self.failure, *self.steps, self.retry)
        texts = [text for call in calls for text in (call.command, call.path, call.detail)]
        return [*texts, without_bypass(self.retry.command)]


def remedy(attempt: Attempt, symptom: Symptom, about_code: bool) -> Remedy | None:
    """None where the code was edited, nothing was done, or what was done proves nothing."""
    error = attempt.failure.detail
    failed = blamed(attempt.failure.command, error)
    if not failed or (about_code and attempt.edited):
        return None
    retried = parse(attempt.retry.command)
    again = next((step for step in retried if step.text == failed.text), None) or next(
        (step for step in retried if redoes(step, failed, error)), None
    )
    if not again:
        return None
    changed = _correction(attempt, failed, again, symptom, about_code)
    if symptom.subject.startswith(("option:", "condition:unquoted-glob")):
        return changed  # the fault is in the command, whatever else was done
    steps = _missing_steps(attempt, again, symptom, about_code, sure=changed is None)
    if not steps:
        return changed
    if not is_something_missing(symptom.line):
        # `createdb` cured it only because `dropdb` came first.
        between = [step for call in attempt.steps for step in parse(call.command)]
        risky = [s for s in between if s not in steps and _is_quotable(s.text) and of_line(s.text)]
        steps = [*risky[-MAX_STEPS:], *steps]
    first = f"Run {' and '.join(f'`{step.text}`' for step in steps)} first."
    key = " && ".join(" ".join(step.words) for step in steps)
    return (
        Remedy(f"{first} {changed.text}", f"{key} {changed.key}") if changed else Remedy(first, key)
    )


def _correction(
    attempt: Attempt, failed: Step, again: Step, symptom: Symptom, about_code: bool
) -> Remedy | None:
    """How the command itself was put right, if it was."""
    before, after = [*failed.variables, *failed.words], [*again.variables, *again.words]
    added = [word for word in after if word not in before and word not in VERBOSITY]
    dropped = [word for word in before if word not in after and word not in VERBOSITY]
    if not added and not dropped:
        return _relocation(attempt, failed, again, symptom)
    launch_changed = (
        before[: len(before) - len(failed.args)] != after[: len(after) - len(again.args)]
    )
    operands = [word for word in added if not word.startswith("-")]
    if launch_changed and len(set(failed.args) ^ set(again.args)) > MAX_DIFFERENCE // 2:
        return None
    if not launch_changed:
        if symptom.subject.startswith("option:") and len(added + dropped) > 2:
            refused = [word for word in dropped if symptom.name in word.lower()]
            return Remedy(f"Drop `{refused[0]}`.", f"without {refused[0]}") if refused else None
        # Other tests, another script or a mistyped path are the work itself, and no lesson.
        if about_code or _is_transient(symptom) or len(added + dropped) > MAX_DIFFERENCE:
            return None
        if any(" " in word for word in dropped) or (added and all(map(is_placeholder, added))):
            return None
        if added == operands and not dropped and added[0] not in attempt.failure.detail:
            return None
    if attempt.edited and not symptom.is_setup and not _mentions(symptom, added + dropped):
        return None
    key = " ".join(added) or f"without {' '.join(dropped)}"
    # A check that the failing command happened to skip is no part of the fix.
    is_carried = without_bypass(" ".join(added)) == " ".join(added)
    corrected = without_bypass(again.text) if is_carried else again.text
    if _is_quotable(corrected):
        return Remedy(f"Run `{corrected}` instead.", key)
    new, old = " ".join(added), " ".join(dropped)
    if not _is_quotable(new + old):
        return None
    both = f"Use `{new}` instead of `{old}`."
    return Remedy(both if new and old else f"Add `{new}`." if new else f"Drop `{old}`.", key)


def _relocation(attempt: Attempt, failed: Step, again: Step, symptom: Symptom) -> Remedy | None:
    """The same words, but quoted differently or run from another folder."""
    if sum(map(again.text.count, "\"'")) > sum(map(failed.text.count, "\"'")):
        bare = next((arg for arg in failed.args if len(arg) > 2 and arg in symptom.line), "")
        return Remedy(f"Put `{bare}` in quotes.", "quotes") if _is_quotable(bare) else None
    was_there = {step.text for step in parse(attempt.failure.command)}
    moves = [
        step
        for call in (*attempt.steps, attempt.retry)
        for step in parse(call.command)
        if step.program == "cd" and step.text not in was_there
        if call is attempt.retry or step.text == call.command
    ]
    if moves and not attempt.edited and not _is_transient(symptom) and not failed.inspects:
        folder = "".join(moves[-1].args)
        if folder and not folder.startswith(("/", "~", "..", "$", "-")):
            return Remedy(f"Run `{moves[-1].text}` first.", moves[-1].text)
    return None


def _missing_steps(
    attempt: Attempt, again: Step, symptom: Symptom, about_code: bool, sure: bool
) -> list[Step]:
    """The steps that the error points to; failing that, those that prepare; then a lone one."""
    retried, done = parse(attempt.retry.command), parse(attempt.failure.command)
    between = [step for call in attempt.steps for step in parse(call.command)]
    steps = {
        step.text: step
        for step in (*between, *retried[: retried.index(again)])
        if _acts(step) and _is_quotable(step.text) and all(step.text != old.text for old in done)
        if (step.program, step.operands[:1]) != (again.program, again.operands[:1])
    }.values()
    own = terms(again.text)
    hinted = [
        step for step in steps if " ".join(step.words[:2]) in attempt.failure.detail and step.args
    ]
    related = hinted or [step for step in steps if _mentions(symptom, step.args, besides=own)]
    if symptom.is_setup:
        related = [step for step in steps if symptom.name in step.text.lower()] or hinted
    preparing = [*filter(prepares, steps)]
    if related and not about_code:
        return ([step for step in related if step in preparing] or related)[-MAX_STEPS:]
    if not sure or _is_transient(symptom) or (attempt.edited and not symptom.is_setup):
        return []
    if preparing:
        return preparing[-MAX_STEPS:]
    lone = len(steps) == 1 and not attempt.edited and "assert" not in symptom.line.lower()
    return [
        step
        for step in steps
        if lone and step.program not in ("git", "rm", "kill", "pkill")
        if not about_code or (related and step.program not in INTERPRETERS)
    ]


def _acts(step: Step) -> bool:
    """Whether a step changes the machine, rather than looking, testing or editing code."""
    if step.program == "export" or step.edits:
        return step.program in ("export", "echo")
    if step.is_noise or step.inspects or _ASKS.intersection(step.args[:2]):
        return False
    words = terms(" ".join([step.program, *step.operands[:2]]))
    builds = step.program in ("go", "cargo") and step.operands[:1] in (["build"], ["run"])
    return prepares(step) or not (builds or words & _PROBES)


def _mentions(symptom: Symptom, words: list[str], besides: set[str] | None = None) -> bool:
    shared = terms(symptom.line) & terms(" ".join(word.rpartition("/")[2] for word in words))
    return weight(term for term in shared - (besides or set()) if len(term) > 2) >= 1


def _is_transient(symptom: Symptom) -> bool:
    return symptom.subject == "condition:dns" or any(
        map(symptom.line.lower().__contains__, _TRANSIENT)
    )


def _is_quotable(text: str) -> bool:
    return 0 < len(text) <= MAX_QUOTE and not any(
        mark in text for mark in ("\n", "`", "<<", '"$', CUT)
    )
