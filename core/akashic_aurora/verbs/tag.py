"""`aurora tag`: show or change the tags of a chapter, track, task or lesson."""

from __future__ import annotations

import re
from contextlib import closing
from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.store.actions import MAX_COMMAND, admit
from akashic_aurora.story import tags
from akashic_aurora.story.index import opened, tags_alone
from akashic_aurora.story.queries import Book
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.verbs.base.context import Agent, Context, Result
from akashic_aurora.verbs.base.story_ids import _STORY_ID, checked_tag, hashed, identify


@dataclass
class Tagged(Result):
    id: str
    tags: list[str]

    def text(self) -> str:
        return f"{self.id}:{hashed(self.tags)}" if self.tags else f"{self.id} has no tags."


def tag(
    context: Context,
    id: Annotated[str, "A chapter, track, task or lesson."],
    *,
    add: Annotated[list[str] | None, "A tag to add."] = None,
    remove: Annotated[list[str] | None, "A tag to remove."] = None,
    agent: Agent = "",
) -> Tagged:
    """Show or change the tags of a chapter, track, task or lesson.

    `story --tag` finds them. Changes merge in any order, and a removal takes away only what its
    author had seen.
    """
    added, removed = ([*dict.fromkeys(map(checked_tag, names or ()))] for names in (add, remove))
    if both := {*added} & {*removed}:
        raise UsageError(f"{min(both)} is both added and removed: say which")
    store, id = context.store, admit(id, MAX_COMMAND)
    in_story = re.fullmatch(_STORY_ID, id)
    with closing(opened(store) if in_story else tags_alone(store)) as index:
        index.catch_up()
        book = Book(index)
        today = book.today if in_story else str
        if not (target := identify(context, book, id)):
            raise AuroraError(f"no chapter, track, task or lesson is {id!r}: see `aurora story`")
        by = context.agent(agent)
        store.commit(
            *(tags.addition(store, target, name, by) for name in added),
            *(e for name in removed for e in tags.removals(store, index, target, name, by, today)),
        )
        index.catch_up()
        return Tagged(target, tags.by_target(index, today).get(target, []))
