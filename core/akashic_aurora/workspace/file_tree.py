"""The workspace's files: what they are called, and reading them without leaving the project."""

from __future__ import annotations

import os
from contextlib import suppress

from akashic_aurora.util.encodings import decode_text
from akashic_aurora.workspace.front_matter import FrontMatter
from akashic_aurora.workspace.precheck import AGENTS, ORIENT, VENDORED, orient_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

PROFILE = "me/profile.md"
TODO = "me/todo.md"
SPEC = "spec.md"
PLAN = "plan.md"
STATE = "state.md"
CONTRACT = "README.md"
REPORTS = "reports"
# The folders of a project or app that hold material and no procedures. Each has a contract.
REFERENCE = ("sources", "reference", REPORTS)
OVERLAY = "-user.md"
MAX_BYTES = 8 << 20


class TextFile:
    """A text file. `fault` says why its `text` is not all that it holds."""

    def __init__(self, name: str, text: str, fault: str = "") -> None:
        self.name = name
        self.text = text
        self.fault = fault
        self.front = FrontMatter(text)

    @property
    def body(self) -> str:
        return self.text.split("\n", self.front.end)[-1]

    @property
    def problems(self) -> list[tuple[int, str]]:
        return ([(1, self.fault)] if self.fault else []) + self.front.problems


class FileTree:
    """The files under `root`, each read once. Names are relative, with forward slashes."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._pages: dict[str, TextFile | None] = {}

    @property
    def is_workspace(self) -> bool:
        """Some code repositories have an AGENT.md too, but none has an owner."""
        return self.has(ORIENT) and (self.has(PROFILE) or self.has(TODO))

    def path(self, name: str) -> str:
        return os.path.join(self.root, name)

    def has(self, name: str) -> bool:
        return os.path.isfile(self.path(name))

    def real(self, name: str) -> str | None:
        """The name with its links followed, or None if they lead out of the project."""
        real, inside = os.path.realpath(self.path(name)), os.path.join(self.root, "")
        if real == self.root:
            return ""
        return real.removeprefix(inside).replace(os.sep, "/") if real.startswith(inside) else None

    def page(self, name: str) -> TextFile | None:
        if name not in self._pages:
            self._pages[name] = self._read(name) if self.has(name) else None
        return self._pages[name]

    def with_overlay(self, name: str) -> list[TextFile]:
        return [page for each in (name, overlay_of(name)) if (page := self.page(each))]

    def chain(self, paths: list[str]) -> list[str]:
        """The orient files down to `paths`, then the contract of any reference folder there."""
        names = orient_files(self.root, paths)
        scopes = [folder_of(name) for name in names if base_name(name) == ORIENT]
        folders = [f"{scope}{kind}/" for scope in scopes for kind in REFERENCE]
        entered = (each for each in folders if any(f"{path}/".startswith(each) for path in paths))
        return names + [each + CONTRACT for each in entered if self.has(each + CONTRACT)]

    def files(self, folder: str = "") -> Iterator[str]:
        """All below a folder, in order, but for those of vendored code and other repositories."""
        for home, folders, names in os.walk(self.path(folder)):
            own = (each for each in folders if not os.path.exists(os.path.join(home, each, ".git")))
            folders[:] = sorted(set(own) - VENDORED)
            for name in sorted(names):
                yield os.path.relpath(os.path.join(home, name), self.root).replace(os.sep, "/")

    def _read(self, name: str) -> TextFile:
        if self.real(name) is None:
            return TextFile(name, "", "it links out of the project, so it is not read: copy it in")
        try:
            with open(self.path(name), "rb") as file:
                data = file.read(MAX_BYTES + 1)
        except OSError as error:
            return TextFile(
                name, "", f"it cannot be read ({error.strerror}): check its permissions"
            )
        fault = f"it is over {MAX_BYTES >> 20} MB: split it" if len(data) > MAX_BYTES else ""
        try:
            return TextFile(name, decode_text(data), fault)
        except ValueError as error:
            # Its rules are most likely plain ASCII, and can still hold.
            text = data.decode(errors="replace")
            with suppress(ValueError):
                text = decode_text(text.encode())
            return TextFile(name, text, fault or str(error))


def folder_of(name: str) -> str:
    """With its closing slash, or "" for the root."""
    return name[: name.rfind("/") + 1]


def base_name(name: str) -> str:
    return name.rpartition("/")[2]


def overlay_of(name: str) -> str:
    return name.removesuffix(".md") + OVERLAY


def managed(name: str) -> str:
    """The file that an overlay belongs to. Any other name stands for itself."""
    return f"{name.removesuffix(OVERLAY)}.md" if name.endswith(OVERLAY) else name


def is_orient(name: str) -> bool:
    return base_name(managed(name)) in (ORIENT, AGENTS)


def is_procedure(name: str) -> bool:
    return base_name(name).startswith("run-") and name.endswith(".md")
