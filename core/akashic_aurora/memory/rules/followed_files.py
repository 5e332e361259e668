"""What a hook knows of the instruction files that are followed: changes, and who has loaded them.

Branches and working trees share a store, so a note from such a file counts only where its words
are in the file.
"""

from __future__ import annotations

import json
import os
from contextlib import suppress

from akashic_aurora.memory.lessons.lesson import NOTES
from akashic_aurora.util import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import TypedDict

    from akashic_aurora.memory.lessons.lesson import Lesson
    from akashic_aurora.store.store import Store

    class Tree(TypedDict):
        """One working tree as it was last read. `loaded` has the families that load each file."""

        stamps: dict[str, str]
        sources: list[str]
        ids: list[str]
        scoped: list[str]
        loaded: dict[str, list[str]]

    class Memo(TypedDict):
        """All notes are taken from the `whole` files, and perhaps `checkable` rules from any."""

        whole: list[str]
        checkable: bool
        trees: dict[str, Tree]


MEMO = "followed.json"
MAX_BYTES = 1 << 20


def load(store: Store) -> Memo:
    memo: Memo = {"whole": [], "checkable": False, "trees": {}}
    with suppress(OSError, ValueError, TypeError), open(store.file(MEMO), "rb") as file:
        memo.update(json.load(file))
    return memo


def save(store: Store, memo: Memo) -> None:
    files.replace(store.file(MEMO), json.dumps(memo).encode())


def stamp(root: str, name: str) -> str:
    try:
        status = os.stat(os.path.join(root, name))
    except (OSError, ValueError):
        return ""
    return f"{status.st_mtime_ns} {status.st_size} {status.st_ino}"


def have_changed(store: Store) -> bool:
    trees, root = load(store)["trees"], store.project.root
    if not (trees and os.access(store.path, os.W_OK)):
        return False
    return root not in trees or any(stamp(root, n) != e for n, e in trees[root]["stamps"].items())


def _covers(lesson: Lesson, paths: Sequence[str]) -> bool:
    from akashic_aurora.util.globs import matches

    return any(matches(glob, path) for glob in lesson.paths for path in paths)


class FollowedFiles:
    """The followed files as this working tree has them now."""

    def __init__(self, store: Store) -> None:
        self._root = store.project.root
        trees = load(store)["trees"]
        self._trees = [trees[self._root]] if self._root in trees else [*trees.values()]
        self._sources = {NOTES + name for tree in trees.values() for name in tree["sources"]}
        self._texts: dict[str, str] = {}

    def holds(self, lesson: Lesson) -> bool:
        """False for a note that is not in its file here."""
        if lesson.source not in self._sources:
            return True
        name = lesson.source.removeprefix(NOTES)
        if any(tree["stamps"].get(name) == stamp(self._root, name) for tree in self._trees):
            return any(lesson.id in tree["ids"] for tree in self._trees)
        return " ".join(lesson.quote.split()) in self._text(name)

    def is_for_brief(self, lesson: Lesson, family: str, paths: Sequence[str] = ()) -> bool:
        """False for a note that is only for other `paths`, or that the harness has loaded."""
        if not lesson.is_note:
            return True
        name, words = lesson.source.removeprefix(NOTES), " ".join(lesson.quote.split())
        for tree in self._trees:
            loaded = [each for each, families in tree["loaded"].items() if family in families]
            if name in loaded or (name in tree["scoped"] and not _covers(lesson, paths)):
                return False
            if words and any(words in self._text(each) for each in loaded):
                return False
        return self.holds(lesson)

    def _text(self, name: str) -> str:
        if name not in self._texts:
            from akashic_aurora.util.encodings import decode_text
            from akashic_aurora.util.text import clean, one_line

            self._texts[name], path = "", os.path.join(self._root, name)
            if os.path.isfile(path):
                with suppress(OSError, ValueError), open(path, "rb") as file:
                    self._texts[name] = one_line(clean(decode_text(file.read(MAX_BYTES))))
        return self._texts[name]
