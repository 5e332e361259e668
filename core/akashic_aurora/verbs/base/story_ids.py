"""The ids and tags that `story` and `tag` take."""

from __future__ import annotations

import os
import re

from akashic_aurora.coordination import tasks
from akashic_aurora.memory.lessons import catalog
from akashic_aurora.store.masking import mask
from akashic_aurora.story.queries import Book
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.verbs.base.context import Context

_STORY_ID = r"(ch|tr)-[0-9a-z]{8}"
_TAG = r"\w[\w.:/+-]{0,39}"


def identify(context: Context, book: Book, given: str) -> str:
    """The id of a chapter, track, task or lesson, or "" if it does not look like any."""
    index = context.store.index
    if entry := catalog.get(index, given):
        return entry.lesson.id
    if re.fullmatch(_STORY_ID, given):
        if book.has(found := book.today(given)):
            return found
        raise AuroraError(f"there is no chapter or track {given}: `aurora story` lists them")
    if re.fullmatch(r"t-[0-9a-z]+", given) or tasks.get(index, given):
        return tasks.find(index, given).id
    entry = catalog.named(index, given) if given and not os.path.exists(given) else None
    return entry.lesson.id if entry else ""


def checked_tag(given: str) -> str:
    name = given.strip().removeprefix("#")
    if not re.fullmatch(_TAG, name) or mask(name) != name:
        raise UsageError(
            "a tag is one word of up to 40 characters, such as release-2.1, and no secret"
        )
    return name.casefold()


def hashed(names: list[str]) -> str:
    return "".join(f" #{name}" for name in names)
