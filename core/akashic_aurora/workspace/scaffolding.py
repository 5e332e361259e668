"""Laying out a workspace, a project or an app from the templates. What is there stays."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from string import Template

from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.workspace.file_tree import REFERENCE, SPEC, FileTree
from akashic_aurora.workspace.precheck import ORIENT, VENDORED

TEMPLATES = Path(__file__).with_name("templates")
# The files in which the worked example differs from a new project.
EXAMPLE = Path(__file__).with_name("example")
EXAMPLE_NAME = "allotment"
_NAME = re.compile(r"[^\W_][\w-]{0,63}")
_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d")  # names that Windows cannot check out
_RESERVED = frozenset(name.lower() for name in ("me", *REFERENCE, *VENDORED))


@dataclass
class Laid:
    created: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)


def init(tree: FileTree, *, example: bool) -> Laid:
    texts = _filled(TEMPLATES / "root", "")
    if example:
        texts |= _project(EXAMPLE_NAME) | _filled(EXAMPLE, EXAMPLE_NAME)
    return _lay(tree, texts)


def add_project(tree: FileTree, name: str) -> Laid:
    _check(name := name.removesuffix("/"))
    return _lay(require_workspace(tree), _project(name))


def add_app(tree: FileTree, path: str) -> Laid:
    project, slash, name = (path := path.replace("\\", "/").removesuffix("/")).partition("/")
    if not slash:
        raise UsageError("name the app as PROJECT/APP, such as garden/watering")
    _check(project)
    _check(name)
    if not (tree.has(f"{project}/{ORIENT}") and tree.has(f"{project}/{SPEC}")):
        raise AuroraError(f"{project} is no project: run `aurora workspace add-project {project}`")
    return _lay(tree, _filled(TEMPLATES / "app", path) | _contracts(path))


def require_workspace(tree: FileTree) -> FileTree:
    if not tree.is_workspace:
        raise AuroraError("there is no workspace here: run `aurora workspace init` first")
    return tree


def _check(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise UsageError(
            f"{name!r} cannot be a folder's name: use up to 64 letters, digits, - or _"
        )
    if name.lower() in _RESERVED or _DEVICE.fullmatch(name.lower()):
        raise UsageError(f"the name {name!r} is reserved: choose another")


def _project(name: str) -> dict[str, str]:
    return _filled(TEMPLATES / "project", name) | _contracts(name)


def _contracts(folder: str) -> dict[str, str]:
    return _filled(TEMPLATES / "contracts", folder)


def _filled(template: Path, folder: str) -> dict[str, str]:
    """The text of each file, by its name in the workspace."""
    title = re.sub("[-_]+", " ", folder.rpartition("/")[2])
    values = {"title": title[:1].upper() + title[1:], "today": date.today(), "folder": folder}
    return {
        (folder / file.relative_to(template)).as_posix(): Template(
            file.read_text("utf-8")
        ).substitute(values)
        for file in sorted(template.rglob("*.*"))
    }


def _lay(tree: FileTree, texts: dict[str, str]) -> Laid:
    for folder in sorted({each for name in texts for each in Path(name).parents}):
        path = tree.root / folder
        if tree.real(str(folder)) is None:
            raise AuroraError(f"{folder} links out of the project: replace it with a folder")
        if not path.is_dir() and (path.exists() or path.is_symlink()):
            raise AuroraError(f"{folder} is in the way, and is not a folder: move it")
    laid = Laid()
    for name, text in texts.items():
        path = Path(tree.path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("x", encoding="utf-8", newline="\n") as file:
                file.write(text)
            laid.created.append(name)
        except FileExistsError:
            laid.kept.append(name)
    return laid
