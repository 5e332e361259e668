"""A beat: one thing that happened, and the sentence that tells it."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

# Kinds of beat that come from tool calls. The others are named after their events.
EDITED = "edited"
RAN = "ran"
FAILED = "failed"
FIXED = "fixed"
SHIPPED = "shipped"
WORK = (EDITED, RAN, FAILED, FIXED, SHIPPED)
MAIL = ("mail", "handoff")
LISTED = 4


@dataclass
class Beat:
    """`lead` is our own wording, and `quote` somebody else's words.

    `about` is the id of the message, lesson or judgement, and `task` the one that was in hand.
    """

    kind: str
    time: int
    last: int
    events: list[str]
    task: str = ""
    lead: str = ""
    quote: str = ""
    about: str = ""
    files: list[str] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)
    # Of a failure: how often, the files that its error names, and what passed afterwards.
    times: int = 1
    blamed: list[str] = field(default_factory=list)
    passed: str = ""
    # It was retried, but a filter such as `| tail` hid how that went.
    unclear: bool = False
    # Its failures did not all have the error that is quoted.
    varied: bool = False
    # The last retry was this other command, or ran in another folder.
    variant: str = ""
    moved: bool = False

    def sentence(self, quote: str) -> str:
        """With `quote` as its reader may have it. It has no figures, which no event would hold."""
        said = f': "{quote}"' if quote else ""
        if self.kind == EDITED:
            return f"Edited {listing(brief_paths(self.files))}"
        if self.kind == RAN:
            return f"Ran {listing([f'`{each}`' for each in self.commands])}"
        if self.kind in (FAILED, FIXED):
            first = ", first with" if said and self.varied else ""
            return f"`{self.lead}` failed{first}{said}{self._sequel()}"
        return self.lead + said

    def _sequel(self) -> str:
        variant = "a similar command" if self.variant == self.lead else f"`{self.variant}`"
        changed = f" as {variant}" if self.variant else ""
        changed += " in another folder" if self.moved else ""
        if self.kind == FAILED:
            if changed:
                return f". Tried again{changed}"
            if not self.passed:
                return ". Retried, with no clear result" if self.unclear else ""
            other = "a similar run" if self.passed == self.lead else f"`{self.passed}`"
            return f". Later, {other} passed"
        steps = [f"`{each}`" for each in self.commands]
        if self.files:
            steps.append(f"editing {listing(brief_paths(self.files), 3)}")
        after = f" after {' and '.join(steps)}" if steps else ""
        return f". Passed{changed + after or ' on a retry'}"


def listing(items: list[str], most: int = LISTED) -> str:
    shown = items if len(items) <= most + 1 else [*items[:most], "others"]
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def whereabouts(paths: list[str]) -> str:
    """The leading files of the folder that has most of them."""
    folder = main_folder(paths)
    names = [name for home, _, name in (path.rpartition("/") for path in paths) if home == folder]
    return " and ".join(names[:2]) + (f" in {folder}" if folder else "")


def main_folder(paths: list[str]) -> str:
    """Scratch files gather at the root, so that counts only if there is nothing else."""
    folders = Counter(path.rpartition("/")[0] for path in paths)
    return next((folder for folder, _ in folders.most_common() if folder), "")


def brief_paths(paths: list[str]) -> list[str]:
    """A file in the same folder as the one before it goes by its name alone."""
    parts = [path.rpartition("/") for path in paths]
    before = ["", *(folder for folder, _, _ in parts)]
    return [
        name if folder == previous else f"{folder}{slash}{name}"
        for (folder, slash, name), previous in zip(parts, before, strict=False)
    ]
