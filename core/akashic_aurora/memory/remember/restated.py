"""Finding the rule that the person has had to say again."""

from __future__ import annotations

from akashic_aurora.memory.analysis.words import terms
from akashic_aurora.memory.lessons import catalog
from akashic_aurora.memory.remember import grammar

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from akashic_aurora.memory.lessons.lesson import Lesson
    from akashic_aurora.store.index import Index

CANDIDATES = 12
# The share of a rule's words that a sentence must have.
OVERLAP = 0.6
_NEGATIONS = frozenset("not no never avoid stop instead rather without".split())
_PLAIN = terms("always ever use using used run here please told said again remember make sure")


def rule_said_again(index: Index, sentences: Sequence[str]) -> Lesson | None:
    """A rule whose words one of the sentences repeats, and not to ask for the opposite."""
    said = [_sides(sentence) for sentence in sentences]
    words = {word for wanted, banned in said for word in wanted | banned}
    for entry, _ in catalog.candidates(index, (), words, CANDIDATES) if words else ():
        rule = entry.lesson
        if rule.is_rule and rule.is_trusted and not rule.held:
            wordings = _sides(rule.fix), _sides(rule.quote)
            if any(_repeats(new, old) for new in said for old in wordings):
                return rule
    return None


def _sides(text: str) -> tuple[set[str], set[str]]:
    """The words that it asks for, and those that follow a negation in their clause."""
    wanted, banned, is_negated = set[str](), set[str](), False
    for word in (word for each in grammar.sentences(text) for word in grammar.words(each)):
        if word == "^" or word in _NEGATIONS:
            is_negated = word != "^"
        else:
            (banned if is_negated else wanted).update(terms(word) - _PLAIN)
    return wanted - banned, banned


def _repeats(new: tuple[set[str], set[str]], old: tuple[set[str], set[str]]) -> bool:
    (wanted, banned), (was_wanted, was_banned) = new, old
    if wanted & was_banned or banned & was_wanted:
        return False
    shared = len(wanted & was_wanted) + len(banned & was_banned)
    size = len(was_wanted) + len(was_banned)
    # One word is enough only if the sentence says little else: "no, use pnpm".
    return shared >= OVERLAP * size and (shared > 1 or shared == 1 == len(wanted | banned))
