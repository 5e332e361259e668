"""One failure, what was done about it, and whether its error then went away."""

from __future__ import annotations

import re
from itertools import product, takewhile

from akashic_aurora.memory.analysis.symptoms import chief, is_about_code, symptoms
from akashic_aurora.memory.analysis.words import terms
from akashic_aurora.memory.episodes.corrections import ASIDES, corrects, counterparts, names
from akashic_aurora.memory.episodes.state import NEARBY, OPEN
from akashic_aurora.memory.learning.purposes import acts, answers, checks
from akashic_aurora.shell.steps import INTERPRETERS, blamed, hides_status, only_looks, parse
from akashic_aurora.store.actions import EDIT, SHELL
from akashic_aurora.util.text import CUT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from akashic_aurora.memory.analysis.symptoms import Symptom
    from akashic_aurora.memory.episodes.state import Actor, Call, Episode
    from akashic_aurora.shell.steps import Step

MAX_QUOTE = 160
_CHANGE_THE_TREE = ("stash", "checkout", "switch", "restore", "reset", "revert", "cherry-pick")


class Remedy:
    """Something that was tried. `key` is equal for two that differ only in the names of the day.

    It is `linked` if one episode is enough to show why it would cure the error.
    """

    def __init__(self, text: str, *, linked: bool, key: str = "") -> None:
        self.text = text
        self.linked = linked
        self.key = key or text


class Attempt:
    """A failure, the `steps` that followed, and the `retry` that ended them, if there was one.

    `failed` is the step of the command that failed, and `again` what the retry had in its place.
    `left` holds the retry's own symptoms, if it failed too.
    """

    def __init__(self, failure: Call, steps: list[Call], retry: Call | None) -> None:
        self.failure = failure
        self.steps = steps
        self.retry = retry
        self.error = failure.detail
        self.symptoms = symptoms(self.error)
        self.left: list[Symptom] | None = None
        self.is_about_code = is_about_code(self.error, self.symptoms)
        pair = counterparts(failure, retry) if retry and failure.tool == SHELL else None
        self.failed = pair[0] if pair else blamed(failure.command, self.error)
        self.again = pair[1] if pair else None
        # Whether the retry is no evident one, but only the next call of its kind.
        self.is_loose = False

    @property
    def is_edited(self) -> bool:
        """Whether the code changed before the retry, which may explain it better than any step."""
        return any(call.tool == EDIT for call in self.steps) or any(
            step.edits or (self.is_about_code and _changes_the_tree(step))
            for step in self.between()
        )

    @property
    def is_busy(self) -> bool:
        """Whether any step was taken before the retry, which may be what cured it."""
        return any(map(acts, self.between()))

    def is_gone(self, symptom: Symptom) -> bool:
        """Whether the retry got past this error, even if it met another."""
        if self.left is None:
            return bool(self.retry)
        # A command that is refused or not found never gets as far as the old error.
        new = chief(self.left)
        is_stopped_sooner = not new or (new.is_refusal and not symptom.is_refusal)
        return not is_stopped_sooner and all(each.keys[0] != symptom.keys[0] for each in self.left)

    def got_further(self, symptom: Symptom) -> bool:
        """Whether the retry worked, or plainly got beyond this error. It may only be reworded."""
        if not (self.left and self.retry) or symptom.is_setup or "usage:" in self.error.lower():
            return True
        return is_about_code(self.retry.detail, self.left) and not self.is_about_code

    def between(self) -> list[Step]:
        """What was run after the failure, and not as part of the failing command before."""
        whole = (step for call in self.steps for step in _unclipped(call.command))
        return [*whole, *self.prelude()]

    def prelude(self) -> list[Step]:
        """What the retry's own line newly runs ahead of the step that had failed."""
        if not (self.retry and self.again):
            return []
        known, again = {step.text for step in parse(self.failure.command)}, self.again.text
        ahead = takewhile(lambda step: step.text != again, _unclipped(self.retry.command))
        return [step for step in ahead if step.text not in known]


def attempts(actor: Actor, episode: Episode, *, unfinished: bool = False) -> Iterator[Attempt]:
    """One for each failure whose sequel is known, or with `unfinished`, for the latest one too."""
    for failure, later in zip(episode.trail, [*episode.trail[1:], episode.success], strict=True):
        end = later.number if later else actor.calls + 1
        steps = [step for step in actor.steps if failure.number < step.number < end]
        # Behind a pipe, a retry may show no sign of success, and no sign of the error either.
        if quiet := next((step for step in steps if _is_quiet_retry(step, failure)), None):
            yield Attempt(failure, steps[: steps.index(quiet)], quiet)
        elif later:
            attempt = Attempt(failure, steps, later)
            attempt.left = None if later is episode.success else symptoms(later.detail)
            yield attempt
        elif unfinished or episode.state != OPEN:
            yield _given_up(Attempt(failure, steps, None))


def is_quotable(text: str) -> bool:
    """Whether a command reads the same out of its session: short, whole, and with no variable."""
    marks = ("\n", "`", "<<", CUT, "$")
    plain = re.sub(r"\$(?:env:|PWD|HOME|PATH)", "", text)
    return 0 < len(text) <= MAX_QUOTE and not any(mark in plain for mark in marks)


def head(step: Step, error: str = "") -> list[str]:
    """What a command is: its program as typed, and those subcommands that no error quotes."""
    quoted = [word for word in step.subcommands if f"'{word}'" in error or f'"{word}"' in error]
    words = [*step.launch, *takewhile(lambda word: word not in quoted, step.subcommands)]
    runs_a_file = step.subcommands == ["run"] or (
        step.program in INTERPRETERS and not step.subcommands
    )
    script = step.args[len(step.subcommands) :][:1] if runs_a_file and not checks(step) else []
    return (
        [*words, *(word for word in script if word[0] != "-" and " " not in word)]
        if all(script)
        else words
    )


def is_suggested(step: Step, attempt: Attempt) -> bool:
    """Whether the error holds a step's program and subcommand, or its script, as a hint would."""
    is_script = any("/" in word for word in step.words[:1])
    command = " ".join([step.program, *step.args[:1]])
    is_told = names(attempt.error, command) or (is_script and step.text in attempt.error)
    return bool(step.args or is_script) and is_told and not attempt.is_about_code


def _given_up(attempt: Attempt) -> Attempt:
    """A command that was never tried again may have given way to another, before any edit."""
    failure, failed = attempt.failure, attempt.failed
    near = [call for call in attempt.steps if call.number <= failure.number + NEARBY]
    for at, call in enumerate(takewhile(lambda call: call.tool != EDIT, near if failed else [])):
        for step in parse(call.command) if call.time > failure.time else ():
            if failed and _is_of_a_kind(step, failed, attempt):
                attempt.steps, attempt.retry, attempt.again = near[:at], call, step
                attempt.is_loose = True
                return attempt
    return attempt


def _is_of_a_kind(step: Step, failed: Step, attempt: Attempt) -> bool:
    """Whether a step has the same purpose as one that failed, by what they or the error share."""
    is_aside = step.is_noise or ASIDES.intersection(step.args) or step.is_listing
    if failed.is_noise or step.text == failed.text or (is_aside and not failed.is_listing):
        return False
    if step.inspects != failed.inspects:
        return False
    new, old = step.subcommands, failed.subcommands
    targets = {word for word in failed.operands[len(old) :] if "/" in word or word.isdigit()}
    shares_a_target = any(
        each in step.operands or each in step.text.replace("/", " ").split() for each in targets
    )
    if step.program == failed.program and (new[:2] == old[:2] or shares_a_target):
        return True
    main = chief(attempt.symptoms)
    if not main or step.inspects or answers(step, main, attempt.error):
        return False
    if is_suggested(step, attempt) and (main.is_refusal or step.program == failed.program):
        return True
    own = step.program if step.program != failed.program else ""
    purposes = [terms(" ".join(each)) for each in ([own, *new], [main.name, *old[1:]])]
    # `check:types` for `typecheck`, and `vitest` for `test`.
    pairs = (sorted(pair, key=len) for pair in product(*purposes))
    return main.is_refusal and any(len(short) > 3 and short in long for short, long in pairs)


def _is_quiet_retry(step: Call, failure: Call) -> bool:
    is_silent = hides_status(step.command) or only_looks(step.command)
    return step.time > failure.time and is_silent and corrects(step, failure)


def _changes_the_tree(step: Step) -> bool:
    return step.program == "git" and "".join(step.subcommands) in _CHANGE_THE_TREE


def _unclipped(command: str) -> list[Step]:
    """What follows a cut may be the middle of a text, and no command."""
    start, cut, _ = command.partition(CUT)
    return parse(start)[:-1] if cut else parse(command)
