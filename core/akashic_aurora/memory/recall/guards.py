"""Guards: the lessons that stop a command once, because it is all but sure to fail."""

from __future__ import annotations

from akashic_aurora.memory.episodes import actors, command_history
from akashic_aurora.memory.episodes.corrections import ASIDES
from akashic_aurora.memory.episodes.state import Call
from akashic_aurora.memory.lessons.cues import Cues, Situation, commands_in
from akashic_aurora.memory.lessons.lesson import CONSTRAINT
from akashic_aurora.memory.recall.matches import dated
from akashic_aurora.memory.recall.search import weigh
from akashic_aurora.shell.steps import essential, parse
from akashic_aurora.store.actions import SHELL
from akashic_aurora.util import clock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.memory.episodes.state import Actor
    from akashic_aurora.memory.lessons.lesson import Lesson
    from akashic_aurora.memory.recall.matches import Match
    from akashic_aurora.shell.steps import Step
    from akashic_aurora.store.actions import Action
    from akashic_aurora.store.store import Store

SESSIONS = 3
# A lesson must fit the recorded error this well to be given as the reason for stopping a call.
CERTAINTY = 0.8
JUST_APPLIED = 60 * clock.MINUTE


def guard_for(store: Store, actor: Actor, action: Action, before: list[Match]) -> Match | None:
    """The lesson that should stop this command, with the evidence as its `reason`.

    `before` holds the lessons that apply ahead of the command, among them any guard set by hand.
    """
    candidates, command, folder = [], action.command, action.folder
    # Text that nobody here has accepted can neither set a guard, nor lift one by disputing it.
    trusted = {match.lesson.id for match in before if match.lesson.is_trusted}
    for match in before:
        lesson = match.lesson
        is_disputed = match.contradicts in trusted and not lesson.is_binding
        is_armed = lesson.guard and lesson.is_trusted and not is_disputed
        if not (is_armed and match.relevance and _is_guarded(lesson, command)):
            continue
        # A success lifts a guard that a model set, but repeals no rule and no person's word.
        is_rule = lesson.kind == CONSTRAINT or lesson.is_binding
        if is_rule or not command_history.succeeded_since(
            store.index, command, folder, lesson.time
        ):
            match.reason = "a lesson guards this command"
            candidates.append(match)
    for sessions, error in command_history.repeats(store.index, command, folder):
        if sessions >= SESSIONS:
            weighed = weigh(store.index, Situation(command=command, error=error))
            for match in dated(store, [each for each in weighed if each.relevance >= CERTAINTY]):
                record = match.lesson.record
                if (
                    (record.sightings or record.helped)
                    and match.lesson.is_trusted
                    and not match.lesson.held
                    and not match.stale
                ):
                    match.reason = (
                        f"it failed the same way in {sessions} sessions, and has not worked since"
                    )
                    candidates.append(match)
    if not candidates:
        return None
    # What its parent has just done holds for a subagent too.
    steps = list(actor.steps)
    if actor.subagent:
        steps += actors.load(store.index, actor.session, "").steps
    # Those that the holdout never withholds come first.
    for rule in (match for match in candidates if not match.lesson.is_testable):
        if not _has_dealt_with(actor, steps, rule, command):
            return rule
    if any(_has_dealt_with(actor, steps, match, command) for match in candidates):
        return None
    return next(iter(candidates), None)


def _is_guarded(lesson: Lesson, command: str) -> bool:
    """Stopping takes more than relevance: each option of the example, and no dry run."""
    examples = [step for each in Cues.of(lesson).commands for step in essential(each)]
    return any(
        step.program == example.program
        and set(example.flags) <= set(step.flags)
        and not ASIDES.intersection(step.args).difference(example.args)
        for example in examples
        for step in parse(command)
    )


def _has_dealt_with(actor: Actor, steps: list[Call], match: Match, command: str) -> bool:
    """Whether the actor was stopped already, is retrying on purpose, or just applied the fix."""
    from akashic_aurora.memory.recall.following import follows

    lesson, now = match.lesson, clock.now()
    if lesson.id in actor.guarded:
        return True
    call = Call("", SHELL, command, "", now)
    if any(episode.latest.target == call.target for episode in actor.open_episodes()):
        return True
    if lesson.kind == CONSTRAINT:
        return False
    guarded = " ".join(word for step in essential(command)[-1:] for word in step.words)
    recent = [*(step for step in steps if now - step.time < JUST_APPLIED), call]
    if any(follows(step, lesson.fix, guarded) for step in recent):
        return True
    # `npm install` will do for `npm ci`: the tool that the fix prepares with has been preparing.
    advised = {step.program for each in commands_in(lesson.fix) for step in _preparing(each)}
    done = (step for each in recent for step in _preparing(each.command))
    return any(step.program in advised and " ".join(step.words) != guarded for step in done)


def _preparing(command: str) -> list[Step]:
    from akashic_aurora.memory.analysis.setup_steps import prepares

    return [step for step in parse(command) if step.words and prepares(step)]
