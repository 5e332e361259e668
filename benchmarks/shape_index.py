"""Would an index on a failure's shape, rather than its words, beat the present recall?

    python benchmarks/shape_index.py --data DIR

A line's shape is its run of token classes and punctuation: `a.go:3: x is unused (unused)` becomes
`P:N: w w w (w)`. Shapes are compared by their shared trigrams. For each source of queries in turn,
the floor is tuned on the other sources, to answer at most 5% of their negatives.
"""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from corpus import Row, parser, rows, scratch, share

from akashic_aurora.memory.analysis.symptoms import symptoms
from akashic_aurora.shell.steps import blamed
from akashic_aurora.verbs.recall_at import recall_at

NOISE_ALLOWED = 0.05
FLOORS = [step / 50 for step in range(10, 52)]
_CLASSES = {
    "Q": r"""(?<!\w)["'`][^"'`]*["'`]""",
    "P": r"[\w.~-]*[/.][\w./-]*\w",
    "F": r"(?<!\w)--?\w[\w-]*",
    "N": r"\d\w*",
    "U": r"[A-Z]{2,}\w*",
    "I": r"\w+[A-Z_]\w*",
    "W": r"[A-Z]\w*",
    "w": r"\w+",
}
_TOKEN = re.compile("|".join(f"(?P<{name}>{form})" for name, form in _CLASSES.items()) + r"|\S")


class Case(NamedTuple):
    source: str
    relevant: set[str]
    by_words: list[str]
    by_shape: list[tuple[float, str]]


def shapes(row: Row) -> list[set[str]]:
    step = blamed(row.get("command", ""), row.get("error", ""))
    found = []
    for symptom in symptoms(row.get("error", ""))[:4]:
        form = "".join(token.lastgroup or token[0] for token in _TOKEN.finditer(symptom.line))
        grams = {f"{at // 3} {form[at : at + 3]}" for at in range(max(len(form) - 2, 1))}
        found.append(grams | {f"program {step and step.program}"})
    return found


def cases(lessons: list[Row], queries: list[Row]) -> list[Case]:
    index = {lesson["id"]: shapes(lesson) for lesson in lessons}
    found = []
    with scratch(lessons) as context:
        for query in (each for each in queries if each["moment"] == "failure"):
            own = shapes(query)
            scores = [
                (max((len(a & b) / len(a | b) for a in own for b in theirs), default=0), lesson)
                for lesson, theirs in index.items()
            ]
            action = {"command": query.get("command", ""), "path": query.get("path", "")}
            present = recall_at(context, **action, error=query.get("error", ""), limit=3).lessons
            source, relevant = query.get("repo", "thefuck"), set(query["relevant"])
            found.append(Case(source, relevant, [e.id for e in present], sorted(scores)[:-4:-1]))
    return found


def tally(sample: list[Case], method: str, floor: float) -> Counter[str]:
    counts: Counter[str] = Counter()
    for case in sample:
        by_shape = [lesson for score, lesson in case.by_shape if score >= floor]
        answers = {"words": case.by_words, "shape": by_shape, "both": case.by_words or by_shape}
        if case.relevant:
            counts.update(positives=1, hits=bool(case.relevant.intersection(answers[method])))
        else:
            counts.update(negatives=1, noise=bool(answers[method]))
    return counts


def tuned_floor(sample: list[Case], method: str) -> float:
    def merit(floor: float) -> tuple[bool, int, float]:
        counts = tally(sample, method, floor)
        return counts["noise"] <= NOISE_ALLOWED * counts["negatives"], counts["hits"], floor

    return max(FLOORS, key=merit)


def main() -> None:
    data = parser(__doc__).parse_args().data
    sample = cases(rows(data / "lessons.jsonl"), rows(data / "queries.jsonl"))
    for method in ("words", "shape", "both"):
        total: Counter[str] = Counter()
        for source in {case.source for case in sample}:
            floor = tuned_floor([case for case in sample if case.source != source], method)
            total += tally([case for case in sample if case.source == source], method, floor)
        hits, noise = (
            share(total["hits"], total["positives"]),
            share(total["noise"], total["negatives"]),
        )
        print(f"{method:<6} hit@3 {hits}, negatives answered {noise}")


if __name__ == "__main__":
    main()
