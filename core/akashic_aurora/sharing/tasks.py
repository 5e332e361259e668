"""A task as a shared file."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import Annotated, Any, cast

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from akashic_aurora.coordination import tasks
from akashic_aurora.coordination.history import PICK_UP, has_step, last_worked, task_steps
from akashic_aurora.coordination.identity import Caller
from akashic_aurora.coordination.queries import has_task
from akashic_aurora.coordination.tasks import Status
from akashic_aurora.coordination.transitions import entry
from akashic_aurora.memory.curation.forget import ERASED
from akashic_aurora.memory.lessons.lesson import digest
from akashic_aurora.sharing.comparing import Copy, Standing
from akashic_aurora.sharing.items import Kind, Sheet, file_stem, moment, spelt, validated
from akashic_aurora.sharing.shelves import TASKS, Shelf
from akashic_aurora.store.events import Event
from akashic_aurora.util import clock
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import kinds, payloads

# The step that says where a change came from. It stays out of the files.
BEGINNINGS = ("add", "import")

Id = Annotated[str, Field(pattern=r"^\w[\w.:/-]{0,79}$")]
Line = Annotated[str, Field(max_length=1000), AfterValidator(one_line)]
Text = Annotated[str, Field(max_length=64_000)]


class TaskStep(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    id: Id = ""
    time: str = ""
    agent: Line = ""
    action: Line = "note"
    text: Text = ""


class Written(BaseModel):
    """A task as a file gives it."""

    model_config = ConfigDict(str_strip_whitespace=True)

    id: Id
    title: Line
    body: Text = ""
    priority: Annotated[int, Field(ge=0, le=4)] = 2
    parent: Id = ""
    needs: Annotated[list[Id], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)] = []
    review: bool = False
    reviewer: Line = ""
    status: Annotated[Status, BeforeValidator(lambda given: str(given).lower())] = "open"
    owner: Line = ""
    reason: Text = ""
    history: list[TaskStep] = []


class Tasks(Kind):
    part = TASKS
    others = ("id", "history")
    always = ("priority", "status")
    defaults = {  # noqa: RUF012
        name: field.default
        for name, field in Written.model_fields.items()
        if name not in ("id", "history")
    }

    def __init__(self, shelf: Shelf) -> None:
        super().__init__(shelf)
        self._steps: set[str] = set()

    def exists(self, item_id: str) -> bool:
        return has_task(self.index, item_id)

    def parse(self, fields: dict[str, Any], stem: str) -> Sheet:
        task = validated(Written, self.public(fields | {"id": fields.get("id") or stem}))
        if task.status == "claimed" and not task.owner:
            raise ValueError("a claimed task needs an `owner`")
        for step in task.history:
            step.id = step.id or digest([task.id, step.agent, step.text])[:16]
            moment(step.time or spelt(0), "time")
        rest = {"steps": task.history, "history": fields.get("history") or []}
        return Sheet(self._values(task), self.stamps(fields), id=task.id, rest=rest)

    def here(self, item_id: str, sheet: Sheet | None) -> Copy | None:
        if task := tasks.get(self.index, item_id):
            fields = self.public(vars(task)) | {"needs": tasks.needs(self.index, item_id)}
            worked = last_worked(self.index, item_id)
            return Copy(self._values(validated(Written, fields)), worked=worked)
        return None

    def take(self, sheet: Sheet, news: Collection[str]) -> list[Event]:
        """Steps keep their ids, so that one which also comes from a team's server counts once."""
        fields = {name: sheet.values[name] for name in news}
        if sheet.values["status"] == "claimed" and {"status", "owner"} & {*fields}:
            fields |= {"ttl": tasks.LEASE, "expires": clock.now() + tasks.LEASE}
        steps = [step for step in sheet.rest["steps"] if self._is_first(step.id)]
        if not (steps or fields):
            return []
        origin = self.shelf.origin
        label = entry(self.store, Caller(origin), sheet.id, PICK_UP, f"from {self.shelf.label}/")
        if not self.exists(sheet.id):
            if not (steps and steps[0].action in BEGINNINGS):
                steps.insert(0, TaskStep(id=digest(sheet.id)[:16], agent=origin, action="import"))
            events = [self._event(sheet.id, steps.pop(0), fields)]
        elif steps:
            # Dated as the work was, or on joining a team it would undo what was done since.
            events = [self._event(sheet.id, steps.pop(), fields)]
        else:
            events, label.data = [], cast("payloads.Task", {**label.data, **fields})
        events += [*(self._event(sheet.id, step, {}) for step in steps), label]
        for event in events:
            event.data["origin"] = origin
        return events

    def additions(self, item_id: str, sheet: Sheet | None) -> dict[str, Any]:
        written = sheet.rest["history"] if sheet else []
        places = {step.id: place for place, step in enumerate(sheet.rest["steps"] if sheet else ())}
        history = [*written]
        for event, time, agent, action, text in task_steps(self.index, item_id):
            if action == PICK_UP:
                continue
            step = {"time": spelt(time), "agent": agent, "action": action, "text": text}
            step = {name: value for name, value in self.public(step).items() if value}
            if event not in places:
                # The beginning of a task that was written by hand is the same in every clone.
                history += [] if event == digest(item_id)[:16] else [step | {"id": event}]
            elif ERASED in text:
                history[places[event]] = step | {"id": event}
        return {"history": history} if history != written else {}

    def stem(self, item_id: str) -> str:
        return file_stem(item_id)

    def against_team(self, here: Copy, sheet: Sheet) -> dict[str, Standing]:
        """Nothing in a file is news to a team, but what may be a hand edit is left in it."""
        past, has_moved = self.past(sheet.id), bool(self.additions(sheet.id, sheet))

        def standing(name: str) -> Standing:
            theirs, known = sheet.version(name), past.versions[name]
            if here.values[name] == sheet.values[name]:
                return Standing.SAME
            if theirs in known:
                return Standing.BEHIND
            if theirs.stamp > here.worked:  # the server has yet to bring it
                return Standing.ELSEWHERE
            return (
                Standing.BEHIND if has_moved and theirs.stamp not in dict(known) else Standing.CLASH
            )

        return {name: standing(name) for name in self.defaults}

    def cycles(self, changes: Mapping[str, Mapping[str, Any]]) -> Iterator[tuple[str, str]]:
        """The tasks whose new fields would close a cycle, each with the reason."""

        def objection(chosen: Collection[str]) -> str:
            parents, needs = (
                {each: changes[each][link] for each in chosen if link in changes[each]}
                for link in ("parent", "needs")
            )
            try:
                tasks.refuse_cycle(self.index, parents, needs)
            except AuroraError as error:
                return str(error)
            return ""

        if changes and objection(changes):
            # Links are taken away before any are added, or turning one round would be refused.
            linking = [
                each for each, new in changes.items() if new.get("parent") or new.get("needs")
            ]
            allowed = [*changes.keys() - linking]
            for task_id in linking:
                if reason := objection([*allowed, task_id]):
                    yield task_id, reason
                else:
                    allowed.append(task_id)

    def _values(self, task: Written) -> dict[str, Any]:
        values = {name: getattr(task, name) for name in self.defaults}
        return values | {"needs": sorted({*task.needs})}

    def _is_first(self, step_id: str) -> bool:
        """A file that was copied to start another task repeats the steps of the first."""
        is_first = step_id not in self._steps and not has_step(self.index, step_id)
        self._steps.add(step_id)
        return is_first

    def _event(self, task_id: str, step: TaskStep, fields: dict[str, Any]) -> kinds.Task:
        event = entry(self.store, Caller(step.agent), task_id, step.action, step.text, **fields)
        event.id = step.id
        if step.time:
            event.time = min(event.time, moment(step.time, "time"))
        return event
