"""The moments that a signal holds, and the lessons that fit each."""

from __future__ import annotations

from akashic_aurora.memory.recall.matches import dated, standing
from akashic_aurora.store.actions import FAILED, READ, UNKNOWN
from akashic_aurora.store.project import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from akashic_aurora.loop.signals import Signal
    from akashic_aurora.memory.episodes.state import Actor
    from akashic_aurora.memory.lessons.lesson import Lesson
    from akashic_aurora.memory.recall.matches import Match
    from akashic_aurora.store.actions import Action, Outcome
    from akashic_aurora.store.store import Store

AHEAD = "ahead"
BEFORE = "before"
FAILURE = "failure"
MAX_FAILURES = 4
MAX_FILES = 8


class Offer:
    """The lessons that fit one moment, and the episode that they would be for.

    `held` are those that fit too, but wait for a person.
    """

    def __init__(
        self, moment: str, matches: list[Match], episode: str = "", held: Sequence[Lesson] = ()
    ) -> None:
        self.held = held
        self.moment = moment
        self.matches = matches
        self.episode = episode


def offers_for(
    store: Store, floor: float, signal: Signal, actor: Actor, outcomes: list[Outcome]
) -> list[Offer]:
    place = Place(store.project.root, signal.cwd)

    def offer_at(
        moment: str, action: Action | None = None, error: str | None = None, text: str = ""
    ) -> Offer:
        from akashic_aurora.memory.lessons.cues import Situation
        from akashic_aurora.memory.recall.search import applicable, weigh

        command, path, folder = (
            (action.command, action.path, action.folder) if action else ("", "", "")
        )
        situation = Situation(
            command=command,
            path=path,
            folder=folder,
            place=place,
            error=error,
            text=text,
        )
        weighed = weigh(store.index, situation)
        is_mined = any(match.lesson.is_derived for match in weighed)
        if command and (is_mined or (error and place.folder)):
            from akashic_aurora.memory.recall.folders import in_place

            weighed = in_place(store.index, weighed, situation, place)
        held = [m.lesson for m in weighed if m.lesson.held and m.relevance >= floor]
        return Offer(moment, _in_their_files(store, applicable(store, weighed, floor)), held=held)

    offers = []
    for outcome in [each for each in outcomes if _went_wrong(each)][-MAX_FAILURES:]:
        action = outcome.action
        episodes = [e.id for e in actor.open_episodes() if e.latest.id == action.call]
        # A failure that is learnt of late may already be behind the actor.
        if episodes or outcome.status != FAILED:
            offers.append(offer_at(FAILURE, action, outcome.output))
            offers[-1].episode = episodes[-1] if episodes else ""
    for action in signal.actions[:MAX_FILES]:
        if action.command or action.path:
            offers.append(offer_at(AHEAD if action.tool == READ else BEFORE, action))
    if signal.prompt:
        offers.append(offer_at(AHEAD, text=signal.prompt))
    if signal.fresh_context:
        from akashic_aurora.memory.recall.recurring import recurring

        causes = [match for match in dated(store, recurring(store.index)) if not match.stale]
        offers.append(Offer(AHEAD, [*dated(store, _for_brief(store, signal)), *causes]))
    for offer in (each for each in offers if any(m.lesson.needs_screening for m in each.matches)):
        from akashic_aurora.gates.screening import screen_lessons

        offer.matches = screen_lessons(store, offer.matches)
    return [offer for offer in offers if offer.matches or offer.held]


def _for_brief(store: Store, signal: Signal) -> list[Match]:
    matches = standing(store.index)
    if not any(match.lesson.is_note for match in matches):
        return matches
    from akashic_aurora.memory.rules.followed_files import FollowedFiles

    files = FollowedFiles(store)
    return [match for match in matches if files.is_for_brief(match.lesson, signal.family)]


def _in_their_files(store: Store, matches: list[Match]) -> list[Match]:
    if not any(match.lesson.is_note for match in matches):
        return matches
    from akashic_aurora.memory.rules.followed_files import FollowedFiles

    files = FollowedFiles(store)
    return [match for match in matches if files.holds(match.lesson)]


def _went_wrong(outcome: Outcome) -> bool:
    """A command that was killed for its time is no failure, but a lesson may still explain it."""
    timed_out = outcome.status == UNKNOWN and "Command timed out" in outcome.output[:200]
    return outcome.status == FAILED or timed_out
