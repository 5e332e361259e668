"""Verdicts: how each episode ended, which lessons that credits, and which it teaches."""

from __future__ import annotations

from akashic_aurora.memory.episodes import actors
from akashic_aurora.memory.episodes.state import EXPIRED, EXPIRY, OPEN, RECOVERED
from akashic_aurora.memory.learning.merit import Merit
from akashic_aurora.memory.lessons import catalog
from akashic_aurora.memory.recall.following import follows
from akashic_aurora.store.actions import SHELL
from akashic_aurora.util import clock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.memory.episodes.state import Actor, Call, Episode
    from akashic_aurora.memory.lessons.lesson import Lesson
    from akashic_aurora.store import payloads
    from akashic_aurora.store.events import Event
    from akashic_aurora.store.settings import Settings
    from akashic_aurora.store.store import Store

_REPLACING = (" instead", " rather ", " in place of ")
_PREPARING = ("first", "before", "then", "after", "retry", "again")


def settle(store: Store, settings: Settings, actor: Actor) -> list[Event]:
    """The events that close the actor's finished episodes. Call it between model replies."""
    actor.expire(clock.now())
    attempts: list[Event] = []
    verdicts = []
    for episode in list(actor.episodes):
        entries = (catalog.get(store.index, each.lesson) for each in episode.deliveries)
        lessons = {entry.lesson.id: entry.lesson for entry in entries if entry}
        fixes = {lesson.id: lesson.fix for lesson in lessons.values()}
        # Only one arm is told of another command, so in a trial the target may yet fail again.
        undecided = episode.state == EXPIRED or (
            episode.state == OPEN and not episode.trial["holdout"]
        )
        if undecided and (step := _replacement(actor, episode, fixes)):
            episode.state, episode.success = RECOVERED, step
        if settings.capture and actor.has_news(episode):
            from akashic_aurora.memory.learning.capture import evidence

            read = (each.lesson for each in episode.deliveries if each.shown)
            told = "".join(f"{fixes.get(lesson, '')} (source: {lesson})" for lesson in read)
            attempts += evidence(store, actor, episode, told)
        if episode.state != OPEN:
            # The id is the episode's, so an episode that two processes settle counts once.
            verdict = store.event("verdict", _judge(actor, episode, lessons), id=f"v{episode.id}")
            actor.apply(verdict)
            verdicts.append(verdict)
    if not attempts:
        return verdicts
    from akashic_aurora.memory.learning.capture import sightings

    return [*attempts, *sightings(store, attempts), *verdicts]


def settle_idle(store: Store, settings: Settings) -> None:
    """Settle the finished episodes that no hook is about to."""
    idle = clock.now() - EXPIRY
    waiting = [a for a in actors.with_episodes(store.index) if not a.batched or a.time < idle]
    store.commit(*(event for actor in waiting for event in settle(store, settings, actor)))


def _judge(actor: Actor, episode: Episode, lessons: dict[str, Lesson]) -> payloads.Verdict:
    """Whether it recovered, and at what cost, is judged without the lessons: alike in both arms."""
    success = episode.success
    shown = [each for each in episode.deliveries if each.shown]
    # One showing earns one credit, however many episodes it was there for.
    merits = {
        each.lesson: Merit(actor, episode, each, lessons[each.lesson])
        for each in shown
        if actor.shown.get(each.lesson, True) and each.lesson in lessons
    }
    return {
        **actor.identity,
        **episode.trial,
        "episode": episode.id,
        "recovered": success is not None,
        "failures": episode.failures,
        "calls": (success.number if success else actor.calls) - episode.start,
        "lessons": [each.lesson for each in shown],
        "helped": [lesson for lesson, merit in merits.items() if merit.helped],
        "missed": [lesson for lesson, merit in merits.items() if merit.missed],
        "followed": [lesson for lesson, merit in merits.items() if merit.followed],
        "refuted": [lesson for lesson, merit in merits.items() if merit.refuted],
    }


def _replacement(actor: Actor, episode: Episode, fixes: dict[str, str]) -> Call | None:
    """A successful run of the command that a lesson advised in place of the failing one.

    A withheld lesson counts too, or recovery would be easier to reach in one arm than in the other.
    """
    for delivery in episode.deliveries:
        fix = fixes.get(delivery.lesson, "")
        prose = " ".join(fix.lower().split("`")[::2])
        if any(word in prose for word in _REPLACING) and not any(w in prose for w in _PREPARING):
            for step in actor.steps:
                later = step.number > episode.latest.number and delivery.preceded(step)
                if later and step.tool == SHELL and follows(step, fix, episode.latest.command):
                    return step
    return None
