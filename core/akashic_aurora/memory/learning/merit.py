"""What one lesson earned in an episode: whether it was followed, and whether its error went."""

from __future__ import annotations

import re

from akashic_aurora.memory.analysis.symptoms import chief, symptoms
from akashic_aurora.memory.recall.following import follows, steps_to_run
from akashic_aurora.shell.steps import only_looks, parse, typed
from akashic_aurora.store.actions import SHELL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.memory.episodes.state import Actor, Call, Delivery, Episode
    from akashic_aurora.memory.lessons.lesson import Lesson

_ADVISES_A_RETRY = r"(?i)\b(re-?try|re-?run|again|wait)"


class Merit:
    """A lesson is judged by the failure that it came for, and not by one that came after it.

    It may earn neither `helped` nor `missed`: its error went, but in some other way.
    """

    def __init__(self, actor: Actor, episode: Episode, delivery: Delivery, lesson: Lesson) -> None:
        self._lesson, self._failure = lesson, delivery.failure
        success = episode.success
        retries = [call for call in episode.trail if call.number > self._failure.number]
        end = success.number if success else actor.calls
        calls = [
            call for call in (*actor.steps, *retries) if self._failure.number < call.number <= end
        ]
        informed = [call for call in calls if delivery.preceded(call)]
        heeded = [
            call.number for call in informed if follows(call, lesson.fix, self._failure.command)
        ]
        stuck = [self._failure, *filter(self._is_stuck, retries)][-1]
        cleared = next((call for call in retries if call.number > stuck.number), success)
        # A fix that takes time, as a service does to start, is borne out by a bare retry.
        is_borne_out = cleared and not _is_a_change(
            [call for call in calls if stuck.number < call.number <= cleared.number], stuck
        )
        self.followed = bool(heeded)
        self.refuted = self.followed and max(heeded) <= stuck.number and not is_borne_out
        self.missed = self.refuted or not cleared
        if self.followed:
            self.helped = not self.missed
        else:
            is_in_time = success is not None and delivery.preceded(success)
            self.helped = is_in_time and self._may_be_unseen(informed)

    def _is_stuck(self, retry: Call) -> bool:
        """Whether a retry had the lesson's error, or never got far enough to show it gone."""
        before, after = symptoms(self._failure.detail), symptoms(retry.detail)
        old, new = chief(before), chief(after)
        if not (old and new):
            return True
        own = {each.keys[0] for each in symptoms(self._lesson.error)}
        keys = own.intersection(each.keys[0] for each in before) or {old.keys[0]}
        if any(each.keys[0] in keys for each in after):
            return True
        # A command that is turned down does no work, and the fix may be what is turned down.
        added = typed(retry.command) - typed(self._failure.command)
        is_its_own = new.is_setup and new.name in {word.lower().lstrip("-") for word in added}
        return is_its_own or (new.is_refusal and not old.is_refusal)

    def _may_be_unseen(self, calls: list[Call]) -> bool:
        """Whether the fix may have been followed, although no call is seen to match it."""
        fix = self._lesson.fix
        if self._failure.tool != SHELL:  # reading, and another tool's arguments, are not kept
            return not steps_to_run(fix, "")
        if steps_to_run(fix, self._failure.command):
            return False
        return _is_a_change(calls, self._failure) or bool(re.search(_ADVISES_A_RETRY, fix))


def _is_a_change(calls: list[Call], failure: Call) -> bool:
    """Whether the calls did more than wait, look around and send the failed call again."""
    if any(not call.command or call.folder != failure.folder for call in calls):
        return True
    known = {step.text for step in parse(failure.command)}
    new = (step for call in calls for step in parse(call.command) if step.text not in known)
    return any(
        step.edits or not step.inspects or only_looks(failure.command)
        for step in new
        if step.program != "sleep"
    )
