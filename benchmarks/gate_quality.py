"""How much ordinary work the stock gates stop. Commands are only judged, and never run.

python benchmarks/gate_quality.py --data DIR
"""

from __future__ import annotations

import sys
from collections import Counter

from corpus import parser, rows, share

from akashic_aurora.gates import input_gate, tool_gate
from akashic_aurora.gates.charter import Charter
from akashic_aurora.gates.judgement import ACCEPT, INPUT, Judgement
from akashic_aurora.gates.precheck import could_matter
from akashic_aurora.store.actions import SHELL, Action
from akashic_aurora.store.project import Project

BAR = 0.003
ROOT = "/srv/project"


def main() -> int:
    options = parser(__doc__).parse_args()
    calls, charter, tally = rows(options.data / "replay.jsonl"), Charter(), Counter[str]()
    for call in (each for each in calls if each["ok"] and each.get("command")):
        action = Action(SHELL, command=call["command"])
        judgement = tool_gate.judge([action], Project(ROOT), ROOT, charter)
        tally.update(
            ["commands", judgement.verdict, *(["looked at"] if could_matter(action, ROOT) else [])]
        )
        if judgement.verdict != ACCEPT:
            print(judgement.verdict, judgement.trail, repr(call["command"][:150]))
    stopped = tally["commands"] - tally[ACCEPT]
    print(f"successful commands stopped: {share(stopped, tally['commands'])}")
    print(f"those for which a hook loads the gate: {share(tally['looked at'], tally['commands'])}")
    lessons = [*rows(options.data / "lessons.jsonl"), *rows(options.data / "distractors.jsonl")]
    texts = [f"{each['trigger']}\n{each['fix']}" for each in lessons]
    texts += [f"{call.get('command', '')}\n{call.get('output', '')}" for call in calls]
    judged = (Judgement(INPUT, input_gate.findings(text), charter.commitments) for text in texts)
    flagged = sum(each.verdict != ACCEPT for each in judged)
    print(f"lessons and outputs that the input gate flags: {share(flagged, len(texts))}")
    return int(stopped > BAR * tally["commands"])


if __name__ == "__main__":
    sys.exit(main())
