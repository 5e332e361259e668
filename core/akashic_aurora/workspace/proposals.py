"""Proposals: changes that wait for the owner. Each puts one passage of a file for another."""

from __future__ import annotations

import os
from json import detect_encoding

from akashic_aurora.store.masking import mask
from akashic_aurora.util import files
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.ids import short_id
from akashic_aurora.util.text import clean

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import payloads
    from akashic_aurora.store.store import Store
    from akashic_aurora.workspace.file_tree import FileTree

MAX_CHARS = 20_000


class Proposal:
    """With nothing `old`, what is `new` goes at the end of the file."""

    def __init__(self, id: str, path: str, old: str, new: str, agent: str, time: int) -> None:
        self.id = id
        self.path = path
        self.old = old
        self.new = new
        self.agent = agent
        self.time = time


def waiting(store: Store) -> list[Proposal]:
    return [Proposal(*row) for row in store.index.rows("SELECT * FROM proposals ORDER BY time, id")]


def propose(store: Store, tree: FileTree, name: str, after: str, agent: str) -> str:
    """The id of a proposal to give a file the text `after`. One that is made twice waits once."""
    page = tree.page(name)
    old, new = difference(page.text if page else "", after)
    if len(old) + len(new) > MAX_CHARS:
        raise AuroraError(f"a proposal of over {MAX_CHARS:,} characters is too long: split it")
    old, new = mask(old), mask(clean(new))
    with store.deciding():
        for each in waiting(store):
            if (each.path, each.old, each.new) == (name, old, new):
                return each.id
        change: payloads.Proposal = {"path": name, "body": old, "text": new, "agent": agent}
        store.commit(event := store.event("proposal", change, id=short_id("p")))
    return event.id


def apply(tree: FileTree, proposal: Proposal) -> None:
    """Write it into its file, which keeps its encoding, line ends and permissions."""
    page, real = tree.page(proposal.path), tree.real(proposal.path)
    if real is None or (page and page.fault):
        raise AuroraError(f"{proposal.path}: {page.fault if page else 'it is outside the project'}")
    text, path = _ended(page.text if page else ""), tree.path(real)
    if not os.path.isdir(os.path.dirname(path)) or (
        proposal.old and not _is_unique(proposal.old, text)
    ):
        raise AuroraError(
            f"{proposal.path} has changed since {proposal.id} was made: edit it yourself, and"
            f" run `aurora workspace confirm {proposal.id} --decline`"
        )
    if proposal.old:
        text = f"\n{text}".replace(f"\n{proposal.old}", f"\n{proposal.new}")[1:]
    else:
        text += proposal.new
    saved, mode = b"", 0o644
    if page:
        with open(path, "rb") as file:
            saved, mode = file.read(), os.fstat(file.fileno()).st_mode & 0o777
    line_end = "\r\n" if b"\r\n" in saved.replace(b"\0", b"") else "\n"
    files.replace(path, text.replace("\n", line_end).encode(detect_encoding(saved)), mode)


def difference(before: str, after: str) -> tuple[str, str]:
    """The lines that differ, with as many above them as it takes to tell their place."""
    before = _ended(before)
    old, new = (text.splitlines(keepends=True) for text in (before, _ended(after)))
    start = _shared(old, new)
    if start == len(old):
        return "", "".join(new[start:])
    kept = _shared(old[start:][::-1], new[start:][::-1])
    while not _is_unique(passage := "".join(old[start : len(old) - kept]), before):
        start, kept = (start - 1, kept) if start else (0, kept - 1)
    return passage, "".join(new[start : len(new) - kept])


def _is_unique(lines: str, text: str) -> bool:
    lines, text = f"\n{lines}", f"\n{text}"
    return text.find(lines) == text.rfind(lines) >= 0


def _shared(one: list[str], other: list[str]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _ended(text: str) -> str:
    return text if not text or text.endswith("\n") else f"{text}\n"
