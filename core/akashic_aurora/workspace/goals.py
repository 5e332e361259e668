"""What is the owner's to decide: the goal in each spec, and all of the profile."""

from __future__ import annotations

from akashic_aurora.workspace.file_tree import PROFILE, SPEC, base_name, folder_of, managed
from akashic_aurora.workspace.precheck import ORIENT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.workspace.file_tree import FileTree

TITLES = ("goal", "goals")


def is_profile(tree: FileTree, name: str) -> bool:
    return managed(name) == PROFILE and tree.is_workspace


def is_spec(tree: FileTree, name: str) -> bool:
    named = base_name(managed(name)) == SPEC
    return named and tree.has(folder_of(name) + ORIENT) and tree.is_workspace


def goal_of(text: str) -> str:
    """The sections headed Goal, with their headings."""
    lines = text.split("\n")
    return "\n".join(lines[at] for at in _goal_lines(lines)).strip()


def with_goal(text: str, goal: str) -> str:
    """A spec with its goal sections replaced by `goal`, which brings its own heading."""
    lines = text.split("\n")
    if not (taken := _goal_lines(lines)):
        return f"{text.rstrip()}\n\n{goal}\n".lstrip("\n")
    rest = [line for at, line in enumerate(lines) if at > taken[0] and at not in taken]
    return "\n".join([*lines[: taken[0]], *([goal, ""] if goal else []), *rest])


def restated(text: str, statement: str) -> str:
    """A spec with `statement` under the heading that its goal has now."""
    first, second, *_ = f"{goal_of(text) or '## Goal'}\n".split("\n")
    heading = first if first.lstrip().startswith("#") else f"{first}\n{second}"
    return with_goal(text, f"{heading}\n\n{statement}")


def ends_with_goal(text: str) -> bool:
    lines = text.split("\n")
    return len(lines) - 1 in _goal_lines(lines)


def _goal_lines(lines: list[str]) -> list[int]:
    found, depth, in_code = [], 0, False
    for at, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        in_code ^= line.lstrip().startswith(("```", "~~~"))
        level = 0 if in_code else _heading_level(line.strip(), below.strip())
        if level and (level <= depth or not depth):
            depth = level if "".join(filter(str.isalpha, line)).lower() in TITLES else 0
        if depth:
            found.append(at)
    return found


def _heading_level(line: str, below: str) -> int:
    if line.startswith("#") and not line.lstrip("#")[:1].isdigit():
        return len(line) - len(line.lstrip("#"))
    underlined = line[:1] not in "-=" and len(below) > 1 and set(below) in ({"="}, {"-"})
    return ("=-".index(below[0]) + 1) if underlined else 0
