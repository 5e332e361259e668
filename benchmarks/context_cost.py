"""The characters that Aurora adds to a session, on the replay, from an empty store.

    python benchmarks/context_cost.py --data DIR

Each run starts a session. The data holds no prompts, so one is made up before every tenth call,
from the files that the next ten calls edit.
"""

from __future__ import annotations

import re
import statistics
from collections import Counter
from collections.abc import Iterator

from corpus import Row, parser, rows, scratch
from guard_quality import fire, hooks
from replay import Run, repositories

from akashic_aurora.loop.signals import Reply
from akashic_aurora.verbs.base.context import Context

CALLS_PER_PROMPT = 10
BLOCK = r"(?s)<aurora-sensorium>.*?</aurora-sensorium>"
STUCK = "has hit the same error"


def replies(context: Context, run: Run) -> Iterator[tuple[str, Reply]]:
    calls = [call for call in run if not call.get("stopped")]
    yield "start", fire(context, run, "SessionStart", source="startup")
    for number, call in enumerate(calls):
        if number % CALLS_PER_PROMPT == 0:
            ahead = calls[number : number + CALLS_PER_PROMPT]
            files = dict.fromkeys(each["path"] for each in ahead if "path" in each)
            prompt = f"Carry on with {', '.join(files) or 'it'}"
            yield "prompt", fire(context, run, "UserPromptSubmit", prompt=prompt)
        yield from (("call", reply) for reply in hooks(context, run, call))
    fire(context, run, "SessionEnd")


def play(context: Context, run: Run, verbose: bool) -> Counter[str]:
    tally: Counter[str] = Counter()
    for moment, reply in replies(context, run):
        sensed = "".join(re.findall(BLOCK, reply.text))
        tally["everything"] += len(reply.text)
        tally[f"sensorium, at a {moment}"] += len(sensed)
        tally[f"lessons and denials, at a {moment}"] += len(reply.text) - len(sensed)
        tally["retry notices (a count)"] += sensed.count(STUCK)
        if verbose and STUCK in sensed:
            print(run[0]["run"], sensed)
    return tally


def report(label: str, runs: dict[str, list[Run]], lessons: list[Row], verbose: bool) -> None:
    sessions = []
    for repository in runs.values():
        with scratch(lessons) as context:
            context.store.create()
            sessions += [play(context, run, verbose) for run in repository]
    print(f"{f'{label}, {len(sessions)} sessions':<36}  median    mean    90th    most     all")
    for part in sorted({part for session in sessions for part in session}):
        each = [session[part] for session in sessions]
        high = statistics.quantiles(each, n=10)[-1]
        figures = statistics.median(each), statistics.mean(each), high, max(each), sum(each)
        print(f"{part:<36}" + "".join(f"{figure:>8.0f}" for figure in figures), flush=True)


def main() -> None:
    options = parser(__doc__).parse_args()
    runs = repositories(options.data)
    report("alone", runs, [], options.verbose)
    report("with distractors", runs, rows(options.data / "distractors.jsonl"), options.verbose)


if __name__ == "__main__":
    main()
