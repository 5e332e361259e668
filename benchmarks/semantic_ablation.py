"""What the semantic extra adds to `recall`: each signal alone, and the two fused.

    python benchmarks/semantic_ablation.py --data DIR

A query is what an agent would search for: the command, and the salient lines of its error.
"""

from __future__ import annotations

from collections import Counter

from corpus import parser, rows, scratch, share

from akashic_aurora.memory.analysis.symptoms import symptoms
from akashic_aurora.memory.recall import semantic
from akashic_aurora.memory.recall.matches import ranked
from akashic_aurora.memory.recall.search import search


def main() -> None:
    options = parser(__doc__).parse_args()
    lessons, queries = (rows(options.data / f"{name}.jsonl") for name in ("lessons", "queries"))
    distractors = rows(options.data / "distractors.jsonl")
    semantic.BATCH = len(lessons + distractors)
    for label, extra in (("alone", []), ("with distractors", distractors)):
        hits: Counter[tuple[str, str]] = Counter()
        with scratch(lessons + extra) as context:
            for query in (query for query in queries if query["relevant"]):
                lines = [each.line for each in symptoms(query.get("error", ""))[:3]]
                text = "\n".join([str(query.get("command") or query.get("path"))[:200], *lines])
                words = search(context.store, text, 5)
                meaning = semantic.nearest(context.store, text, print)
                both = semantic.fused(words, meaning)
                hits[query["moment"], "all"] += 1
                for signal, found in (("words", words), ("meaning", meaning), ("both", both)):
                    top = {match.lesson.id for match in ranked(found)[:3]}
                    hits[query["moment"], signal] += bool(top.intersection(query["relevant"]))
        for moment in ("failure", "before"):
            signals = ("words", "meaning", "both")
            scores = (f"{s} {share(hits[moment, s], hits[moment, 'all'])}" for s in signals)
            print(f"{label}, {moment}, hit@3: {', '.join(scores)}")


if __name__ == "__main__":
    main()
