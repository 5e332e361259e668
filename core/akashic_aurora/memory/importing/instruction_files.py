"""Finding a project's instruction files, their `@file` includes, and which harnesses load each."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator

from akashic_aurora.memory.importing.outline import parse, plain
from akashic_aurora.store.project import Project
from akashic_aurora.util.git import run_git
from akashic_aurora.util.harness_table import HARNESSES, IN_PLACE_OF_ITS_OWN, NEVER

AT_ROOT = (
    "AGENTS.md",
    "CLAUDE.md",
    ".claude/CLAUDE.md",
    "CLAUDE.local.md",
    "GEMINI.md",
    ".cursorrules",
    ".github/copilot-instructions.md",
)
FOLDERS = (".claude/rules", ".cursor/rules", ".github/instructions")
_NAME = re.compile(
    rf"(?P<folder>(?:.*?/)??)(?:{'|'.join(map(re.escape, AT_ROOT))}"
    rf"|(?:{'|'.join(map(re.escape, FOLDERS))})/.+\.mdc?)"
)
# What is kept in these is somebody else's project, or a sample of one.
_FOREIGN = frozenset(
    "node_modules vendor third_party third-party fixtures testdata templates examples".split()
)
_INCLUDED = (".md", ".mdc", ".markdown", ".txt", ".cursorrules")
GIT_SECONDS = 20


def is_instruction_file(name: str) -> bool:
    return not os.path.isabs(name) and bool(_NAME.fullmatch(name))


def folder_governed(name: str) -> str:
    """The folder that a file gives instructions for, ending in a slash, or "" for the project."""
    found = None if os.path.isabs(name) else _NAME.fullmatch(name)
    return found["folder"] if found else ""


def find_files(project: Project) -> list[str]:
    """Those at the root, and those further down that git does not ignore. The shallowest first."""
    names = [*AT_ROOT]
    for folder in FOLDERS:
        for path, _, inside in os.walk(os.path.join(project.root, folder)):
            names += (project.relative(os.path.join(path, each)) for each in sorted(inside))
    if project.git:
        listing = "ls-files -z --cached --others --exclude-standard *.md *.mdc *.cursorrules"
        listed = run_git(project.root, *listing.split(), seconds=GIT_SECONDS) or b""
        names += sorted(os.fsdecode(listed).split("\0"), key=lambda name: name.count("/"))
    return [
        name
        for name in dict.fromkeys(names)
        if is_instruction_file(name)
        and _FOREIGN.isdisjoint(folder_governed(name).split("/"))
        and is_inside(project, name)
    ]


def is_inside(project: Project, name: str) -> bool:
    """Whether it is a text file of the working tree, wherever its symlinks lead."""
    real = os.path.realpath(os.path.join(project.root, name))
    inner = real.removeprefix(os.path.join(project.root, ""))
    is_own = inner != real and ".git" not in inner.split(os.sep)
    return is_own and real.endswith(_INCLUDED) and os.path.isfile(real)


def includes(text: str, name: str) -> Iterator[str]:
    """The text files that `@path` names outside code, from the root. They may not exist."""
    for node in (node for block in parse(text) for node in block.walk()) if "@" in text else ():
        prose = " ".join(plain(node).split("`")[::2]) if node.type == "inline" else ""
        for word in re.findall(r"(?<![^\s(])@((?:\\ |\S)+)", prose):
            word = word.replace("\\ ", " ").rstrip(".,;:)").partition("#")[0]
            if word.endswith(_INCLUDED) and word.isprintable() and word[0] not in "~/":
                # Cursor's are from the root of the project, and the others' from the file.
                base = folder_governed(name) if name.endswith(".mdc") else posixpath.dirname(name)
                if not (path := posixpath.normpath(posixpath.join(base, word))).startswith("../"):
                    yield path


def loaded_by(name: str, found: list[str]) -> set[str]:
    """The families of the harnesses that load a file at a session's start, if it has no scope."""
    families = set()
    for harness in HARNESSES:
        has_own = any(each in found for each in harness.instruction_files)
        reads_agents = harness.reads_agents_md != NEVER and not (
            harness.reads_agents_md == IN_PLACE_OF_ITS_OWN and has_own
        )
        is_own = name in harness.instruction_files or name.startswith(harness.rule_files)
        if is_own or (name == "AGENTS.md" and reads_agents):
            families.add(harness.family)
    return families


def including(families: set[str]) -> set[str]:
    """Those of the families that follow an `@path`."""
    return families & {each.family for each in HARNESSES if each.instruction_files}
