"""Read-only and append-only rules: whether a write may go ahead, and if not, why."""

from __future__ import annotations

from akashic_aurora.util import globs
from akashic_aurora.workspace import goals
from akashic_aurora.workspace.edited_text import revised
from akashic_aurora.workspace.file_tree import TextFile, folder_of, is_orient, managed, overlay_of
from akashic_aurora.workspace.front_matter import APPEND_ONLY, READ_ONLY
from akashic_aurora.workspace.precheck import ORIENT, orient_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from akashic_aurora.workspace.file_tree import FileTree
    from akashic_aurora.workspace.planned_writes import Write

ASK = "Do not work around it. If it must change, ask the owner."


class Rule:
    """`glob` is relative to the folder of the orient file or overlay that is its `source`."""

    def __init__(self, kind: str, glob: str, source: str) -> None:
        self.kind = kind
        self.glob = glob
        self.source = source

    def covers(self, name: str) -> bool:
        inner = name.removeprefix(folder_of(self.source))
        # An overlay would win over the file that the rule protects.
        names = (inner, managed(inner)) if self.kind == READ_ONLY else (inner,)
        return any(globs.matches(self.glob, each) for each in names)


class Objection:
    """`proposed` is the file's next text, if the owner could be asked to confirm that."""

    def __init__(self, name: str, reason: str, advice: str, proposed: str | None = None) -> None:
        self.name = name
        self.reason = reason
        self.advice = advice
        self.proposed = proposed


def rules_in(pages: list[TextFile]) -> list[Rule]:
    """Those of an orient file and its overlay, in which a key replaces the file's own."""
    kinds = (READ_ONLY, APPEND_ONLY)
    source = {kind: page for page in pages for kind in kinds if kind in page.front.lists}
    return [
        Rule(kind, glob, source[kind].name)
        for kind in kinds
        if kind in source
        for glob in source[kind].front.lists[kind]
    ]


def objections(tree: FileTree, writes: list[Write]) -> Iterator[Objection]:
    in_force: dict[str, list[Rule]] = {}
    for write in writes:
        if (folder := folder_of(write.name)) not in in_force:
            chain = orient_files(tree.root, [folder.rstrip("/")] if folder else [])
            in_force[folder] = [
                rule for each in chain for rule in rules_in(tree.with_overlay(each))
            ]
        if found := _objection(tree, write, in_force[folder]):
            yield found


def _objection(tree: FileTree, write: Write, rules: list[Rule]) -> Objection | None:
    name = write.name
    covering = {rule.kind: rule.source for rule in rules if rule.covers(name)}
    if READ_ONLY in covering:
        return Objection(name, f"{covering[READ_ONLY]} makes it read-only", ASK)
    if not (covering or name.endswith(".md")):
        return None
    is_owners = goals.is_profile(tree, name) or goals.is_spec(tree, name)
    if not (covering or is_owners or is_orient(name)):
        return None
    before = page.text if (page := tree.page(name)) else ""
    after = revised(before, write.action.revision)
    if page and covering and not (write.appends or _extends(page, after)):
        advice = "Leave its text as it is, and add to its end, with an exact edit or with `>>`."
        return Objection(name, f"{covering[APPEND_ONLY]} makes it append-only", advice)
    if is_orient(name) and not (write.appends and before.strip()) and _loosens(tree, name, after):
        advice = f"Use an exact edit that keeps the front matter as it is. {ASK}"
        return Objection(name, "it could lift the rules that this folder is under", advice)
    return _of_the_owner(tree, write, before, after) if is_owners else None


def _extends(page: TextFile, after: str | None) -> bool:
    was_read = page.text or not page.fault
    return bool(was_read) and after is not None and after.startswith(page.text.rstrip())


def _loosens(tree: FileTree, name: str, after: str | None) -> bool:
    own = managed(name)
    rules = {(rule.kind, rule.glob) for rule in rules_in(tree.with_overlay(own))}
    if after is None:
        # A workspace's AGENT.md is what puts the goal or the profile beside it under guard.
        return bool(rules) or (name.endswith(ORIENT) and tree.has(name) and tree.is_workspace)
    pair = (
        TextFile(name, after) if each == name else tree.page(each)
        for each in (own, overlay_of(own))
    )
    return not rules <= {(rule.kind, rule.glob) for rule in rules_in([*filter(None, pair)])}


def _of_the_owner(tree: FileTree, write: Write, before: str, after: str | None) -> Objection | None:
    name, is_profile = write.name, goals.is_profile(tree, write.name)
    reason = "only the owner changes " + ("their profile" if is_profile else "a goal")
    if after is None:
        spares_goal = not (goals.ends_with_goal(before) or "goal" in write.action.typed.lower())
        if write.appends and spares_goal and not is_profile:
            return None
        advice = f"Use an exact edit, or run `aurora workspace propose {name} TEXT`."
        return Objection(name, reason, advice)
    if is_profile:
        return Objection(name, reason, "", after) if after.split() != before.split() else None
    if (goal := goals.goal_of(after)).split() == goals.goal_of(before).split():
        return None
    advice = "Send any other changes again, with the goal as it was."
    return Objection(name, reason, advice, goals.with_goal(before, goal))
