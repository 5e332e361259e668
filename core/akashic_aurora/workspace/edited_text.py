"""The text that a file would have after an edit."""

from __future__ import annotations

from akashic_aurora.util.text import without_bom

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store.actions import Revision


def revised(text: str, revision: Revision | None) -> str | None:
    """None if that cannot be told, as when only a harness's loose matching would find the place."""
    if revision is None:
        return None
    if revision.whole is not None:
        return _plain(revision.whole)
    for old, new in revision.swaps:
        # A harness refuses a text that occurs twice, unless it is asked to replace them all.
        if _plain(old) not in text:
            return None
        text = text.replace(_plain(old), _plain(new)) if old else _plain(new)
    return _patched(text, revision.hunks) if revision.hunks else text


def _plain(text: str) -> str:
    return without_bom(text.replace("\r\n", "\n"))


def _patched(text: str, patch: list[str]) -> str | None:
    hunks: list[list[str]] = [["@@"]]
    for line in patch[: patch.index("*** End Patch")] if "*** End Patch" in patch else patch:
        if line.startswith("@@"):
            hunks.append([])
        hunks[-1].append(line or " ")
    lines, start = text.removesuffix("\n").split("\n") if text else [], 0
    for header, *body in hunks:
        old, new = ([line[1:] for line in body if line[0] in (" ", sign)] for sign in "-+")
        if anchor := header[2:].strip():
            start = _find(lines, [anchor], start) + 1 or start
        last = max(len(lines) - len(old), 0)
        at = _find(lines, old, last if "*** End of File" in body else start) if old else len(lines)
        if at < 0:
            return None
        lines[at : at + len(old)] = new
        start = at + len(new) if old else start
    return "".join(f"{line}\n" for line in lines)


def _find(lines: list[str], wanted: list[str], start: int) -> int:
    have, want = ([line.strip() for line in each] for each in (lines, wanted))
    return next((at for at in range(start, len(have)) if have[at : at + len(want)] == want), -1)
