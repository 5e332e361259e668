"""The brief: which lessons an agent should have before it starts."""

from __future__ import annotations

from akashic_aurora.memory.analysis.words import terms, weight
from akashic_aurora.memory.lessons import catalog
from akashic_aurora.memory.lessons.cues import Cues
from akashic_aurora.memory.lessons.lesson import CONSTRAINT
from akashic_aurora.memory.recall.matches import MEANING, TIERS, Match, ranked, standing
from akashic_aurora.util import globs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from akashic_aurora.memory.lessons.catalog import CatalogEntry
    from akashic_aurora.store.index import Index

CANDIDATES = 40


def for_task(
    index: Index, task: str, paths: Sequence[str], tags: Sequence[str], similar: Sequence[Match]
) -> list[Match]:
    """Ranked by task id, then constraint, then path, then category, times track record."""
    paths = [*paths, *globs.mentioned(task)]
    words = terms(task)
    typed = [word.strip(".,:;()[]").casefold() for word in task.split()]
    ids = {task.casefold(), *(word for word in typed if _is_id(word))} - {""}
    categories = {*typed, *(tag.casefold() for tag in tags)}

    def weigh(entry: CatalogEntry) -> Match | None:
        lesson = entry.lesson
        own_tags, own_words = {tag.casefold() for tag in lesson.tags}, terms(lesson.text)
        shared = weight(words & own_words)
        globbed = Cues.load(entry.cues).paths
        is_here = any(globs.matches(glob, path) for glob in globbed for path in paths)
        is_about = shared >= min(2, weight(words) / 4) and shared >= 1
        tests = {
            "this task": lesson.task.casefold() in ids or any(map(_is_id, ids & own_words)),
            "a rule for this task": lesson.is_rule and (is_here or is_about),
            "a constraint": lesson.kind == CONSTRAINT,
            "these paths": is_here,
            "this category": bool(own_tags & categories),
            "the task's words": is_about,
        }
        tier = next((tier for tier, passed in tests.items() if passed), None)
        closeness = 0.9 + 0.1 * shared / (weight(words) or 1)
        return Match(lesson, TIERS[tier] * closeness, tier) if tier else None

    keys = [*map(catalog.label_key, ids | categories)]
    keys += [key for path in paths for key in globs.path_keys(path)]
    found = [weigh(entry) for entry, _ in catalog.candidates(index, keys, words, CANDIDATES)]
    if not (task or paths or tags):
        tier = "the best on record"
        found = [Match(e.lesson, TIERS[tier], tier) for e in catalog.best_on_record(index, 5)]
    found += [Match(m.lesson, TIERS[MEANING] * m.relevance, MEANING) for m in similar[:5]]
    best: dict[str, Match] = {}
    for match in ranked([*filter(None, found), *standing(index)]):
        best.setdefault(match.lesson.id, match)
    return list(best.values())


def _is_id(word: str) -> bool:
    """Whether a word looks like `PROJ-12`, `t42` or one of our own tasks."""
    numbered = word[-1:].isdigit() or (word.startswith("t-") and len(word) == 10)
    return word[:1].isalpha() and numbered and word.replace("-", "").isalnum()
