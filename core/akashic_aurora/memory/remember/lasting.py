"""Whether the person's words look like something that should hold in later sessions."""

from __future__ import annotations

from akashic_aurora.memory.remember import grammar, sketches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

# Lengths of a prompt, in characters. A long one is mostly a task, or pasted.
TINY = 40
BRIEF = 100
LONG = 400
VERY_LONG = 1_200
MOST_SENTENCES = 40


class Sentence:
    """`sketch` is empty unless it is worth knowing the sentence again."""

    def __init__(self, text: str, features: set[str], sketch: str) -> None:
        self.text = text
        self.features = features
        self.sketch = sketch

    def score(self, weights: Mapping[str, float]) -> float:
        """Above zero, it looks lasting."""
        return sum(weights.get(name, 0) for name in self.features)


def _is_template(words: str) -> bool:
    """A command's expansion or a script's prompt, which no tag marks, opens as a document does."""
    opening, _, rest = words.partition("\n")
    is_role = opening.startswith(("You are a ", "You are an ", "Your task is"))
    return is_role or bool(rest and opening.startswith(("# ", "## ", "---")))


def read(words: str, earlier: Sequence[str], *, is_rejection: bool) -> list[Sentence]:
    """The sentences of a prompt or a rejection, given the sketches of `earlier` sessions."""
    if _is_template(words):
        return []
    size = len(words)
    whole = {
        "any sentence": True,
        "rejection": is_rejection,
        "tiny prompt": size < TINY,
        "long prompt": size > LONG,
        "very long prompt": size > VERY_LONG,
    }
    shared = {name for name, holds in whole.items() if holds}
    found = []
    for text in grammar.sentences(words)[:MOST_SENTENCES]:
        features = grammar.constructions(text) | shared
        if size < BRIEF and "generic directive" in features:
            features = features - {"tiny prompt"} | {"nothing but a directive"}
        sketch = sketches.sketch(text) if size <= VERY_LONG else ""
        if sketches.is_among(sketch, earlier):
            features.add("said again")
        found.append(Sentence(text, features, sketch if "directive" in features else ""))
    return found
