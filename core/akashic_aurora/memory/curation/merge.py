"""Planning merges behind their two gates, making them and undoing them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from akashic_aurora.memory.curation import merge_text
from akashic_aurora.memory.curation.coverage import Coverage
from akashic_aurora.memory.curation.topics import Profile
from akashic_aurora.memory.lessons import authoring, catalog
from akashic_aurora.memory.lessons.lesson import Lesson, Record
from akashic_aurora.memory.lessons.risky_fixes import risk
from akashic_aurora.store.store import Store
from akashic_aurora.util.errors import AuroraError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import payloads

# How many members are tried as the source of the merged lesson's trigger and examples.
MAX_BASES = 6
SUSPECT = -0.1


@dataclass
class Plan:
    """`merged` replaces `members`. `refused` says why each other duplicate stays as it is."""

    merged: Lesson | None = None
    members: list[Profile] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)


def plans(group: list[Profile], coverage: Coverage) -> Iterator[Plan]:
    """The largest merge among duplicates that passes both gates, then the same for those left."""
    # A merged lesson is measured anew, which must not wipe out evidence against its advice.
    if suspects := [each.lesson.id for each in group if (each.lesson.record.effect or 0) < SUSPECT]:
        yield Plan(refused=dict.fromkeys(suspects, "its advice may do harm: see `aurora effect`"))
        return
    # A merged lesson is our own, so text from elsewhere would lose its label in one.
    if foreign := [each.lesson for each in group if not each.lesson.is_trusted]:
        yield Plan(refused={e.id: f"it is from {e.origin}: `aurora accept` it" for e in foreign})
        group = [each for each in group if each.lesson.is_trusted]
    # It would also be a new text that nobody has approved.
    if risky := [each.lesson.id for each in group if risk(each.lesson)]:
        yield Plan(refused=dict.fromkeys(risky, "its fix is risky, so only a person may reword it"))
        group = [each for each in group if each.lesson.id not in risky]
    while len(group) > 1:
        best = Plan()
        for base in group[:MAX_BASES]:
            attempt = _attempt(group, base, coverage)
            if len(attempt.members) > len(best.members) or not (best.members or best.refused):
                best = attempt
            if len(best.members) == len(group):
                break
        yield best
        group = [each for each in group if each not in best.members] if best.merged else []


def reword(plan: Plan, coverage: Coverage, ask: Callable[[str], str], model: str) -> str:
    """Let a model write the fix, behind the same gates. Returns why its text was not used."""
    assert plan.merged
    if not (fix := merge_text.tidied(ask(merge_text.request(plan.members)))):
        return "it gave no usable answer"
    fields = {**plan.merged.fields, "fix": fix, "source": f"curate, worded by the model {model}"}
    merged = Lesson(fields, record=plan.merged.record)
    if objection := merge_text.objection(merged, plan.members):
        return objection
    if any(coverage.lost(merged, member) for member in plan.members):
        return "it would miss a past hit"
    plan.merged = merged
    return ""


def apply(store: Store, plans: Sequence[Plan]) -> None:
    """Store the merged lessons, all or none. Each supersedes its members, which stay on record."""
    with store.deciding():
        events = []
        for each in plans:
            assert each.merged
            for member in each.members:
                now = catalog.get(store.index, member.lesson.id)
                if not (now and now.active and (now.mined or now.event == member.entry.event)):
                    raise AuroraError(f"{member.lesson.id} changed meanwhile: run `curate` again")
            event = authoring.version(store, each.merged.fields, None)
            event.supersedes = [member.entry.event for member in each.members]
            events.append(event)
        if events:
            store.commit(*events, whole=True)
    store.index.catch_up()


def undo(store: Store, entry: catalog.CatalogEntry, agent: str) -> None:
    lesson = entry.lesson
    if into := catalog.merged_into(store.index, lesson.id):
        raise AuroraError(f"{lesson.id} was merged into {into}: run `aurora curate --undo {into}`")
    if not lesson.merges:
        raise AuroraError(f"{lesson.id} is not a merged lesson: `aurora retire` ends any other")
    data: payloads.Retire = {
        "id": lesson.id,
        "reason": "the merge was undone",
        "undo": True,
        "agent": agent,
    }
    store.commit(store.event("retire", data, supersedes=[entry.event]))


def _attempt(members: list[Profile], base: Profile, coverage: Coverage) -> Plan:
    refused: dict[str, str] = {}
    while len(members) > 1 and base in members:
        merged = Lesson(merge_text.extract(members, base), record=Record())
        for member in members:
            merged.record.inherit(member.lesson.record)
        if objection := merge_text.objection(merged, members):
            return Plan(refused={m.lesson.id: f"not faithful: {objection}" for m in members})
        losses = {m.lesson.id: lost for m in members if (lost := coverage.lost(merged, m))}
        if not losses:
            return Plan(merged, members, refused)
        refused |= {
            lesson_id: f"a merge would miss {lost} of the moments that it answers"
            for lesson_id, lost in losses.items()
        }
        members = [member for member in members if member.lesson.id not in losses]
    return Plan(refused=refused)
