"""`aurora mine`: learn from transcripts."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from akashic_aurora.harnesses import archive, git
from akashic_aurora.harnesses.mining import file_id, mine_file
from akashic_aurora.memory.curation.forget import erased_transcripts
from akashic_aurora.memory.learning.bookmarks import RULES, bookmarks
from akashic_aurora.memory.learning.redo import withdraw_guesses
from akashic_aurora.memory.lessons import catalog, causes, listings
from akashic_aurora.store.store import Store
from akashic_aurora.util.text import count, gist
from akashic_aurora.verbs.base.context import Context, Result

TOP = 5


@dataclass
class Repeat:
    id: str
    sessions: int
    trigger: str
    fix: str


@dataclass
class Mined(Result):
    sessions: int = 0
    failures: int = 0
    lessons: int = 0
    sightings: int = 0
    broken_lines: int = 0
    unknown_rows: int = 0
    held: int = 0
    unfixed_causes: int = 0
    outdated: int = 0
    withdrawn: int = 0
    most_repeated: list[Repeat] = field(default_factory=list)

    def text(self) -> str:
        if not self.sessions:
            lines = [
                "Found no new calls in any transcript. Lessons will be captured as agents work."
            ]
        else:
            found = f"{count(self.failures, 'failure')}, {count(self.lessons, 'new lesson')}"
            lines = [f"Mined {count(self.sessions, 'session')}: {found}."]
        if self.broken_lines or self.unknown_rows:
            skipped = count(self.broken_lines, "broken line"), count(self.unknown_rows, "row")
            lines.append("Skipped {} and {} of unknown kinds.".format(*skipped))
        if self.sessions and self.unfixed_causes:
            lines.append(f"Causes that recur, and have no known fix: {self.unfixed_causes}.")
        if self.withdrawn:
            lines.append(f"Withdrew {count(self.withdrawn, 'lesson')} for want of evidence.")
        if self.outdated:
            lines.append(
                f"Aurora 0.2.0 mined {count(self.outdated, 'transcript')}, by rules that were"
                " often wrong. To redo that, run `mine` again with `--redo`. What you wrote, edited"
                " or retired stays as it is."
            )
        if self.held:
            lines.append(f"Held as risky until you accept them: {self.held}. See `aurora triage`.")
        for each in self.most_repeated:
            lines += [
                "",
                f"{count(each.sessions, 'session')}: {gist(each.trigger, 150)}",
            ]
            lines += [f"    {line}" for line in f"{each.fix} ({each.id})".split("\n")]
        return "\n".join(lines)


def mine(
    context: Context,
    paths: Annotated[
        list[Path] | None, "Transcripts or folders of them. Default: this project's own."
    ] = None,
    *,
    redo: Annotated[
        bool, "Read them from the start, and replace what 0.2.0 mined from them."
    ] = False,
) -> Mined:
    """Learn from past sessions of any harness that keeps the results of its calls.

    A failure that was followed by a verified fix becomes a lesson. Only what is new since the last
    run is read, and nothing leaves this machine.
    """
    files = archive.named(paths, context.warn) if paths else archive.of_project(context.project)
    store, roots, result = context.store, git.worktrees(context.project), Mined()
    marks, before = bookmarks(store.index), catalog.sizes(store.index)[0]
    is_due = redo or any(mark.rules < RULES for mark in marks.values())
    erased = erased_transcripts(store) if is_due else {}
    if redo:
        marks = {file: mark for file, mark in marks.items() if file in erased}
    sessions = set()
    with context.progress("Mining", sum(each.size for each in files)) as advance:
        for transcript in files:
            path, transcript.advance = transcript.path, advance
            try:
                reaped = mine_file(store, roots, transcript, marks)
            except (PermissionError, FileNotFoundError) as error:
                if error.filename != str(path):
                    raise
                context.warn(f"skipped {path}: {error.strerror}")
                continue
            sessions.update([reaped.session] if reaped.calls else [])
            result.outdated += reaped.is_outdated and file_id(transcript) not in erased
            result.failures += reaped.failures
            result.sightings += len(reaped.sightings)
            result.broken_lines += transcript.broken
            result.unknown_rows += transcript.unknown
    store.index.catch_up()
    result.sessions, result.lessons = len(sessions), max(catalog.sizes(store.index)[0] - before, 0)
    result.withdrawn = withdraw_guesses(store, sessions - {*erased.values()}) if redo else 0
    recurring = causes.costliest(store.index, sessions=causes.AGREEING)
    result.unfixed_causes = len([cause for cause in recurring if not cause.lesson])
    result.held = len(catalog.held(store.index))
    result.most_repeated = _most_repeated(store) if result.sightings else []
    return result


def _most_repeated(store: Store) -> list[Repeat]:
    entries = listings.most_repeated(store.index, TOP)
    lessons = (entry.lesson for entry in entries)
    return [Repeat(each.id, each.record.sightings, each.headline, each.fix) for each in lessons]
