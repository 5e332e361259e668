"""How often `recall-at` finds the right lesson, and how often it speaks when it should not.

python benchmarks/recall_quality.py --data DIR
"""

from __future__ import annotations

from collections import Counter

from corpus import Row, parser, rows, scratch, share

from akashic_aurora.verbs.recall_at import recall_at

BASELINES = {
    "failure": "BM25 25% / 5%, MiniLM 26% / 5%, line overlap 79% / 3%",
    "before": "BM25 3% / 5%, MiniLM 13% / 5%",
}


def score(lessons: list[Row], queries: list[Row], verbose: bool) -> Counter[tuple[str, str]]:
    """Distractors that may really answer a query compete for the top 3, but break no silence."""
    colliding = {row["id"] for row in lessons if row.get("may_collide")}
    tally: Counter[tuple[str, str]] = Counter()
    with scratch(lessons) as context:
        for query in queries:
            moment, relevant = query["moment"], query["relevant"]
            found = recall_at(
                context,
                command=query.get("command", ""),
                path=query.get("path", ""),
                error=query.get("error", "") if moment == "failure" else None,
                limit=3 if relevant else 24,
            )
            ids = {lesson.id for lesson in found.lessons}
            right = bool(ids.intersection(relevant)) if relevant else not ids - colliding
            tally[moment, "positives" if relevant else "negatives"] += 1
            tally[moment, "hits" if relevant else "silent"] += right
            if verbose and not right:
                print(query["id"], moment, "missed" if relevant else "noise", sorted(ids))
    return tally


def main() -> None:
    options = parser(__doc__).parse_args()
    lessons, queries = (rows(options.data / f"{name}.jsonl") for name in ("lessons", "queries"))
    for label, extra in (
        ("alone", []),
        ("with distractors", rows(options.data / "distractors.jsonl")),
    ):
        tally = score(lessons + extra, queries, options.verbose)
        print(f"{len(lessons)} lessons {label}")
        for moment, baselines in BASELINES.items():
            negatives = tally[moment, "negatives"]
            hits = share(tally[moment, "hits"], tally[moment, "positives"])
            noise = share(negatives - tally[moment, "silent"], negatives)
            print(f"  {moment:<8} hit@3 {hits}, negatives answered {noise}   [{baselines}]")


if __name__ == "__main__":
    main()
