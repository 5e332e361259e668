"""Rules that hold "unless asked", and whether the person's latest prompt has asked.

Only the ids of such rules are kept, in a file for each session, until its next prompt.
"""

from __future__ import annotations

import os
import re
import zlib
from contextlib import suppress

from akashic_aurora.memory.rules import keys
from akashic_aurora.util import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.memory.lessons.lesson import Lesson
    from akashic_aurora.store.store import Store

FOLDER = "asked"
_ON_REQUEST = (
    r"(?i)\b(?:unless|until|without|only\b.{0,40}\b(?:when|if|after|on))\b"
    r".{0,30}\b(?:ask|tell|told|say|request)"
)
# A clause with one of these speaks of the command, and does not ask for it.
_NO_REQUEST = (
    r"\b(?:not|no|never|(?:do|does|did)n.?t|stop|without|before|until|unless|if|why|what|did you)\b"
)
# After these, the word is a noun, as in "look at the last commit", unless it is to be run.
_DETERMINERS = frozenset("a the this that last latest each every which first previous".split())


def is_on_request(rule: Lesson) -> bool:
    return bool(re.search(_ON_REQUEST, rule.fix))


def note(store: Store, session: str, words: str) -> None:
    """`words` are the person's own. They end whatever the prompt before had asked for."""
    wanted = {key for word in _requested(words) for key in keys.of_command(word)} - {"run:"}
    ids = [rule.id for rule in keys.rules_with(store.index, wanted) if is_on_request(rule)]
    path = _path(store, session)
    files.remove(path)
    if ids:
        with suppress(OSError):
            os.makedirs(os.path.dirname(path), files.PRIVATE_FOLDER, exist_ok=True)
            files.replace(path, "\n".join(ids).encode(), sync=False)


def was_asked(store: Store, session: str, rule: Lesson) -> bool:
    with suppress(OSError), open(_path(store, session), encoding="utf-8") as file:
        return rule.id in file.read().split("\n") and is_on_request(rule)
    return False


def _requested(words: str) -> set[str]:
    found = set[str]()
    for clause in re.split(r"[.,;!?\n](?:\s|$)|\n|\bbut\b", words.lower()):
        if not (re.search(_NO_REQUEST, clause) or re.search(_ON_REQUEST, clause)):
            # Part of a name, as in `auto-commit`, asks for nothing.
            tokens = keys.tokens(
                clause if "run " in clause else re.sub(r"\S*\w[-_/]\w\S*", "", clause)
            )
            pairs = zip(["", *tokens], tokens, strict=False)
            found.update(
                word for before, word in pairs if before not in _DETERMINERS or "run" in tokens
            )
    return found


def _path(store: Store, session: str) -> str:
    return os.path.join(store.file(FOLDER), f"{zlib.crc32(session.encode(errors='replace')):08x}")
