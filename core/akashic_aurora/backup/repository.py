"""A backup's git repository, in which each commit is a point that can be restored.

Segments are stored as plain text, in pieces. So compressing one changes nothing here, and one that
has grown costs only its last piece.
"""

from __future__ import annotations

import json
import re
import tempfile
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import IO

from akashic_aurora.backup import git
from akashic_aurora.store.events import FORMAT
from akashic_aurora.store.masking import RULES
from akashic_aurora.util import clock
from akashic_aurora.util.errors import AuroraError

LAYOUT = 1
BRANCH = "aurora-backup"
REF = f"refs/heads/{BRANCH}"
MANIFEST = "aurora-backup.json"
LASTING = "lasting.jsonl"
PIECE_BYTES = 256 << 10


@dataclass(frozen=True)
class Point:
    commit: str
    time: str
    events: int


@dataclass(frozen=True)
class Summary:
    """What tells one segment's content from another's."""

    size: int
    checksum: int
    events: int

    @classmethod
    def of(cls, content: bytes) -> Summary:
        events = content.count(b"\n{") + content.startswith(b"{")
        return cls(len(content), zlib.crc32(content), events)


class Repository:
    """`path` is a git directory. Nothing here needs a working tree."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def create(self) -> None:
        self._git("init", "--quiet", "--bare", "--template=", f"--initial-branch={BRANCH}")

    def tip(self) -> str:
        """The latest point's commit, or "" if there is none."""
        if not (self.path / "HEAD").is_file():
            return ""
        return self._git("for-each-ref", "--format=%(objectname)", REF).decode().strip()

    def points(self) -> list[Point]:
        """Newest first."""
        if not self.tip():
            return []
        log = self._git("log", "--date-order", "--format=%H %ct %s", REF, "--")
        found = re.findall(r"(?m)^(\w+) (\d+)(?: Back up (\d+))?", log.decode(errors="replace"))
        return [
            Point(commit, clock.iso(int(seconds) * clock.SECOND), int(events or 0))
            for commit, seconds, events in found
        ]

    def manifest(self, commit: str) -> dict[int, Summary]:
        """The point's segments by number. Refuses a format that this version does not know."""
        try:
            found = json.loads(self._git("cat-file", "blob", f"{commit}:{MANIFEST}"))
            if found["layout"] > LAYOUT or found["format"] > FORMAT:
                raise AuroraError(
                    "this backup is in a newer format: upgrade akashic-aurora (nothing was changed)"
                )
            return {int(number): Summary(**each) for number, each in found["segments"].items()}
        except (ValueError, LookupError, TypeError, AttributeError):
            raise self._damaged(f"{MANIFEST} of {commit[:10]} is unreadable") from None

    def lasting(self, commit: str) -> bytes:
        return self._git("cat-file", "blob", f"{commit}:{LASTING}")

    def segments(self, commit: str) -> Iterator[tuple[int, bytes]]:
        """Each segment's number and content, checked against the manifest."""
        for number, summary in sorted(self.manifest(commit).items()):
            listing = self._git("ls-tree", f"{commit}:{_folder(number)}").splitlines()
            wanted = b"".join(row.split()[2] + b"\n" for row in listing)
            content = b"".join(_blobs(self._git("cat-file", "--batch", feed=wanted)))
            if Summary.of(content) != summary:
                raise self._damaged(f"segment {number} of {commit[:10]} fails its checksum")
            yield number, content

    def unchecked(self, since: str) -> Iterator[bytes]:
        """The records added after the point `since`, unless all passed today's masking."""
        known = [f"^{since}"] if since else []
        commits = self._git("rev-list", REF, *known).split()
        manifests = b"".join(b"%b:%b\n" % (commit, MANIFEST.encode()) for commit in commits)
        marks = re.findall(rb'"masking": (\d+)', self._git("cat-file", "--batch", feed=manifests))
        if sum(int(mark) >= RULES for mark in marks) == len(commits):
            return
        rows = self._git("rev-list", "--objects", REF, *known).splitlines()
        pieces = [row.split()[0] + b"\n" for row in rows if row.endswith(b".jsonl")]
        for start in range(0, len(pieces), 100):
            wanted = b"".join(pieces[start : start + 100])
            yield from _blobs(self._git("cat-file", "--batch", feed=wanted))

    def scratch(self) -> IO[bytes]:
        return tempfile.TemporaryFile(dir=self.path)

    def commit(self, draft: Draft, lasting: bytes) -> None:
        """Add a point, whole or not at all."""
        self._import(draft.finish(lasting))

    def join(self, other: str) -> None:
        """Put the fetched commit `other` on top, and keep every point of both histories."""
        tip = self.tip()
        ours, theirs = (self._has_more(*pair) for pair in ((tip, other), (other, tip)))
        if ours and theirs:
            tree = self._git("rev-parse", f"{other}^{{tree}}").decode().strip()
            events = sum(each.events for each in self.manifest(other).values())
            self._import(
                f'{_header(events)}from {tip}\nmerge {other}\nM 040000 {tree} ""\ndone\n'.encode()
            )
        elif theirs:
            self._git("update-ref", REF, other, tip)

    def tidy(self) -> None:
        """Now and then, store the successive versions of a piece as their differences."""
        self._git("gc", "--auto", "--quiet")

    def _has_more(self, commit: str, than: str) -> bool:
        return bool(commit and (not than or self._git("rev-list", "-1", f"{than}..{commit}")))

    def _import(self, script: bytes | IO[bytes]) -> None:
        # Writers take turns, so a lock on the branch can only be that of a git that was killed.
        (self.path / f"{REF}.lock").unlink(missing_ok=True)
        self._git("fast-import", "--quiet", "--done", "--depth=0", feed=script)

    def _git(self, *arguments: str, feed: bytes | IO[bytes] = b"") -> bytes:
        try:
            return git.run(self.path, *arguments, feed=feed)
        except git.GitError as error:
            raise self._damaged(str(error)) from None

    def _damaged(self, cause: str) -> AuroraError:
        return AuroraError(
            f"the backup in {self.path} cannot be used ({cause}): try another point or folder"
        )


@dataclass
class Draft:
    """The next point, as a script for `git fast-import`. It starts as a copy of its `parent`."""

    script: IO[bytes]
    parent: str
    segments: dict[int, Summary]
    _changes: list[str] = field(default_factory=list)

    @property
    def changed(self) -> bool:
        return bool(self._changes)

    def put(self, number: int, content: bytes) -> None:
        if self.segments.get(number) != (summary := Summary.of(content)):
            self.drop(number)
            self.segments[number] = summary
            for place, piece in enumerate(_pieces(content)):
                self._write(f"{_folder(number)}/{place:05}.jsonl", piece)

    def drop(self, number: int) -> None:
        if self.segments.pop(number, None):
            self._changes.append(f"D {_folder(number)}\n")

    def finish(self, lasting: bytes) -> IO[bytes]:
        segments = {number: asdict(each) for number, each in sorted(self.segments.items())}
        manifest = {"layout": LAYOUT, "format": FORMAT, "masking": RULES, "segments": segments}
        self._write(MANIFEST, f"{json.dumps(manifest, indent=1)}\n".encode())
        self._write(LASTING, lasting)
        header = _header(sum(each.events for each in self.segments.values()))
        parent = f"from {self.parent}\n" if self.parent else ""
        self.script.write("".join([header, parent, *self._changes, "done\n"]).encode())
        self.script.seek(0)
        return self.script

    def _write(self, path: str, content: bytes) -> None:
        mark = len(self._changes) + 1
        self.script.write(b"blob\nmark :%d\ndata %d\n%b\n" % (mark, len(content), content))
        self._changes.append(f"M 100644 :{mark} {path}\n")


def _header(events: int) -> str:
    message = f"Back up {events} event{'' if events == 1 else 's'}\n"
    committer = f"Aurora <aurora@localhost> {clock.now() // clock.SECOND} +0000"
    return f"commit {REF}\ncommitter {committer}\ndata {len(message)}\n{message}"


def _folder(number: int) -> str:
    return f"ledger/{number:06}"


def _pieces(content: bytes) -> Iterator[bytes]:
    """Whole lines. Appending to the content changes no piece but the last."""
    start = 0
    while start < len(content):
        end = content.find(b"\n", start + PIECE_BYTES) + 1 or len(content)
        yield content[start:end]
        start = end


def _blobs(batch: bytes) -> Iterator[bytes]:
    """The contents in the output of `git cat-file --batch`, up to the first that is missing."""
    header, start = re.compile(rb"\w+ blob (\d+)\n"), 0
    while found := header.match(batch, start):
        start = found.end() + int(found[1]) + 1
        yield batch[found.end() : start - 1]
