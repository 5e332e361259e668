"""The mining test: mine each repository's first 60% of runs, then ask about its later failures.

python benchmarks/mining_quality.py --data DIR
"""

from __future__ import annotations

import tempfile
from collections import Counter
from pathlib import Path

from corpus import Row, parser, rows, scratch, share
from replay import Run, repositories, write_transcript

from akashic_aurora.verbs.mine import mine
from akashic_aurora.verbs.recall_at import recall_at

MINED_SHARE = 0.6


def kind_of(failure: Row, seen: set[str]) -> str | None:
    """`repeat` for a setup or lint signature from the mined runs, `new` if it shares none."""
    labels = failure.get("label", {})
    if any(name in seen and kind in ("setup", "lint") for name, kind in labels.items()):
        return "repeat"
    return None if seen.intersection(labels) else "new"


def score(runs: list[Run], distractors: list[Row], verbose: bool) -> Counter[tuple[str, bool]]:
    cut = int(len(runs) * MINED_SHARE)
    labels = (
        label for run in runs[:cut] for call in run for label in call.get("label", {}).items()
    )
    seen = {name for name, kind in labels if kind != "silent"}  # a bare exit code is no signature
    tally: Counter[tuple[str, bool]] = Counter()
    with scratch(distractors) as context, tempfile.TemporaryDirectory() as folder:
        for run in runs[:cut]:
            write_transcript(run, Path(folder))
        tally["lessons", True] = mine(context, [Path(folder)]).lessons
        for call in (call for run in runs[cut:] for call in run):
            failed = "command" in call and not call["ok"] and not call.get("stopped")
            if failed and (kind := kind_of(call, seen)):
                found = recall_at(context, command=call["command"], error=call["output"]).lessons
                # A repeat counts only if a mined lesson answers it; any answer to a new one counts.
                answered = any(each.sightings or kind == "new" for each in found)
                tally[kind, answered] += 1
                if verbose and answered != (kind == "repeat"):
                    print(
                        kind,
                        call["run"],
                        call["step"],
                        call.get("label"),
                        [e.trigger for e in found],
                    )
    return tally


def main() -> None:
    options = parser(__doc__).parse_args()
    distractors = [
        row for row in rows(options.data / "distractors.jsonl") if not row["may_collide"]
    ]
    for label, extra in (("alone", []), ("with distractors", distractors)):
        tally: Counter[tuple[str, bool]] = Counter()
        for runs in repositories(options.data).values():
            tally += score(runs, extra, options.verbose)
        repeats, new = (
            share(tally[k, True], tally[k, True] + tally[k, False]) for k in ("repeat", "new")
        )
        print(f"{tally['lessons', True]} lessons {label}")
        print(f"  repeats answered {repeats}, new failures answered {new}")
    print("[deja-vu: 64/123 and 1/177]")


if __name__ == "__main__":
    main()
