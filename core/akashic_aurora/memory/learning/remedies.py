"""What was tried for a failure: a corrected call, or steps in between."""

from __future__ import annotations

import re
from itertools import pairwise

from akashic_aurora.memory.analysis.words import terms, weight
from akashic_aurora.memory.episodes.corrections import names
from akashic_aurora.memory.learning.attempts import Remedy, head, is_quotable, is_suggested
from akashic_aurora.memory.learning.differences import difference
from akashic_aurora.memory.learning.purposes import acts, answers, formats
from akashic_aurora.memory.lessons import fixes
from akashic_aurora.memory.lessons.risky_fixes import is_something_missing
from akashic_aurora.shell.invocations import SHELLS
from akashic_aurora.shell.risk.commands import of_line
from akashic_aurora.shell.steps import INTERPRETERS, parse, spelt
from akashic_aurora.store.actions import EDIT, READ, SHELL
from akashic_aurora.util import globs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.memory.analysis.symptoms import Symptom
    from akashic_aurora.memory.learning.attempts import Attempt
    from akashic_aurora.shell.steps import Step

MAX_STEPS = 4
_LOOKS = r"(?i)list|get|read|search|find|query|snapshot|screenshot"


def remedies(attempt: Attempt, symptom: Symptom) -> list[Remedy]:
    """Each thing that may have made the difference. One that is linked rules out the others."""
    failed, again = attempt.failed, attempt.again
    if attempt.failure.tool in (READ, EDIT) or not attempt.retry:
        return []
    if failed and again and formats(again) and not formats(failed):
        # The check was run again with its own option to fix what it finds.
        return [_first([again], attempt, symptom, linked=True)]
    changed = difference(attempt, symptom)
    if changed and not attempt.got_further(symptom):
        changed.linked = False
    if changed and changed.linked and not symptom.subject.startswith("module:"):
        return [changed]
    steps = _steps(attempt, symptom) if failed else _tool_steps(attempt, symptom)
    found = [*([] if attempt.is_loose else steps), *filter(None, [changed])]
    if linked := [each for each in found if each.linked]:
        return linked[:1]
    return [] if attempt.is_edited and not symptom.is_setup else found


def in_general(step: Step, attempt: Attempt, symptom: Symptom) -> str:
    """A step's text, less the files and names that belong to this one failure."""
    if of_line(step.text):  # a person will be asked to accept exactly this, and not any `rm FILE`
        return step.text
    failed = attempt.failed
    own = set(failed.operands).difference(head(failed, attempt.error)) if failed else set()
    words = spelt(step)
    start = len(words) - len(step.args)
    for at, word in enumerate(step.args, start):
        is_the_cause = symptom.subject and symptom.name in word.lower()
        is_script = at == start and step.program in INTERPRETERS
        if word.startswith("-") or word.endswith((".", "/")) or is_the_cause or is_script:
            continue
        if globs.mentioned(word) and (formats(step) or word in own or word in attempt.error):
            words[at] = fixes.FILE if "." in word.rpartition("/")[2] else word
        is_a_branch = (
            step.subcommands in (["push"], ["checkout"]) and "/" in word and "." not in word
        )
        if is_a_branch or (
            word in own and word not in step.subcommands and names(symptom.line, word)
        ):
            words[at] = fixes.FILE if words[at] == fixes.FILE else fixes.NAME
    words = [*step.variables, *step.launch, *words[start:]] if step.program == "git" else words
    return " ".join(w for at, w in enumerate(words) if w != fixes.FILE or words[at - 1] != w)


def _steps(attempt: Attempt, symptom: Symptom) -> list[Remedy]:
    """The steps that the error points to, as one remedy; failing any, each step by itself."""
    steps = _candidates(attempt)
    strengths = [_link(step, attempt, symptom) for step in steps]
    if strongest := max(strengths, default=0):
        named = [step for step, each in zip(steps, strengths, strict=True) if each == strongest]
        return [_first(_with_risks(named[-2:], steps, symptom), attempt, symptom, linked=True)]
    # What the agent put in front of its retry, it meant as the fix.
    is_bare = attempt.again and attempt.failed and attempt.again.text == attempt.failed.text
    if (
        is_bare
        and 0 < len(steps) <= 2
        and {*steps} <= {*attempt.prelude()}
        and not attempt.is_edited
    ):
        return [_first(steps, attempt, symptom, linked=True)]
    return [
        _first(_with_risks([step], steps, symptom), attempt, symptom, linked=False)
        for step in steps[-MAX_STEPS:]
    ]


def _candidates(attempt: Attempt) -> list[Step]:
    """The steps that act, and can be quoted whole: half of a pipeline is no step."""
    failed, between = attempt.failed, attempt.between()
    known = {step.text for step in parse(attempt.failure.command)}
    piped = [pair for pair in pairwise(between) if pair[0].joint == "|"]
    known.update(step.text for pair in piped if acts(pair[1]) for step in pair)
    is_scratch_work = "/tmp/" in attempt.failure.command
    return [
        step
        for step in {step.text: step for step in between}.values()
        if acts(step) and is_quotable(step.text) and step.text not in known
        if step.subcommands != ["stash"]  # it is only the first half of a fix
        if not (is_scratch_work and "/tmp/" in step.text)
        if not failed or head(step) != head(failed) or formats(step)
    ]


def _link(step: Step, attempt: Attempt, symptom: Symptom) -> int:
    """How plainly the error points to a step, from 3 to 0."""
    if is_suggested(step, attempt):
        return 3
    is_answer = answers(
        step, symptom, symptom.line if symptom.located and attempt.is_edited else attempt.error
    )
    if attempt.is_about_code or (attempt.is_edited and not symptom.is_setup):
        return int(is_answer and (formats(step) or not attempt.is_edited))
    if symptom.subject and not symptom.subject.startswith("condition:"):
        is_the_speaker = symptom.line.startswith(f"{step.program}: ") and step.program not in SHELLS
        return is_answer + (is_the_speaker or symptom.name in " ".join(step.words).lower())
    own = terms(attempt.failed.text) if attempt.failed else set()
    shared = terms(symptom.line) & terms(" ".join(word.rpartition("/")[2] for word in step.args))
    return is_answer + (weight(term for term in shared - own if len(term) > 2) >= 1)


def _with_risks(chosen: list[Step], steps: list[Step], symptom: Symptom) -> list[Step]:
    """`createdb` cured it only because `dropdb` came first."""
    earlier = [] if is_something_missing(symptom.line) else steps[: steps.index(chosen[-1])]
    risky = [step for step in earlier if step not in chosen and of_line(step.text)]
    return [*risky, *chosen][-MAX_STEPS:]


def _first(steps: list[Step], attempt: Attempt, symptom: Symptom, *, linked: bool) -> Remedy:
    texts = dict.fromkeys(in_general(step, attempt, symptom) for step in steps)
    purposes = (
        [step.program, *(step.subcommands or ([] if formats(step) else step.args))]
        for step in steps
    )
    key = " && ".join(dict.fromkeys(map(" ".join, purposes)))
    return Remedy(fixes.first([*texts]), linked=linked, key=key)


def _tool_steps(attempt: Attempt, symptom: Symptom) -> list[Remedy]:
    """For a tool that is no shell: a call to one of its own server's tools, or a command."""
    server = attempt.failure.tool.rpartition("__")[0]
    tools = dict.fromkeys(call.tool for call in attempt.steps if call.tool not in (SHELL, EDIT))
    called = [
        Remedy(f"Call `{tool}` first.", linked=is_named)
        for tool in tools
        if (is_named := names(attempt.error, tool.rpartition("__")[2]))
        or (server and tool.startswith(server) and not re.search(_LOOKS, tool))
    ]
    return [*called[-MAX_STEPS:], *_steps(attempt, symptom)]
