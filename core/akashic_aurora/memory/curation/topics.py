"""Clustering lessons by topic, and finding duplicates and contradictions in each."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from akashic_aurora.memory.analysis.words import terms, weight
from akashic_aurora.memory.lessons import stances
from akashic_aurora.memory.lessons.catalog import CatalogEntry
from akashic_aurora.memory.lessons.cues import Cues, Situation, commands_in
from akashic_aurora.memory.lessons.lesson import CONSTRAINT
from akashic_aurora.memory.lessons.stances import Stance
from akashic_aurora.memory.recall.relevance import relevance
from akashic_aurora.shell.steps import normalise
from akashic_aurora.util import globs
from akashic_aurora.util.text import one_line

SAME_ERROR = 0.8
SAME_WORDS = 0.6
# Lessons are compared only if they share a key or one of their rarest words, and where many do,
# only with their neighbours in the order of their fixes.
RARE_WORDS = 4
NEIGHBOURS = 8
# Words that say only "do this".
FILLER = terms(
    "always again call ensure execute first fix instead just make need next place ran remember"
    " rerun resolve retry run simply solution solved sure try use works"
)
# Words that turn advice round, or narrow it, however little they weigh.
_POLAR = r"\b(?:not|never|no|only|off|up|down|with|without|all|none|after)\b|n't"
# Words that give a meaning to the order of those around them.
_ORDERING = r"\b(?:before|after|over|than|instead of|to|from|into)\b"


class Profile:
    """A lesson, taken apart for comparing."""

    def __init__(self, entry: CatalogEntry) -> None:
        self.entry = entry
        self.lesson = entry.lesson
        self.cues = Cues.load(entry.cues)
        self.about = terms(self.lesson.situation)
        self.commands = {normalise(command) for command in self.cues.commands}
        self.errors = {each.keys[0] for each in self.cues.symptoms if self.cues.literal}

    @cached_property
    def stance(self) -> Stance:
        return Stance(self.lesson)

    @cached_property
    def advised(self) -> list[str]:
        """What its fix quotes, other than the command that failed."""
        quoted = commands_in(self.lesson.fix) if "`" in self.lesson.fix else []
        return [one_line(each) for each in quoted if each not in self.cues.commands]

    @cached_property
    def failure(self) -> Situation:
        """The failure that it gives as its example."""
        error = self.lesson.error or "\n".join(each.line for each in self.cues.symptoms)
        return Situation(command=next(iter(self.cues.commands), ""), error=error)


def topics(profiles: Sequence[Profile]) -> list[list[Profile]]:
    """The clusters of two or more lessons, each with its strongest first."""
    clusters = {profile: [profile] for profile in profiles}
    for a, b in _neighbours(profiles):
        if clusters[a] is not clusters[b] and same_topic(a, b):
            small, large = sorted((clusters[a], clusters[b]), key=len)
            large += small
            clusters.update(dict.fromkeys(small, large))
    distinct = {id(cluster): cluster for cluster in clusters.values() if len(cluster) > 1}
    return [sorted(cluster, key=_strength) for cluster in distinct.values()]


def duplicates(topic: list[Profile]) -> Iterator[list[Profile]]:
    """Groups that say the same. Each member is held against the first, so likeness cannot drift."""
    while topic:
        leader, *rest = topic
        group = [each for each in rest if same_advice(leader, each) and same_topic(leader, each)]
        if group:
            yield [leader, *group]
        topic = [each for each in rest if each not in group]


def contradictions(profiles: Sequence[Profile]) -> Iterator[tuple[Profile, Profile]]:
    """Pairs in which the first warns against what the second advises."""
    warners = defaultdict(list)
    for profile in profiles:
        for key in stances.keys(profile.lesson):
            warners[key].append(profile)
    seen = set()
    for advice in profiles if warners else ():
        for warning in (
            w for key in stances.advice_keys(advice.stance) for w in warners.get(key, ())
        ):
            if (pair := frozenset((warning, advice))) in seen:
                continue
            if warning.stance.opposes(advice.stance) and (
                stances.bears_on(warning.lesson, advice.lesson) or same_topic(warning, advice)
            ):
                seen.add(pair)
                yield warning, advice


def same_topic(a: Profile, b: Profile) -> bool:
    """By the most exact kind of example that both have."""
    if a.errors and b.errors:
        return not a.errors.isdisjoint(b.errors) and all(
            relevance(one.lesson, one.cues, other.failure)[0] >= SAME_ERROR
            for one, other in ((a, b), (b, a))
        )
    if a.commands and b.commands:
        return not a.commands.isdisjoint(b.commands)
    if a.cues.paths and b.cues.paths and set(a.cues.paths).isdisjoint(b.cues.paths):
        return False
    return 2 * weight(a.about & b.about) >= SAME_WORDS * (weight(a.about) + weight(b.about)) > 0


def same_advice(a: Profile, b: Profile) -> bool:
    """Whether one fix would do for both. In doubt they differ: a missed duplicate loses nothing."""
    one, other = a.lesson, b.lesson
    if one.is_rule or other.is_rule:  # a merge would reword what the person said
        return False
    if (one.kind == CONSTRAINT, one.task) != (other.kind == CONSTRAINT, other.task):
        return False
    if not (one.fix and other.fix) or (a.advised and b.advised and a.advised != b.advised):
        return False
    if a.stance.opposes(b.stance) or b.stance.opposes(a.stance):
        return False
    shared = a.advised if a.advised == b.advised else []
    return _says_the_same(_core(one.fix, shared), _core(other.fix, shared))


def sentences(fix: str) -> list[str]:
    """A fix of several lines may hold code, and stays whole. So does any quoted command."""
    return [fix] if "\n" in fix else re.split(r"(?<=[.!?]) +(?=[A-Z][^`]*(?:`[^`]*`[^`]*)*$)", fix)


def figures(text: str) -> set[str]:
    """The numbers, files and options in a text, which no paraphrase may change."""
    return {*re.findall(r"\d+(?:\.\d+)*|(?<![\w-])--?\w[\w-]*", text), *globs.mentioned(text)}


def _core(fix: str, quoted: list[str]) -> str:
    """The sentences that are about what a fix quotes. Any others can be kept beside them."""
    about = (each for each in sentences(fix) if any(span in one_line(each) for span in quoted))
    return " ".join(about).lower() or fix.lower()


def _says_the_same(a: str, b: str) -> bool:
    """One has all the words of the other, with the same lead-in, sense, figures and order."""
    small, large = sorted((terms(a) - FILLER, terms(b) - FILLER), key=len)
    # What stands before a quote says what to do with it: "start `db`" is not "run `db`".
    leads = [
        terms(" ".join(text.split("`")[0].split()[-1:])) - FILLER for text in (a, b) if "`" in text
    ]
    senses = [set(re.findall(_POLAR, text)) for text in (a, b)]
    if not small or not small <= large or senses[0] != senses[1] or leads[:1] != leads[-1:]:
        return False
    if not (figures(a) <= figures(b) or figures(b) <= figures(a)):
        return False
    first, second = (
        [*dict.fromkeys(term for word in text.split() for term in sorted(terms(word) & small))]
        for text in (a, b)
    )
    return first == second or not re.search(_ORDERING, f"{a} {b}")


def _strength(profile: Profile) -> tuple[float, int, int, str]:
    lesson = profile.lesson
    return -lesson.record.multiplier, -lesson.record.surfaced, lesson.time, lesson.id


def _neighbours(profiles: Sequence[Profile]) -> Iterator[tuple[Profile, Profile]]:
    frequency = Counter(term for profile in profiles for term in profile.about)
    blocks = defaultdict(list)
    for profile in sorted(profiles, key=lambda each: each.lesson.fix):
        shared = sorted((frequency[term], term) for term in profile.about if frequency[term] > 1)
        rare = [term for _, term in shared[:RARE_WORDS]]
        for key in {*profile.errors, *profile.commands, *profile.cues.paths, *rare}:
            blocks[key].append(profile)
    for block in blocks.values():
        for position, profile in enumerate(block):
            for other in block[position + 1 : position + 1 + NEIGHBOURS]:
                yield profile, other
