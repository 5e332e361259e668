"""Verbs that share lessons and tasks as files, and that trust what others have shared."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.coordination import tasks
from akashic_aurora.harnesses import git
from akashic_aurora.memory.lessons import authoring, catalog
from akashic_aurora.memory.lessons.lesson import Lesson
from akashic_aurora.memory.recall.matches import Match
from akashic_aurora.sharing import export, shelves
from akashic_aurora.sharing.export import Report
from akashic_aurora.sharing.pickup import Side
from akashic_aurora.store.store import Store
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.util.text import count
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.verbs.base.views import LessonView, find
from akashic_aurora.verbs.learn import LessonId

LISTED = 20


@dataclass
class Filed(Report, Result):
    def text(self) -> str:
        lines = [f"Wrote {path}" for path in self.written]
        lines += [f"Removed {path}" for path in self.removed]
        if len(lines) > LISTED:
            lines[LISTED:] = [f"and {len(lines) - LISTED:,} more"]
        return "\n".join([*(lines or ["No file needed a change."]), self.summary()])

    def summary(self) -> str:
        return f"{self.folder} holds {count(self.lessons, 'lesson')}, which every project reads."


@dataclass
class Shared(Filed):
    unshared: int = 0

    def summary(self) -> str:
        text = f"{self.folder} holds {count(self.lessons, 'lesson')} and "
        text += f"{count(self.tasks, 'task')}."
        if self.written or self.removed:
            text += " Read the changes, and commit them."
        if self.unshared:
            text += f"\nNot shared: {count(self.unshared, 'lesson')}."
            text += " Choose with `aurora share ID...`, or `aurora share --all`."
        return text


def share(
    context: Context,
    ids: Annotated[list[str] | None, "Lessons to add to those shared, by id or name."] = None,
    *,
    all: Annotated[bool, "Add every active lesson and note that was learnt here."] = False,
    stop: Annotated[bool, "Stop sharing these lessons: remove their files."] = False,
    prefer: Annotated[
        Side | None, "Which wins where these lessons or tasks differ from their files."
    ] = None,
) -> Shared:
    """Write lessons, their evidence and the tasks as YAML, for git to carry to a team.

    It always refreshes the lessons that are shared already, and every task. Hand edits and
    comments are kept. Any verb reads the files back, here and in every clone.
    """
    if (stop or prefer) and (all or not ids or (stop and prefer)):
        raise UsageError("--stop and --prefer each need ids, and go with no other option")
    store = context.store
    shelf = shelves.of_project(store)
    if stop:
        if task := next((each for each in ids or () if _is_task(store, each)), None):
            raise AuroraError(f"{task} is a task, and all are shared: see `aurora task drop`")
        report = export.remove(shelf, _held(store, ids or []), context.warn)
    else:
        chosen = {_chosen(store, each) for each in ids or ()} | (_own(store) if all else set())
        report = export.export(shelf, chosen, prefer, context.warn)
    if report.written and git.ignores(context.project, report.written[0]):
        context.warn(f"git ignores {report.written[0]}: take {shelf.label} out of .gitignore")
    return Shared(**vars(report), unshared=len(_own(store) - export.lessons_on(shelf)))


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
        return Filed(**vars(export.remove(shelf, _held(store, [id]), context.warn)))
    entry = find(store, id)
    lesson = entry.lesson
    if not lesson.is_trusted:
        raise AuroraError(
            f"{lesson.id} is from {lesson.origin}: read it, and run `aurora accept {lesson.id}`"
        )
    _released(store, lesson.id)
    if lesson.risk:
        context.require_person("give a risky fix to every project")
    if lesson.guard:
        context.require_person("set a guard for every project")
    if not entry.active:
        context.warn(f"{lesson.id} is retired, so no project will show it")
    return Filed(**vars(export.export(shelf, [lesson.id], None, context.warn)))


@dataclass
class Accepted(LessonView):
    def text(self) -> str:
        if not self.accepted:
            return f"{self.id} was written here, and needs no accepting."
        return f"{super().text()}\n\nAccepted as it reads above. Any edit must be accepted again."


def accept(context: Context, id: LessonId) -> Accepted:
    """Approve a lesson as it reads now: one that is held as risky, or one from elsewhere.

    Read it first, with `aurora recall --full ID`. Only a person may accept.
    """
    context.require_person("accept a lesson")
    store = context.store
    lesson = find(store, id).lesson
    if lesson.held or not lesson.is_trusted or (lesson.guard and not lesson.is_binding):
        store.commit(authoring.acceptance(store, lesson))
        lesson.accepted = True
    return Accepted.of(Match(lesson))


def _own(store: Store) -> set[str]:
    entries = catalog.select(store.index, "WHERE active")
    return {entry.lesson.id for entry in entries if not (entry.lesson.origin or entry.lesson.held)}


def _chosen(store: Store, given: str) -> str:
    return given if _is_task(store, given) else _released(store, given).id


def _released(store: Store, given: str) -> Lesson:
    """Any agent can read a file, so a held fix is written to none."""
    lesson = find(store, given).lesson
    if lesson.held:
        raise AuroraError(f"{lesson.id} is held, as {lesson.held}: see `aurora triage`")
    return lesson


def _is_task(store: Store, given: str) -> bool:
    return bool(tasks.select(store.index, "WHERE id = ?", given))


def _held(store: Store, given: list[str]) -> set[str]:
    """A file may hold a lesson that the store does not, such as one that was forgotten."""
    return {entry.lesson.id if (entry := catalog.named(store.index, e)) else e for e in given}
