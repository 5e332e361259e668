"""Does `curate` shrink a store that is seeded with paraphrases, and lose nothing on recall?

    python benchmarks/curation_quality.py --data DIR

Each lesson gets two paraphrases, made by seeded templates: another trigger, a reworded fix, and an
example with other folders and numbers. A copy or merge of a relevant lesson counts as a hit.
"""

from __future__ import annotations

import random

from corpus import Row, parser, rows, scratch, share

from akashic_aurora.memory.effect import replay_rewording
from akashic_aurora.verbs.base.context import Context
from akashic_aurora.verbs.curate import curate
from akashic_aurora.verbs.recall_at import recall_at

TRIGGERS = ("Seen again: {}", "{} (this keeps happening)", "Watch out. {}", "{}, it goes wrong")
FIXES = ("What worked: {}", "{} That solved it.", "Remember this. {}", "The way out is simple. {}")
VERBS = {"Run ": "Just use ", " instead": " in its place", "Then ran": "Next I executed"}


def paraphrase(lesson: Row, copy: int) -> Row:
    chance, fix = random.Random(f"{lesson['id']} {copy}"), lesson["fix"]
    for old, new in VERBS.items():
        fix = fix.replace(old, new) if chance.random() < 0.7 else fix
    changed = {
        "id": f"{lesson['id']}+{copy}",
        "trigger": chance.choice(TRIGGERS).format(lesson["trigger"]),
        "fix": chance.choice(FIXES).format(fix),
    }
    if "error" in lesson:
        changed["error"] = chance.choice((replay_rewording.paths, replay_rewording.numbers))(
            lesson["error"]
        )
    return lesson | changed


def hits(context: Context, queries: list[Row], colliding: set[str]) -> tuple[set[str], set[str]]:
    """The queries that were answered rightly, and the negatives that were answered at all."""
    right, noisy = set(), set()
    for query in queries:
        error = query.get("error", "") if query["moment"] == "failure" else None
        action = {"command": query.get("command", ""), "path": query.get("path", "")}
        found = recall_at(context, **action, error=error, limit=3).lessons
        ids = {each.partition("+")[0] for lesson in found for each in lesson.merges or [lesson.id]}
        if ids.intersection(query["relevant"]):
            right.add(query["id"])
        elif ids - colliding and not query["relevant"]:
            noisy.add(query["id"])
    return right, noisy


def main() -> None:
    options = parser(__doc__).parse_args()
    lessons, queries, distractors = (
        rows(options.data / f"{name}.jsonl") for name in ("lessons", "queries", "distractors")
    )
    seeded = lessons + [paraphrase(lesson, copy) for lesson in lessons for copy in (1, 2)]
    colliding = {row["id"] for row in distractors if row["may_collide"]}
    positives = sum(bool(query["relevant"]) for query in queries)
    for label, extra in (("alone", []), ("with distractors", distractors)):
        with scratch(seeded + extra) as context:
            before = hits(context, queries, colliding)
            done = curate(context, apply=True)
            after = hits(context, queries, colliding)
        mixed = [m for m in done.merges if len({each.partition("+")[0] for each in m.merges}) > 1]
        print(f"{label}: {done.before:,} lessons became {done.after:,}")
        print(f"  {len(done.merges)} merges, {len(mixed)} of them across different originals")
        print(f"  {len(done.refused)} duplicates were kept by a gate")
        print(f"  hit@3 {share(len(before[0]), positives)}, then {share(len(after[0]), positives)}")
        print(f"  hits lost: {len(before[0] - after[0])}")
        print(f"  negatives answered: {len(before[1])}, then {len(after[1])}")
        if options.verbose:
            print(*mixed, *done.refused.items(), *before[0] - after[0], sep="\n")


if __name__ == "__main__":
    main()
