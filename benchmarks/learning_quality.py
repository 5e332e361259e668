"""Learning on whole sessions: what mining learns, and what the hooks then tell later sessions.

python benchmarks/learning_quality.py --data DIR [REPOSITORY ...]

A fix is right if it holds one of its cause's keys. What a lesson says of its trigger is not
searched, as that quotes the failure itself. --verbose also lists the hits.
"""

from __future__ import annotations

import json
import re
import statistics
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import indent

from corpus import Row, parser, rows
from playback import Answer, Playback, playback
from sessions import Call, Session, unpack

MINING = ("recurring causes", "all causes", "traps")
HOOKS = ("repeats", "in time")
ROWS_ASKED = 2
REPEATS_IN_A_THIRD = 4
# In a note: its frame, a trigger with its further lines, and a lesson's provenance.
NOT_ADVICE = re.compile(
    r"^</?aurora-.*|^From this project's memory.*|^[- ] (?:When|Tried): .*(?:\n {4}.*)*"
    r"|^ *\[.*\] (?=\(source: )|\(source: \S+\)|^ *In full: .*|^\d+ more, by .*",
    re.MULTILINE,
)


@dataclass
class Case:
    """One question put to the product, by the `row` of failures.jsonl that stands for it."""

    measure: str
    row: Row
    has_key: bool
    answered: str

    def text(self) -> str:
        row, wanted = self.row, self.has_key != (self.measure == "traps")
        return (
            f"{'hit' if wanted else 'MISS'} {self.measure}: {row['group']}, run {row['run']},"
            f" keys {row['keys']}\n  cause: {row['gist']}\n  command: {row['command'][:200]!r}\n"
            f"  error: {row['error'][:200]!r}\n{indent(self.answered or '(nothing)', '  | ')}\n"
        )


@dataclass
class Score:
    cases: list[Case] = field(default_factory=list)
    good_commands: int = 0
    stops: list[str] = field(default_factory=list)
    characters: list[int] = field(default_factory=list)

    def __add__(self, other: Score) -> Score:
        return Score(**{name: value + vars(other)[name] for name, value in vars(self).items()})

    def cells(self, measures: tuple[str, ...]) -> Iterator[str]:
        for measure in measures:
            found = [case.has_key for case in self.cases if case.measure == measure]
            yield f"{sum(found)}/{len(found)} ({sum(found) / (len(found) or 1):.0%})"
        if self.characters:
            rate = 1000 * len(self.stops) / (self.good_commands or 1)
            yield f"{rate:.1f} ({len(self.stops)}/{self.good_commands})"
            yield f"{statistics.median(self.characters):.0f}"
        elif measures != MINING:
            yield from ("-", "-")


def has_key(text: str, row: Row, session: Session) -> bool:
    """The scratch folder's own name must not pass for a key."""
    text = text.replace(session.root, "/project").lower()
    return any(key.lower() in text for key in row["keys"])


def advises(note: str, row: Row, session: Session) -> bool:
    return has_key(NOT_ADVICE.sub("", note), row, session)


def learnt(project: Playback, sessions: list[Session], failures: list[Row]) -> Iterator[Case]:
    """Ask about each cause and trap, by its first rows."""
    runs = {session.run: session for session in sessions}
    groups: dict[str, list[Row]] = defaultdict(list)
    for row in failures:
        if row["label"] in ("fix", "repeat", "trap"):
            groups[row["group"]].append(row)
    for group in groups.values():
        right, pages = False, []
        for row in group[:ROWS_ASKED]:
            session = runs[row["run"]]
            found = project.recall_at(session.moved(row["command"]), session.moved(row["error"]))
            right |= any(has_key(lesson.fix, row, session) for lesson in found.lessons)
            pages.append(found.text())
        measures = ["traps" if group[0]["label"] == "trap" else "all causes"]
        if measures == ["all causes"] and len({row["run"] for row in group}) > 1:
            measures.append("recurring causes")
        for measure in measures:
            yield Case(measure, group[0], right, "\n".join(dict.fromkeys(pages)))


def repeats(failures: list[Row], mined: list[Session], played: list[Session]) -> list[Row]:
    """Failures whose cause was cured in a mined session: once in a run, and a few times in all."""
    before, after = ({session.run for session in each} for each in (mined, played))
    cured = {row["group"] for row in failures if row["label"] == "fix" and row["run"] in before}
    chosen: dict[tuple[str, str], Row] = {}
    times: Counter[str] = Counter()
    for row in failures:
        group, run = row.get("group", ""), row["run"]
        is_repeat = run in after and group in cured and (group, run) not in chosen
        if is_repeat and times[group] < REPEATS_IN_A_THIRD:
            chosen[group, run] = row
            times[group] += 1
    return [*chosen.values()]


def call_of(row: Row, session: Session, calls: list[Call]) -> Call:
    """The shell call that a label is about. `step` skips some calls, so it only breaks ties."""
    command = session.moved(row["command"])[:100]
    steps = [
        at for at, call in enumerate(calls) if call.command.startswith(command) and not call.ok
    ]
    if not steps:
        sys.exit(f"{row['repo']}/{row['run']} has no failed call for step {row['step']}")
    return calls[min(steps, key=lambda at: abs(at - row["step"]))]


def told(
    project: Playback, session: Session, answers: list[Answer], row: Row, call: Call
) -> Iterator[Case]:
    """Whether a repeat got its fix, and whether that came in time.

    A lesson is shown once in a context, so an earlier note counts if it holds a lesson that is
    recalled for this failure.
    """
    found = project.recall_at(session.moved(row["command"]), session.moved(row["error"]))
    early: list[str] = []
    late: list[str] = []
    for answer in answers:
        event = answer.event
        if event.fields["hook_event_name"] == "SessionStart":
            early, late = [answer.text], []
        elif event.call is call and answer.stopped:
            early.append(answer.text)
        elif event.call is call or call in event.ends:
            late.append(answer.text)
        else:
            items = re.split(r"(?m)^(?=- )", answer.text)
            late += [item for item in items if any(each.id in item for each in found.lessons)]
        if call in event.ends:
            break
    said = "\n".join(filter(None, early + late))
    yield Case("repeats", row, advises(said, row, session), said)
    if row["foreseeable"]:
        said = "\n".join(filter(None, early))
        yield Case("in time", row, advises(said, row, session), said)


def lived(project: Playback, session: Session, due: list[Row]) -> Score:
    answers = [*project.play(session)]
    before = [each for each in answers if each.event.fields["hook_event_name"] == "PreToolUse"]
    shell = {call: each for each in before if (call := each.event.call) and call.command}
    score = Score(characters=[sum(len(answer.text) for answer in answers)])
    for call, answer in shell.items():
        score.good_commands += bool(call.ok)
        if call.ok and answer.stopped:
            reason = indent(answer.text, "  | ")
            score.stops.append(f"run {session.run}, {call.command[:200]!r}\n{reason}\n")
    for row in due:
        score.cases += told(project, session, answers, row, call_of(row, session, [*shell]))
    return score


def mined_lessons(project: Playback) -> Iterator[str]:
    """Each lesson as it is shown for its own failure, or as stored if that does not show it."""
    command = [sys.executable, "-m", "akashic_aurora", "export"]
    for line in subprocess.run(command, check=True, capture_output=True).stdout.splitlines():
        lesson = json.loads(line)
        error = lesson.get("error") or lesson["trigger"]
        items = re.split(r"(?m)^(?=- )", project.recall_at(lesson.get("command", ""), error).text())
        stored = f"- When: {lesson['trigger']}\n  Fix: {lesson.get('fix', '')}\n  [as stored]"
        yield next((item.rstrip() for item in items if lesson["id"] in item), stored)


def replayed(root: Path, sessions: list[Session], failures: list[Row], *, quick: bool) -> Score:
    """Mine one third, then two, each time into a new store, and play the next third."""
    score, size = Score(), len(sessions)
    for third in (1, 2):
        cut, end = size * third // 3, size * (third + 1) // 3
        due = repeats(failures, sessions[:cut], sessions[cut:end])
        runs = {row["run"] for row in due}
        played = [each for each in sessions[cut:end] if each.run in runs or not quick]
        if not played:
            continue
        with playback(root) as project:
            project.mine(sessions[:cut])
            for session in played:
                score += lived(project, session, [row for row in due if row["run"] == session.run])
    return score


def print_table(scores: dict[str, Score], *, mining_only: bool) -> None:
    measures = MINING if mining_only else MINING + HOOKS
    table = [["", *measures, *([] if mining_only else ["stopped per 1,000", "median characters"])]]
    for name, score in (scores | {"total": sum(scores.values(), Score())}).items():
        table.append([name, *score.cells(measures)])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for line in table:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("repositories", nargs="*", help="default: all")
    arguments.add_argument("--mining-only", action="store_true", help="skip the hooks")
    arguments.add_argument("--quick", action="store_true", help="play only sessions with a repeat")
    arguments.add_argument("--misses", action="store_true", help="list each, with its answer")
    arguments.add_argument("--lessons", type=Path, metavar="FILE", help="write mined lessons here")
    options = arguments.parse_args()
    folder = options.data.resolve() / "sessions"
    known = sorted(path.name.removesuffix(".tar.xz") for path in folder.glob("*.tar.xz"))
    if not known or not set(options.repositories) <= set(known):
        arguments.error(f"{folder} has the sessions of: {', '.join(known) or 'no repository'}")
    labels, scores, lessons = rows(folder / "failures.jsonl"), {}, []
    for name in options.repositories or known:
        failures = [row for row in labels if row["repo"] == name]
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch).resolve() / "project"
            sessions = unpack(folder / f"{name}.tar.xz", root)
            with playback(root) as project:
                project.mine(sessions)
                score = Score([*learnt(project, sessions, failures)])
                if options.lessons:
                    lessons += [f"## {name}\n{each}\n\n" for each in mined_lessons(project)]
            if not options.mining_only:
                score += replayed(root, sessions, failures, quick=options.quick)
        scores[name] = score
        for case in score.cases:
            if options.verbose or (options.misses and case.has_key == (case.measure == "traps")):
                print(case.text())
        for stop in score.stops if options.misses or options.verbose else ():
            print(f"MISS good command stopped: {name}, {stop}")
    if options.lessons:
        options.lessons.write_text("".join(lessons), encoding="utf-8")
    print_table(scores, mining_only=options.mining_only)
    if options.quick:
        print("Only sessions with a repeat were played: the hooks' figures are estimates.")


if __name__ == "__main__":
    main()
