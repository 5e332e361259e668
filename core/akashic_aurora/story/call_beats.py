"""Tool calls as beats: what was edited, run and shipped, what broke, and how it came to pass."""

from __future__ import annotations

import posixpath
from functools import lru_cache
from typing import Any

from akashic_aurora.memory.analysis.setup_steps import prepares
from akashic_aurora.memory.episodes.corrections import corrects
from akashic_aurora.memory.episodes.state import MAX_OPEN, Call
from akashic_aurora.shell import steps
from akashic_aurora.shell.steps import Step
from akashic_aurora.store import actions
from akashic_aurora.story import quoting
from akashic_aurora.story.beats import EDITED, FAILED, FIXED, LISTED, RAN, SHIPPED, Beat
from akashic_aurora.story.chapters import MAX_EVENTS, Chapter
from akashic_aurora.story.quoting import field
from akashic_aurora.util import globs
from akashic_aurora.util.text import CUT, first, last

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import kinds

REMEMBERED_CALLS = 32
MAX_STEPS = 2
MAX_BLAMED = 8
# Words that mark a command as a check of the code, each with what it checks.
_CHECKS = {
    word: checks
    for checks, words in {
        "tests": "test tests pytest jest vitest rspec unittest tox nox ctest phpunit",
        "lint": "lint eslint ruff clippy vet golangci-lint flake8 rubocop biome",
        "types": "tsc mypy pyright typecheck type-check",
        "build": "build compile",
        "all": "check ci verify",
    }.items()
    for word in words.split()
}
_SHIPMENTS = {
    ("git", "commit"): "Committed",
    ("git", "push"): "Pushed",
    ("gh", "pr", "create"): "Opened a pull request",
    ("gh", "pr", "merge"): "Merged a pull request",
}
# They get things ready for a commit or look at one, which says nothing of the work.
_ROUTINE = {"git": "add branch fetch remote config", "gh": "api auth issue pr repo run search"}
_CHORES = frozenset("chmod cp kill ln mkdir mktemp mv open pkill rm rmdir touch xargs".split())


def tell(chapter: Chapter, event: kinds.Outcome) -> None:
    """Add what an outcome is worth to a chapter. Looking around is worth nothing, failed or not."""
    status, call_id = field(event.data.get("status")), field(event.data.get("call")) or event.id
    if status == actions.CANCELLED or event.data.get("pending") or call_id in chapter.recent:
        return
    chapter.recent = [*chapter.recent[1 - REMEMBERED_CALLS :], call_id]
    chapter.calls += 1
    if not (command := field(event.data.get("command"))):
        if field(event.data.get("tool")) == actions.EDIT and status == actions.OK:
            _edited(chapter, event, [field(event.data.get("path"))])
        return
    work = [step for step in steps.essential(_head(command)) if _is_work(step)]
    if status == actions.FAILED:
        _failed(chapter, event, command)
    elif status == actions.OK:
        if not field(event.data.get("folder")):
            _edited(chapter, event, [path for step in work for path in _written(step, command)])
        work = [step for step in work if not step.edits]
        _passed(chapter, event, command, work)
        for step in work:
            _did(chapter, event, command, step)
    else:
        _retried(chapter, event, command)
        for step in work:
            _did(chapter, event, command, step)


def _edited(chapter: Chapter, event: kinds.Outcome, paths: list[str]) -> None:
    inside = [path for path in paths if path and not path.startswith(("/", "~", "..", "$"))]
    if not inside:
        return
    beats = [chapter.extend(EDITED, event)]
    for trouble in chapter.troubles:
        beat = chapter.beats[trouble["beat"]]
        if len(beat.events) < MAX_EVENTS and not {*inside} <= {*beat.files}:
            beat.events.append(event.id)
            beats.append(beat)
    for beat in beats:
        beat.files = [*dict.fromkeys([*beat.files, *inside])]


def _failed(chapter: Chapter, event: kinds.Outcome, command: str) -> None:
    error = field(event.data.get("error"))
    step = steps.blamed(_head(command), error)
    if not (step and _is_work(step)) or _is_routine(step):
        return
    shown = quoting.command(step, command)
    if _head(command) != command and not shown.endswith(CUT):
        shown += f" {CUT}"  # the step that failed may be a later one
    call = Call("", actions.SHELL, command, "", event.wall)
    complaint, folder = quoting.complaint(error), field(event.data.get("folder"))
    trouble = next((each for each in chapter.troubles if corrects(call, _latest(each))), None)
    if trouble:
        chapter.troubles.remove(trouble)
        beat = chapter.beats[trouble["beat"]]
        beat.events.append(event.id)
        beat.passed, beat.unclear = "", False
        beat.moved = folder != trouble["folder"]
        beat.variant = "" if _typed(step) == trouble["typed"] else shown
    if trouble and not (beat.moved or beat.variant):
        beat.times, beat.last = beat.times + 1, event.wall
        # Steps are told only if the error changed after them.
        if complaint != trouble["complaint"]:
            beat.varied, trouble["steps"] = True, beat.commands[-MAX_STEPS:]
        beat.commands = [*trouble["steps"]]
    else:  # another command's failures are its own
        named = (path for path in globs.mentioned(error) if not path.endswith("/"))
        blamed = [*dict.fromkeys(named)][:MAX_BLAMED]
        chapter.add(FAILED, event, lead=shown, quote=complaint, blamed=blamed)
        trouble = {
            "beat": len(chapter.beats) - 1,
            "checks": _checks(step.program, *step.args[:2]),
            "typed": _typed(step),
            "folder": folder,
            "steps": [],
        }
    latest = {"command": command, "error": error, "complaint": complaint, "number": chapter.calls}
    chapter.troubles = [*chapter.troubles[1 - MAX_OPEN :], trouble | latest]


def _passed(chapter: Chapter, event: kinds.Outcome, command: str, work: list[Step]) -> None:
    call = Call("", actions.SHELL, command, "", event.wall)
    for trouble in [*chapter.troubles]:
        beat, failure = chapter.beats[trouble["beat"]], _latest(trouble)
        if not corrects(call, failure):
            for step in work:
                _followed(beat, trouble, event, command, step)
            continue
        chapter.troubles.remove(trouble)
        if again := _stand_in(work, trouble):
            known = {step.text for step in steps.parse(failure.command)}
            for step in (each for each in work[: work.index(again)] if each.text not in known):
                _followed(beat, trouble, event, command, step)
            if _typed(again) != trouble["typed"]:
                beat.variant = quoting.command(again, command)
        beat.kind, beat.last, beat.passed = FIXED, event.wall, ""
        beat.moved = field(event.data.get("folder")) != trouble["folder"]
        beat.events = [*dict.fromkeys([*beat.events, event.id])]


def _followed(
    beat: Beat, trouble: dict[str, Any], event: kinds.Outcome, command: str, step: Step
) -> None:
    """A success while a failure stands may be a wider check, or a step towards its fix."""
    checked = trouble["checks"]
    if checks := _checks(step.program, *step.args[:2]):
        if checked and checks in (checked, "all") and not beat.passed:
            beat.passed = quoting.command(step, command)
            beat.events.append(event.id)
    elif len(beat.commands) < len(trouble["steps"]) + MAX_STEPS and _could_fix(step):
        shown = quoting.command(step, command)
        if shown not in ("", *beat.commands):
            beat.commands.append(shown)
            beat.events.append(event.id)


def _retried(chapter: Chapter, event: kinds.Outcome, command: str) -> None:
    call = Call("", actions.SHELL, command, "", event.wall)
    for trouble in chapter.troubles:
        beat = chapter.beats[trouble["beat"]]
        if not beat.unclear and corrects(call, _latest(trouble)):
            beat.unclear = True
            beat.events.append(event.id)


def _stand_in(work: list[Step], trouble: dict[str, Any]) -> Step | None:
    """The step of a retry that takes the place of the one that failed."""
    same = [step for step in work if _typed(step) == trouble["typed"]]
    alike = [s for s in work if corrects(Call("", actions.SHELL, s.text, "", 0), _latest(trouble))]
    return next(reversed(same or alike or work), None)


def _typed(step: Step) -> str:
    """Equal for two runs of one command, wherever their output went."""
    return " ".join([*step.variables, *step.words])


def _did(chapter: Chapter, event: kinds.Outcome, command: str, step: Step) -> None:
    if not (shipment := _shipment(step)):
        _ran(chapter, event, command, step)
        return
    subject = quoting.subject(step, command) if shipment[-1] in ("commit", "create") else ""
    is_sure = field(event.data.get("status")) == actions.OK
    lead = _SHIPMENTS[shipment] if is_sure else f"Ran `{quoting.name(step, command) or 'git'}`"
    chapter.add(SHIPPED, event, lead=lead, quote=subject)


def _ran(chapter: Chapter, event: kinds.Outcome, command: str, step: Step) -> None:
    beat = chapter.running(RAN)
    named = beat.commands if beat else []
    checks = _checks(step.program, *step.args[:2])
    most = 2 * LISTED if checks else LISTED
    if step.edits or _is_routine(step) or len(named) > most + 1:
        return
    if (name := quoting.name(step, command)) not in ("", *named):
        beat = chapter.extend(RAN, event)
        # Checks lead, so that they are the ones to be listed.
        checking = sum(bool(_checks(*each.split())) for each in named)
        beat.commands.insert(checking if checks else len(named), name)


def _head(command: str) -> str:
    """Of a command that was clipped, only the start parses: the rest may begin inside a quote."""
    return command.partition(f"\n{CUT}\n")[0]


def _latest(trouble: dict[str, Any]) -> Call:
    return Call("", actions.SHELL, trouble["command"], "", 0, detail=trouble["error"])


def _is_work(step: Step) -> bool:
    return not step.is_noise and (step.edits or not step.inspects)


def _is_routine(step: Step) -> bool:
    usual = first(step.operands) in _ROUTINE.get(step.program, "").split()
    return step.program in _CHORES or (usual and not _shipment(step))


def _could_fix(step: Step) -> bool:
    if step.program == "git":
        return step.operands[:1] in (["pull"], ["rebase"], ["stash"], ["checkout"], ["restore"])
    return step.program not in _ROUTINE and prepares(step)


def _shipment(step: Step) -> tuple[str, ...]:
    if step.program not in ("git", "gh") or {"--dry-run", "--help"} & {*step.flags}:
        return ()
    args = step.args[2:] if step.args[:1] == ["-C"] else step.args
    words = (step.program, *args[: 2 if step.program == "gh" else 1])
    return words if words in _SHIPMENTS else ()


@lru_cache(maxsize=256)
def _checks(program: str, *args: str) -> str:
    """What a command checks, or "" if it is no check."""
    if (program, *args[:1]) == ("npm", "ci"):  # which installs
        return ""
    words = [program, *(arg.partition(":")[0] for arg in args)]
    found = [_CHECKS[word] for word in words if word in _CHECKS and program not in _ROUTINE]
    return next((each for each in found if each not in ("build", "all")), last(found))


def _written(step: Step, command: str) -> list[str]:
    """The files that a step names as it writes them. The disk may since have changed."""
    named = [*step.writes, *(step.operands[-1:] if step.in_place else ())] if step.edits else []
    paths = (posixpath.normpath(each) for each in named if not {*"*$ "} & {*each})
    return [path for path in paths if "cd /" not in command and path in command]
