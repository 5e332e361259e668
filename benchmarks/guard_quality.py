"""Guards on the replay: every run goes through the live loop in order, from an empty store.

    python benchmarks/guard_quality.py --data DIR

A stopped call is still played as it was recorded, which tells whether it would have failed.
"""

from __future__ import annotations

from collections import Counter
from typing import Any

from corpus import Row, parser, rows, scratch, share
from replay import Run, repositories, tool_use

from akashic_aurora.harnesses.claude_code.events import Event
from akashic_aurora.loop.engine import respond
from akashic_aurora.loop.signals import Reply
from akashic_aurora.verbs.base.context import Context


def fire(context: Context, run: Run, event: str, **fields: Any) -> Reply:
    payload = {"session_id": run[0]["run"], "prompt_id": "p", "hook_event_name": event} | fields
    signal = Event(payload | {"cwd": context.project.root}).signal()
    assert signal
    return respond(context.store, signal)


def hooks(context: Context, run: Run, call: Row) -> list[Reply]:
    """The replies to one call's events, of which the first comes before it."""
    use = tool_use(call)
    tool = {"tool_name": use["name"], "tool_input": use["input"], "tool_use_id": use["id"]}
    return [
        fire(context, run, "PreToolUse", **tool),
        fire(context, run, "PostToolUse", **tool, tool_response={"stdout": call["output"]})
        if call["ok"]
        else fire(context, run, "PostToolUseFailure", **tool, error=call["output"]),
        fire(context, run, "PostToolBatch", tool_calls=[tool]),
    ]


def play(context: Context, run: Run, tally: Counter[str], verbose: bool) -> None:
    for call in (call for call in run if not call.get("stopped")):
        replies, result = hooks(context, run, call), "ok" if call["ok"] else "failed"
        tally[result] += "command" in call
        tally["characters"] += sum(len(reply.text) for reply in replies)
        if replies[0].denies:
            tally[f"stopped {result}"] += 1
            if verbose:
                print(result, call["run"], call["command"][:100])
    fire(context, run, "SessionEnd")
    tally["sessions"] += 1


def report(label: str, runs: dict[str, list[Run]], lessons: list[Row], verbose: bool) -> None:
    tally: Counter[str] = Counter()
    for repository in runs.values():
        with scratch(lessons) as context:
            context.store.create()
            for run in repository:
                play(context, run, tally, verbose)
    fired = tally["stopped ok"] + tally["stopped failed"]
    print(
        f"{label}: {fired} guards fired, on a failing call {share(tally['stopped failed'], fired)}"
    )
    print(f"  successful commands stopped: {tally['stopped ok']} of {tally['ok']:,}")
    print(f"  characters injected in a mean session: {tally['characters'] // tally['sessions']}")


def main() -> None:
    options = parser(__doc__).parse_args()
    runs = repositories(options.data)
    report("alone", runs, [], options.verbose)
    report("with distractors", runs, rows(options.data / "distractors.jsonl"), options.verbose)


if __name__ == "__main__":
    main()
