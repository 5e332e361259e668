"""The `aurora promote` verb."""

from __future__ import annotations

from typing import Annotated

from akashic_aurora.sharing import export, shelves
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.verbs.base.context import Context
from akashic_aurora.verbs.base.lesson_writing import LessonId
from akashic_aurora.verbs.base.sharing import Filed, lesson_ids, released_lesson
from akashic_aurora.verbs.base.views import find


def promote(
    context: Context,
    id: LessonId,
    *,
    undo: Annotated[bool, "Take it out again. The project that learnt it keeps it."] = False,
) -> Filed:
    """Copy a lesson, with its evidence, to the user-wide store that every project reads.

    Run it again to pass on a change. A lesson from elsewhere must be accepted first.
    """
    store = context.store
    shelf = shelves.of_user(store)
    if undo:
        return Filed(**vars(export.remove(shelf, lesson_ids(store, [id]), context.warn)))
    entry = find(store, id)
    lesson = entry.lesson
    if not lesson.is_trusted:
        raise AuroraError(
            f"{lesson.id} is from {lesson.origin}: read it, and run `aurora accept {lesson.id}`"
        )
    released_lesson(store, lesson.id)
    if lesson.risk:
        context.require_person("give a risky fix to every project")
    if lesson.is_rule and not lesson.accepted:
        raise AuroraError(f"{lesson.id} is only proposed: first run `aurora accept {lesson.id}`")
    if lesson.is_rule:
        context.require_person("set a rule for every project")
    if lesson.guard:
        context.require_person("set a guard for every project")
    if not entry.active:
        context.warn(f"{lesson.id} is retired, so no project will show it")
    return Filed(**vars(export.export(shelf, [lesson.id], None, context.warn)))
