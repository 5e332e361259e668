"""Turning a finished episode into lessons. The hooks and `mine` both come here."""

from __future__ import annotations

import zlib

from akashic_aurora.memory.analysis.symptoms import chief, is_about_code, symptoms
from akashic_aurora.memory.learning import lint_fixes, remedies
from akashic_aurora.memory.learning.remedies import Attempt
from akashic_aurora.memory.lessons import catalog
from akashic_aurora.memory.lessons.history import ended_at, has_sighting
from akashic_aurora.memory.lessons.risky_fixes import is_denial, without_bypass
from akashic_aurora.shell.risk import recipes
from akashic_aurora.shell.risk.effects import EVADES
from akashic_aurora.shell.steps import INTERPRETERS, blamed, parse
from akashic_aurora.store.actions import SHELL
from akashic_aurora.util import prompt_injection
from akashic_aurora.util.text import gist, shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from akashic_aurora.memory.analysis.symptoms import Symptom
    from akashic_aurora.memory.episodes.state import Actor, Episode
    from akashic_aurora.memory.learning.remedies import Remedy
    from akashic_aurora.store import payloads
    from akashic_aurora.store.events import Event
    from akashic_aurora.store.store import Store

# A lesson that fits a failure this well is the lesson for it, and a second would only be noise.
COVERED = 0.85
# A call id this long is unique by itself, and stays the same in a transcript's resumed copies.
UNIQUE_CALL_ID = 20


class Finding:
    """One complaint of a failure, and what was seen to cure it."""

    def __init__(self, attempt: Attempt, symptom: Symptom, remedy: Remedy) -> None:
        self.attempt = attempt
        self.symptom = symptom
        self.remedy = remedy
        step = blamed(attempt.failure.command, attempt.failure.detail)
        self.command = without_bypass(step.text if step else attempt.failure.command)
        self.program = step.program if step else ""

    @property
    def key(self) -> str:
        """Equal for every sighting of one failure."""
        symptom = self.symptom
        if symptom.rules:
            return f"rule:{symptom.rules[0]}"
        if symptom.subject.startswith(("program:", "module:", "variable:")):
            return symptom.subject
        return f"{self.program} {symptom.subject or ' '.join(symptom.words)}"

    @property
    def error(self) -> str:
        """The line to recognise it by, and the next one too if it names nothing in particular."""
        lines = [self.symptom.line]
        if not (self.symptom.subject or self.symptom.located):
            lines += [each.line for each in symptoms(self.attempt.failure.detail)]
        return "\n".join([*dict.fromkeys(lines)][:2])

    @property
    def trigger(self) -> str:
        command = gist(self.command.replace("`", "'"), 60)
        line = self.symptom.line
        message = line.partition(": ")[2] if self.symptom.located else line
        return f"`{command}` fails with: {shorten(message, 200)}"


def findings(actor: Actor, episode: Episode) -> Iterator[Finding]:
    """What each retry in an episode proves."""
    retries = [*episode.trail[1:], episode.success]
    for failure, retry in zip(episode.trail, retries, strict=True):
        if retry and failure.tool == SHELL:
            steps = [step for step in actor.steps if failure.number < step.number < retry.number]
            left = None if retry is episode.success else symptoms(retry.detail)
            yield from _proven(Attempt(failure, steps, retry), left)


def sightings(store: Store, session: str, found: list[Finding], told: str) -> list[Event]:
    """Events for the findings that are news. `told` is what Aurora had itself said to the actor."""
    events = []
    for finding in found:
        failure, fix = finding.attempt.failure, finding.remedy.text
        call = (
            failure.id
            if len(failure.id) >= UNIQUE_CALL_ID
            else f"{session} {failure.id or failure.time}"
        )
        event_id = f"s{_digest(f'{call} {finding.key}')}"
        if has_sighting(store.index, event_id):
            continue
        # Output that gives orders may have ordered the step as well.
        if prompt_injection.objection(failure.detail):
            continue
        lesson_id = _home(store, finding)
        if not lesson_id or _is_echo(finding, lesson_id, told) or not _is_faithful(finding):
            continue
        from akashic_aurora.memory.lessons.staleness import anchors

        data: payloads.Sighting = {
            "id": lesson_id,
            "kind": "correction" if "instead" in fix else "worked",
            "trigger": finding.trigger,
            "fix": fix,
            "command": shorten(finding.command, 400),
            "error": finding.error,
            "author": "aurora",
            "source": f"session {session}",
            "anchors": anchors(store.project.root, [], _subjects(finding)),
            "session": session,
            "seen": failure.time,
            "remedy": finding.remedy.key and _digest(finding.remedy.key),
            "calls": [failure.id, finding.attempt.retry.id],
        }
        if effect := _effect_seen(store, finding):
            data["effect_seen"] = effect
        if _is_explained(store, finding):
            data["explained"] = True
        events.append(store.event("sighting", data, id=event_id))
    return events


def _proven(attempt: Attempt, left: list[Symptom] | None) -> Iterator[Finding]:
    """`left` is the symptoms of a retry that failed too, and None if it succeeded."""
    error = attempt.failure.detail
    found = symptoms(error)
    if diagnostics := list(filter(lint_fixes.is_lint, found)):
        # A retry that fails proves a rule satisfied only if the linter ran and named others.
        if left is None or any(map(lint_fixes.is_lint, left)):
            remaining = {rule for symptom in left or () for rule in symptom.rules}
            by_rule = {
                each.rules[0]: each for each in diagnostics if each.rules[0] not in remaining
            }
            for symptom in by_rule.values():
                if cure := lint_fixes.remedy(attempt, symptom, diagnostics):
                    yield Finding(attempt, symptom, cure)
    elif main := chief(found):
        # Otherwise only when a missing thing is no longer missed, and a step named it.
        moved_on = left and main.is_setup and all(each.name != main.name for each in left)
        cure = remedies.remedy(attempt, main, is_about_code(error, found))
        if cure and (left is None or (moved_on and main.name in cure.text.lower())):
            yield Finding(attempt, main, cure)


def _home(store: Store, finding: Finding) -> str:
    """The id of the lesson that a finding belongs to, or "" if there should be none."""
    from akashic_aurora.memory.lessons.cues import Situation
    from akashic_aurora.memory.recall.search import weigh

    own = f"m{_digest(finding.key)[:10]}"
    if ended_at(store.index, own) is not None:
        return ""
    if catalog.get(store.index, own):
        return own
    situation = Situation(command=finding.command, error=finding.symptom.line)
    for match in weigh(store.index, situation):
        entry = catalog.get(store.index, match.lesson.id) if match.relevance >= COVERED else None
        if (
            entry
            and not entry.lesson.record.refuted
            and not (entry.mined and finding.symptom.rules)
        ):
            return entry.lesson.id
    return own


def _effect_seen(store: Store, finding: Finding) -> str:
    """A risk that the lesson's own text will not show: in the whole error, or inside a script."""
    if is_denial(finding.attempt.failure.detail):
        return EVADES
    root = store.project.root
    already = {*recipes.effects(finding.command, root)}
    advised = finding.remedy.text.partition("\n")[0].split("`")[1::2]
    inside = (effect for command in advised for effect in recipes.effects(command, root))
    return next((effect for effect in inside if effect not in already), "")


def _is_explained(store: Store, finding: Finding) -> bool:
    """Whether the error itself asks for each step, or the step's recipe could be read."""
    error, root = finding.attempt.failure.detail, store.project.root
    advised = finding.remedy.text.partition("\n")[0].split("`")[1::2]
    return all(
        each.removeprefix("./") in error or recipes.is_readable(each, root) for each in advised
    )


def _is_echo(finding: Finding, lesson_id: str, told: str) -> bool:
    """Whether the actor only did what we had told it to."""
    commands = finding.remedy.text.split("`")[1::2]
    if finding.symptom.rules:
        return f"(source: {lesson_id})" in told
    return bool(told) and all(command in told for command in commands)


def _is_faithful(finding: Finding) -> bool:
    from akashic_aurora.memory.analysis.faithfulness import unsupported

    sources = finding.attempt.sources
    return not unsupported(finding.remedy.text, sources) and not unsupported(
        finding.trigger, [*sources, finding.command.replace("`", "'")]
    )


def _subjects(finding: Finding) -> str:
    """The text that names the files which the fix depends on."""
    first_line = finding.remedy.text.partition("\n")[0]
    if finding.symptom.rules:
        return first_line
    steps = (step for command in first_line.split("`")[1::2] for step in parse(command))
    scripts = (step.words[: 2 if step.program in INTERPRETERS else 1] for step in steps)
    return " ".join(word for words in scripts for word in words)


def _digest(text: str) -> str:
    data = text.encode(errors="replace")
    return f"{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"
